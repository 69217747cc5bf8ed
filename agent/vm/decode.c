/* From raw words to the dictionary's frames. What a word of code means is worked out once. */
#include <string.h>

#include <sonde/index.h>

#include "native/names.h"
#include "recorder.h"
#include "vm/method.h"
#include "vm/raw.h"
#include "vm/scopes.h"
#include "vm/stack.h"

enum {
    MAX_KNOWN_WORDS = 100000,
    MAX_KNOWN_FRAMES = 1000000,
    MAX_FRAMES = 4 * SONDE_MAX_STACK_WORDS
};

static uint32_t decoded[MAX_FRAMES + SONDE_MAX_SCOPES + 1];
static size_t n_decoded;

/* A word leads to a run in `known_frames`: its length, then the frames. */
static SondeIndex known_words;
static SONDE_ARRAY(uint32_t) known_frames;

uint32_t sonde_note_frame(SondeNote note)
{
    static const char *const texts[SONDE_N_NOTES] = {
        [SONDE_NOTE_BROKEN] = "[broken]",
        [SONDE_NOTE_TRUNCATED] = "[truncated]",
        [SONDE_NOTE_GAP] = "[frames missing]",
        [SONDE_NOTE_DEOPTIMIZING] = "[deoptimizing]",
        [SONDE_NOTE_UNLOADED] = "[unloaded]",
        [SONDE_NOTE_NOT_SAMPLED] = "[not sampled]",
        [SONDE_NOTE_NO_JAVA_FRAMES] = "[no Java frames]",
        [SONDE_NOTE_LOST] = "[lost]",
        [SONDE_NOTE_UNKNOWN_CODE] = "[unknown code]",
    };
    static uint32_t frames[SONDE_N_NOTES];

    if (!frames[note])
        frames[note] = sonde_dictionary_note(sonde_recorder_dictionary(), texts[note]);
    return frames[note];
}

static void add(uint32_t frame)
{
    decoded[n_decoded++] = frame;
}

static void add_java(const SondeVmMethod *method, int bci, SondeFrameKind kind)
{
    if (method)
        add(sonde_dictionary_frame(sonde_recorder_dictionary(), method->id,
                                   sonde_method_line(method, bci), kind));
    else
        add(sonde_note_frame(SONDE_NOTE_UNLOADED));
}

static void add_interpreted(uint64_t word, uint64_t epoch)
{
    const SondeVmMethod *method = sonde_method_running(sonde_raw_method(word), epoch);
    int bci = method && !method->is_native ? (uint16_t)(word - method->code) : -1;

    /* A waiting frame's bytecode pointer is within its method, so this is another method. */
    if (method && bci >= method->code_size) {
        method = sonde_raw_kind(word) == SONDE_RAW_INTERPRETED ? nullptr : method;
        bci = -1;
    }
    add_java(method, bci, SONDE_FRAME_INTERPRETED);
}

/* Code whose classes are unloaded is freed, or loses its method, before they are. */
static uintptr_t nmethod_of(uint64_t word)
{
    uintptr_t blob = sonde_code_find(sonde_raw_pc(word));
    return blob && sonde_blob_is_nmethod(blob) &&
                   sonde_raw_has_stamp(word, sonde_nmethod_id(blob)) &&
                   sonde_word_at(blob, sonde_layout.nmethod.method)
               ? blob
               : 0;
}

/* These return whether the frames hold for every stack that has this word. */

static bool add_compiled(uint64_t word)
{
    SondeScope scopes[SONDE_MAX_SCOPES];
    uint64_t epoch = sonde_methods_epoch();
    uintptr_t blob = nmethod_of(word);
    int n = blob ? sonde_nmethod_scopes(blob, sonde_raw_pc(word), scopes) : 0;
    int level = blob ? sonde_nmethod_level(blob) : 0;

    SondeFrameKind kind = level == 4 ? SONDE_FRAME_C2 : level ? SONDE_FRAME_C1 : SONDE_FRAME_JAVA;
    size_t before = n_decoded;
    bool is_whole = true;
    for (int i = 0; i < n; i++) {
        const SondeVmMethod *method = sonde_method_at(scopes[i].method, epoch);
        add_java(method, scopes[i].bci, i < n - 1 ? SONDE_FRAME_INLINED : kind);
        is_whole &= method != nullptr;
    }
    if (blob && nmethod_of(word) == blob)
        return is_whole;
    n_decoded = before;
    add(sonde_note_frame(SONDE_NOTE_UNLOADED));
    return false;
}

