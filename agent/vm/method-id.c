/* Stacks that come from JVMTI. A jmethodID stands for one method for good. */
#include <sonde/index.h>

#include "agent.h"
#include "recorder.h"
#include "vm/method.h"
#include "vm/raw.h"
#include "vm/stack.h"

enum {
    MAX_KNOWN = 100000,
    LOCATION_BITS = 16
};

size_t sonde_stack_from_jvmti(const jvmtiFrameInfo *frames, size_t n_frames, uint64_t *words,
                              size_t max_words)
{
    size_t n = 0, i = 0;
    for (; i < n_frames && n + 2 < max_words; i++) {
        words[n++] = sonde_raw(SONDE_RAW_METHOD_ID, (uintptr_t)frames[i].method);
        words[n++] = frames[i].location;
    }
    if (i < n_frames || n == 0)
        words[n++] =
            sonde_raw(SONDE_RAW_NOTE, i ? SONDE_NOTE_TRUNCATED : SONDE_NOTE_NO_JAVA_FRAMES);
    return n;
}

static jvmtiEnv *environment(void)
{
    static const jvmtiCapabilities wanted = {.can_get_line_numbers = 1,
                                             .can_get_source_file_name = 1};
    static jvmtiEnv *jvmti;

    /* Without these, frames only lack lines and files. */
    if (!jvmti && (jvmti = sonde_agent_new_jvmti()))
        (*jvmti)->AddCapabilities(jvmti, &wanted);
    return jvmti ? jvmti : sonde_agent_jvmti();
}

static uint32_t line_at(jvmtiEnv *jvmti, jmethodID method, jlocation location)
{
    jvmtiLineNumberEntry *table, best = {-1, 0};
    jint n;
    if (location < 0 || (*jvmti)->GetLineNumberTable(jvmti, method, &n, &table))
        return 0;
    for (jint i = 0; i < n && best.start_location != location; i++) {
        if (table[i].start_location <= location && table[i].start_location >= best.start_location)
            best = table[i];
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)table);
    return best.line_number;
}

static uint32_t describe(JNIEnv *jni, jmethodID method, jlocation location)
{
    jvmtiEnv *jvmti = environment();
    char *texts[4] = {};
    uint32_t frame = 0;

    /* The reference keeps the class from being unloaded meanwhile. */
    jclass class;
    if (!method || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class))
        return 0;
    if (!(*jvmti)->GetClassSignature(jvmti, class, &texts[0], nullptr) &&
        !(*jvmti)->GetMethodName(jvmti, method, &texts[1], &texts[2], nullptr)) {
        if ((*jvmti)->GetSourceFileName(jvmti, class, &texts[3]))
            texts[3] = nullptr;
        frame = sonde_dictionary_frame(sonde_recorder_dictionary(),
                                       sonde_method_intern(texts[0], texts[1], texts[2], texts[3]),
                                       line_at(jvmti, method, location), SONDE_FRAME_JAVA);
    }
    for (size_t i = 0; i < SONDE_COUNT(texts); i++)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)texts[i]);
    (*jni)->DeleteLocalRef(jni, class);
    return frame;
}

uint32_t sonde_frame_from_jvmti(JNIEnv *jni, jmethodID method, jlocation location)
{
    static SondeIndex known;

    uint64_t key = (uint64_t)(uintptr_t)method << LOCATION_BITS | (uint16_t)location;
    uint32_t frame = sonde_index_get(&known, key);
    if (frame)
        return frame;
    if (!(frame = describe(jni, method, location)))
        return sonde_note_frame(SONDE_NOTE_UNLOADED);
    if (known.n == MAX_KNOWN)
        sonde_index_clear(&known);
    sonde_index_put(&known, key, frame);
    return frame;
}
