#include "vm/stack.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "agent.h"
#include "native/library.h"
#include "native/names.h"
#include "recorder.h"
#include "telemetry/beans.h"
#include "vm/continuation.h"
#include "vm/method.h"
#include "vm/peek.h"
#include "vm/walk.h"

enum {
    PAGE = 4096,
    MAX_NATIVE_STACK_BYTES = 8 << 20
};

static const char *obstacle = "a check of this JVM";
static intptr_t jni_offset; /* of the JNIEnv in a JavaThread */

/* The check */

static SondeSpan stack_of(uintptr_t java_thread)
{
    uintptr_t base = sonde_word_at(java_thread, sonde_layout.thread.stack_base);
    return (SondeSpan){base - sonde_word_at(java_thread, sonde_layout.thread.stack_size), base};
}

static bool knows_threads(JNIEnv *jni)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jthread object;
    if ((*jvmti)->GetCurrentThread(jvmti, &object) != JVMTI_ERROR_NONE)
        return false;

    uintptr_t java_thread = sonde_java_thread_of(jni, object);
    jni_offset = (intptr_t)((uintptr_t)jni - java_thread);
    return sonde_peek_word(java_thread, sonde_layout.thread.stack_base) &&
           sonde_span_has(stack_of(java_thread), (uintptr_t)&object) && jni_offset > 0 &&
           jni_offset < sonde_vm_type_size("JavaThread");
}

/* One method's names and lines must come out as JVMTI gives them. */
static bool knows_methods(JNIEnv *jni)
{
    jclass class = (*jni)->FindClass(jni, "java/lang/String");
    jmethodID id =
        class ? (*jni)->GetMethodID(jni, class, "equals", "(Ljava/lang/Object;)Z") : nullptr;
    (*jni)->ExceptionClear(jni);

    const SondeVmMethod *method =
        sonde_method_at(sonde_peek_word((uintptr_t)id, 0), sonde_methods_epoch());
    if (!method)
        return false;
    int bci = method->code_size - 1;
    return sonde_frame_from_jvmti(jni, id, bci) ==
           sonde_dictionary_frame(sonde_recorder_dictionary(), method->id,
                                  sonde_method_line(method, bci), SONDE_FRAME_JAVA);
}

static const char *check_walker(JNIEnv *jni)
{
    if (!sonde_peek_init())
        return "a safe way to read memory";
    const char *missing = sonde_layout_load(sonde_agent_java_version());
    if (missing)
        return missing;
    if (!knows_threads(jni))
        return "the layout of threads";
    sonde_lifetime_init(jni);
    if (!knows_methods(jni))
        return "the layout of methods";
    sonde_continuation_init(jni);
    return nullptr;
}

bool sonde_stacks_init(JNIEnv *jni)
{
    static bool is_checked;

    if (!is_checked)
        obstacle = check_walker(jni);
    is_checked = is_checked || !obstacle || sonde_heap_has_room(jni); /* the check takes some */
    sonde_stacks_refresh(jni);
    return !obstacle;
}

const char *sonde_stacks_obstacle(void)
{
    return obstacle;
}

void sonde_stacks_refresh(JNIEnv *jni)
{
    if (obstacle)
        return;
    sonde_methods_refresh();
    sonde_native_names_trim(false);
    sonde_libraries_refresh();
}

void sonde_stacks_rest(void)
{
    sonde_native_names_trim(true);
}

/* Capturing */

/* The C library keeps a thread's descriptor at the top of its stack, and the kernel puts the random
 * bytes at the top of the first thread's. The pages up to there are tried once,
 * as a library may have switched to a stack of its own. Signal-safe. */
static SondeSpan native_stack(SondeVmThread *thread, uintptr_t sp)
{
    if (!thread->stack_high)
        thread->stack_low = thread->stack_high = thread->tid == getpid()
                                                     ? getauxval(AT_RANDOM) & -(uintptr_t)16
                                                     : (uintptr_t)pthread_self();
    if (thread->stack_high - sp > MAX_NATIVE_STACK_BYTES)
        return (SondeSpan){sp, sp};

    for (char byte; thread->stack_low > sp && sonde_peek(&byte, thread->stack_low - 1, 1);)
        thread->stack_low = (thread->stack_low - 1) & -(uintptr_t)PAGE;
    return (SondeSpan){sp, thread->stack_low <= sp ? thread->stack_high : sp};
}

size_t sonde_stack_capture(SondeVmThread *thread, const void *ucontext, uint64_t *words,
                           size_t max_words)
{
    uintptr_t sp = sonde_arch_cursor(ucontext).sp, java_thread = sonde_own_java_thread(thread);
    SondeSpan stack = java_thread ? stack_of(java_thread) : native_stack(thread, sp);

    /* Guard pages lie below. On another stack, nothing can be followed. */
    stack = (SondeSpan){sp, sonde_span_has(stack, sp) ? stack.end & -SONDE_WORD : sp};
    words[0] = sonde_raw(SONDE_RAW_EPOCH, sonde_methods_epoch());
    return 1 + sonde_walk_interrupted(stack, java_thread, ucontext, words + 1, max_words - 1);
}

static size_t capture_through_jvmti(uint64_t *words, size_t max_words)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jint n_frames, max_frames = (jint)(max_words + 1) / 2;
    jvmtiFrameInfo *frames = malloc(max_frames * sizeof *frames);
    size_t n = 1;

    words[0] = sonde_raw(SONDE_RAW_NOTE, SONDE_NOTE_BROKEN);
    if (frames && !(*jvmti)->GetStackTrace(jvmti, nullptr, 0, max_frames, frames, &n_frames))
        n = sonde_stack_from_jvmti(frames, n_frames, words, max_words);
    free(frames);
    return n;
}

size_t sonde_stack_capture_here(JNIEnv *jni, uint64_t *words, size_t max_words)
{
    if (obstacle)
        return capture_through_jvmti(words, max_words);

    uintptr_t java_thread = (uintptr_t)jni - jni_offset;
    SondeSpan stack = {(uintptr_t)__builtin_frame_address(0), stack_of(java_thread).end};
    words[0] = sonde_raw(SONDE_RAW_EPOCH, sonde_methods_epoch());
    size_t n = 1 + sonde_walk_from_anchor(stack, java_thread, words + 1, max_words - 1);
    return sonde_stack_is_broken(words, n) ? capture_through_jvmti(words, max_words) : n;
}

size_t sonde_stack_capture_stopped(uintptr_t java_thread, uint64_t *words, size_t max_words)
{
    SondeSpan stack = stack_of(java_thread);
    uintptr_t sp = sonde_word_at(java_thread, sonde_layout.thread.anchor + sonde_layout.anchor.sp);

    /* The return address lies just below. */
    stack.begin = sonde_span_has(stack, sp) ? sp - 2 * SONDE_WORD : stack.end;
    words[0] = sonde_raw(SONDE_RAW_EPOCH, sonde_methods_epoch());
    return 1 + sonde_walk_from_anchor(stack, java_thread, words + 1, max_words - 1);
}

bool sonde_stack_is_broken(const uint64_t *words, size_t n_words)
{
    return words[n_words - 1] == sonde_raw(SONDE_RAW_NOTE, SONDE_NOTE_BROKEN);
}