static bool add_stub(uint64_t word)
{
    char name[128] = "";
    uintptr_t blob = sonde_code_find(sonde_raw_pc(word));
    if (blob && sonde_raw_has_stamp(word, sonde_word_at(blob, sonde_layout.blob.name)))
        sonde_stub_name(blob, sonde_raw_pc(word), name, sizeof name);
    if (!*name) {
        add(sonde_note_frame(SONDE_NOTE_UNLOADED));
        return false;
    }
    add(sonde_function_frame(name, "libjvm.so", SONDE_FRAME_JVM));
    return true;
}

static bool add_native(uint32_t frame)
{
    add(frame ? frame : sonde_note_frame(SONDE_NOTE_UNKNOWN_CODE));
    return frame != 0;
}

static bool add_new_word(uint64_t word, uint64_t epoch)
{
    uint64_t value = sonde_raw_value(word);

    switch (sonde_raw_kind(word)) {
    case SONDE_RAW_COMPILED:
        return add_compiled(word);
    case SONDE_RAW_STUB:
        return add_stub(word);
    case SONDE_RAW_NATIVE:
        return add_native(
            sonde_native_frame(sonde_raw_serial(word), word & SONDE_BITS(SONDE_RAW_OFFSET_BITS)));
    case SONDE_RAW_KERNEL:
        return add_native(sonde_kernel_frame(value | ~SONDE_BITS(56)));
    case SONDE_RAW_ADDRESS:
        add_native(sonde_native_frame_at(value));
        return false;
    case SONDE_RAW_NOTE:
        add(sonde_note_frame(value < SONDE_N_NOTES ? value : SONDE_NOTE_BROKEN));
        return false;
    case SONDE_RAW_ENTERING: {
        /* The register may have been put to other use. Then the time is the caller's. */
        const SondeVmMethod *method = sonde_method_at(value, epoch);
        if (method)
            add_java(method, 0, SONDE_FRAME_INTERPRETED);
        return false;
    }
    default:
        return false;
    }
}

static void remember(uint64_t word, const uint32_t *frames, size_t n)
{
    if (known_words.n == MAX_KNOWN_WORDS || known_frames.n > MAX_KNOWN_FRAMES) {
        sonde_index_clear(&known_words);
        known_frames.n = 0;
    }
    if (!SONDE_RESERVE(known_frames, known_frames.n + 1 + n) ||
        !sonde_index_put(&known_words, word, known_frames.n + 1))
        return;
    known_frames.items[known_frames.n++] = n;
    memcpy(known_frames.items + known_frames.n, frames, n * sizeof *frames);
    known_frames.n += n;
}

static void add_word(uint64_t word, uint64_t epoch)
{
    if (sonde_raw_kind(word) <= SONDE_RAW_INTERPRETED_TOP) {
        add_interpreted(word, epoch);
        return;
    }
    uint32_t run = sonde_index_get(&known_words, word);
    if (run) {
        for (uint32_t i = 0; i < known_frames.items[run - 1]; i++)
            add(known_frames.items[run + i]);
        return;
    }
    size_t before = n_decoded;
    if (add_new_word(word, epoch))
        remember(word, decoded + before, n_decoded - before);
}

size_t sonde_stack_decode_frames(JNIEnv *jni, const uint64_t *words, size_t n_words,
                                 uint32_t **frames)
{
    uint64_t epoch = sonde_methods_epoch();

    n_decoded = 0;
    for (size_t i = 0; i < n_words; i++) {
        SondeRawKind kind = sonde_raw_kind(words[i]);
        uint64_t value = sonde_raw_value(words[i]);
        if (n_decoded >= MAX_FRAMES) {
            add(sonde_note_frame(SONDE_NOTE_TRUNCATED));
            break;
        }
        if (kind == SONDE_RAW_EPOCH)
            epoch = value;
        else if (kind == SONDE_RAW_METHOD_ID && i + 1 < n_words)
            add(sonde_frame_from_jvmti(jni, (jmethodID)value, (jlocation)words[++i]));
        else
            add_word(words[i], epoch);
    }
    *frames = decoded;
    return n_decoded;
}

uint32_t sonde_stack_decode(JNIEnv *jni, const uint64_t *words, size_t n_words)
{
    uint32_t *frames;
    size_t n = sonde_stack_decode_frames(jni, words, n_words, &frames);
    return sonde_dictionary_stack(sonde_recorder_dictionary(), frames, n);
}
