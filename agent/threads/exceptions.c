/* exceptions.c: the `exceptions` mode, which counts each Throwable as it is constructed.
 *
 * JVMTI's event for exceptions is not to be had after attach, and slows every throw for good. So
 * Throwable's constructors get a call instead. It stays when the mode stops, and tests a flag. */
#include <classfile_constants.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "bytecode/code.h"
#include "collector.h"
#include "recorder.h"
#include "threads/hooks.h"
#include "threads/java-fields.h"
#include "threads/look.h"
#include "threads/tally.h"
#include "vm/queue.h"
#include "vm/stack.h"

typedef struct {
    int64_t time_ns;
    SondeWho thread;
    char signature[256];
    uint64_t words[];
} Record;

static jvmtiEnv *jvmti;
static SondeQueue queue;
static atomic_bool is_hooked;

JNIEXPORT void JNICALL Java_java_lang_SondeHooks_recordException(JNIEnv *jni, jclass hooks,
                                                                 jthrowable throwable)
{
    Record head;
    jthread self;
    if (!throwable || (*jvmti)->GetCurrentThread(jvmti, &self) != JVMTI_ERROR_NONE)
        return;
    sonde_who_am_i(jni, self, &head.thread);
    sonde_java_signature(jni, throwable, head.signature, sizeof head.signature);
    head.time_ns = sonde_now_ns();

    SondeWrite write;
    Record *record = sonde_queue_begin(&queue, sizeof *record + SONDE_MAX_STACK_BYTES, &write);
    if (record) {
        *record = head;
        size_t n = sonde_stack_capture_here(jni, record->words, SONDE_MAX_STACK_WORDS);
        sonde_queue_commit(&write, sizeof *record + n * sizeof *record->words);
    }
}

/* Rewriting Throwable */

static SondeRewriteResult hook_constructor(SondeClassFile *file, SondeClassMethod *method)
{
    SondeCode code;
    SondeRewriteResult result = sonde_code_open(&code, file, method);

    for (uint32_t i = 0; !result && i < code.n_instructions; i++) {
        SondeMember callee;
        if (!code.instructions[i].initializes_this || !sonde_code_member(&code, i, &callee) ||
            strcmp(callee.class_name, "java/lang/Object") != 0)
            continue;
        sonde_code_after(&code, i);
        sonde_code_put(&code, JVM_OPC_aload_0);
        sonde_code_call(&code,
                        &(SondeMember){SONDE_HOOKS_CLASS, "created", "(Ljava/lang/Throwable;)V"});
    }
    if (!result)
        result = sonde_code_commit(&code);
    sonde_code_close(&code);
    return result;
}

static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass class, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *data, jint *new_size,
                                  unsigned char **new_data)
{
    if (!name || strcmp(name, "java/lang/Throwable") != 0)
        return;

    SondeClassFile file;
    SondeBytes bytes = {};
    SondeRewriteResult result = sonde_class_file_open(&file, data, size);
    for (unsigned i = 0; !result && i < file.n_methods; i++) {
        if (strcmp(file.methods[i].name, "<init>") == 0)
            result = hook_constructor(&file, &file.methods[i]);
    }
    is_hooked = !result && !sonde_class_file_write(&file, &bytes) &&
                (*env)->Allocate(env, (jlong)bytes.n, new_data) == JVMTI_ERROR_NONE;
    if (is_hooked) {
        memcpy(*new_data, bytes.items, bytes.n);
        *new_size = (jint)bytes.n;
    }
    sonde_class_file_close(&file);
    free(bytes.items);
}

static uint64_t constructor_hash(JNIEnv *jni, jclass throwable)
{
    jmethodID method = (*jni)->GetMethodID(jni, throwable, "<init>", "()V");
    unsigned char *code;
    jint size;
    if (sonde_java_failed(jni) || (*jvmti)->GetBytecodes(jvmti, method, &size, &code))
        return 0;
    uint64_t hash = sonde_hash(code, size);
    (*jvmti)->Deallocate(jvmti, code);
    return hash;
}

/* Another agent's retransformation takes the call out while the mode is off. */
static bool hook_throwable(JNIEnv *jni)
{
    static uint64_t hooked_hash;
    jclass throwable = sonde_java_class(jni, "java/lang/Throwable");

    if (!throwable || (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                         JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr))
        return false;
    if (hooked_hash && hooked_hash == constructor_hash(jni, throwable))
        return true;
    if ((*jvmti)->RetransformClasses(jvmti, 1, &throwable) || !is_hooked)
        return false;
    hooked_hash = constructor_hash(jni, throwable);
    return true;
}

static bool open_jvmti(void)
{
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1, .can_get_bytecodes = 1};
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};

    if (!jvmti)
        jvmti = sonde_agent_new_jvmti();
    return jvmti && !(*jvmti)->AddCapabilities(jvmti, &capabilities) &&
           !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

/* The agent's thread */

/* The creating method is the one below the constructor of the exception's own class. */
static size_t count_constructors(const SondeKept *stack, uint32_t class)
{
    const SondeDictionary *dictionary = sonde_recorder_dictionary();
    size_t n, n_constructors = 0;
    const uint32_t *frames = sonde_kept_frames(stack, &n);

    for (size_t i = 0; i < n; i++) {
        const SondeMethod *method =
            &dictionary->methods.items[dictionary->frames.items[frames[i]].method];
        bool is_hook = strncmp(method->full_name, "java.lang.SondeHooks.", 21) == 0;
        if (!is_hook && strcmp(dictionary->strings.items[method->name], "<init>") != 0)
            break;
        if (is_hook || method->class_name == class)
            n_constructors = i + 1;
    }
    return n_constructors;
}

static void write_sum(JNIEnv *jni, const SondeTallied *sum)
{
    SondeKept *creator =
        sonde_kept_without_top(sum->stack, count_constructors(sum->stack, sum->label));
    sonde_recorder_sample(SONDE_MEASURE_EXCEPTIONS,
                          &(SondeSample){sum->time_ns, sum->count, sum->count,
                                         sonde_who_id(jni, &sum->thread), sonde_kept_id(creator),
                                         sum->label});
    sonde_kept_unref(creator);
}

static SondeTally tally = {write_sum};

static void read_record(const void *bytes, size_t size, void *jni)
{
    const Record *record = bytes;
    SondeTallied item = {
        record->time_ns, .count = 1, .label = sonde_class_label(record->signature),
        .stack = sonde_kept_new(jni, record->words, (size - sizeof *record) / sizeof(uint64_t)),
        .thread = record->thread};

    sonde_tally_add(jni, &tally, &item);
    sonde_kept_unref(item.stack);
}

static void drain(JNIEnv *jni)
{
    sonde_threads_refresh(jni);
    sonde_stacks_refresh(jni);
    sonde_queue_drain(&queue, read_record, jni);
    sonde_tally_flush(jni, &tally);

    SondeTallied lost = {sonde_now_ns(), .count = (int64_t)sonde_queue_take_lost(&queue)};
    if (!lost.count)
        return;
    lost.stack = sonde_kept_note(jni, SONDE_NOTE_LOST);
    write_sum(jni, &lost);
    sonde_kept_unref(lost.stack);
    sonde_recorder_property("warning_exceptions_lost",
                            "Exceptions came faster than the agent could store them. Those under "
                            "“[lost]” were only counted.");
}

static bool set_counting(JNIEnv *jni, bool is_on)
{
    jclass hooks = sonde_hooks_class(jni);
    jfieldID flag = hooks ? (*jni)->GetStaticFieldID(jni, hooks, "countsExceptions", "Z") : nullptr;
    if (sonde_java_failed(jni) || !flag)
        return false;
    (*jni)->SetStaticBooleanField(jni, hooks, flag, is_on);
    return true;
}

/* The JVM looks for a native method by running Java code, which must not need the hook. */
static bool link_hook(JNIEnv *jni)
{
    jclass hooks = sonde_hooks_class(jni);
    jmethodID method =
        hooks ? (*jni)->GetStaticMethodID(jni, hooks, "recordException", "(Ljava/lang/Throwable;)V")
              : nullptr;
    if (method)
        (*jni)->CallStaticVoidMethod(jni, hooks, method, nullptr);
    return !sonde_java_failed(jni) && method;
}

static void stop(JNIEnv *jni, bool exiting)
{
    set_counting(jni, false);
    if (jvmti)
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                           nullptr);
    drain(jni);
    sonde_looks_stop(jni);
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    int err = sonde_looks_start(jni, error);
    if (err)
        return err;

    sonde_queue_drain(&queue, nullptr, nullptr);
    if (open_jvmti() && link_hook(jni) && hook_throwable(jni) && set_counting(jni, true))
        return 0;
    stop(jni, false);
    return sonde_fail(error, -ENOTSUP,
                      "Exceptions cannot be counted: this JVM does not let Sonde add a call to "
                      "Throwable, or another copy of the agent has done so.");
}

const SondeCollector sonde_exceptions_collector = {
    .name = "exceptions",
    .start = start,
    .stop = stop,
    .drain = drain,
};
