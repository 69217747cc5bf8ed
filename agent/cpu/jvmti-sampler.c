/* Polls the Java threads. One that has used an interval of CPU time, and is runnable, is charged
 * that time at its stack. This needs nothing of HotSpot's. */
#include <errno.h>
#include <sys/param.h>

#include "agent.h"
#include "cpu/sampler.h"
#include "loop.h"
#include "recorder.h"
#include "vm/stack.h"

enum {
    MAX_FRAMES = SONDE_MAX_STACK_WORDS / 2 + 1
};

static jvmtiEnv *jvmti;
static uv_timer_t timer;
static int64_t interval_ns;
static const SondeThreadObserver observer;

static uint32_t thread_id(JNIEnv *jni, jthread object)
{
    const SondeVmThread *thread =
        sonde_threads_find_tid(sonde_java_thread_tid(sonde_java_thread_of(jni, object)));
    if (thread)
        return sonde_threads_id(jni, thread->key);

    jvmtiThreadInfo info;
    jint hash;
    if ((*jvmti)->GetObjectHashCode(jvmti, object, &hash) ||
        (*jvmti)->GetThreadInfo(jvmti, object, &info))
        return sonde_threads_id(jni, 0);
    SondeThread described = {UINT64_C(1) << 62 | (uint32_t)hash, info.name, 0, SONDE_THREAD_JAVA};
    uint32_t id = sonde_dictionary_thread(sonde_recorder_dictionary(), &described);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    return id;
}

static bool take_sample(JNIEnv *jni, jthread object, int64_t weight_ns)
{
    static jvmtiFrameInfo frames[MAX_FRAMES];
    static uint64_t words[2 * MAX_FRAMES - 1];
    jint state, n;

    if ((*jvmti)->GetThreadState(jvmti, object, &state) || !(state & JVMTI_THREAD_STATE_RUNNABLE) ||
        (*jvmti)->GetStackTrace(jvmti, object, 0, MAX_FRAMES, frames, &n))
        return false;
    SondeSample sample = {sonde_now_ns(), weight_ns, .thread = thread_id(jni, object)};
    sonde_cpu_record(jni, &sample, words,
                     sonde_stack_from_jvmti(frames, n, words, SONDE_COUNT(words)));
    return true;
}

typedef enum {
    BEGIN,
    SAMPLE,
    END
} Step;

/* A thread's local storage holds the CPU time that it has been charged. */
static void visit(JNIEnv *jni, jthread object, Step step)
{
    void *charged;
    jlong cpu_ns;
    if ((*jvmti)->GetThreadCpuTime(jvmti, object, &cpu_ns) ||
        (*jvmti)->GetThreadLocalStorage(jvmti, object, &charged))
        return;

    int64_t owed_ns = cpu_ns - (intptr_t)charged;
    if (step == END && owed_ns > 0)
        sonde_cpu_record_unsampled(
            (SondeSample){sonde_now_ns(), owed_ns, .thread = thread_id(jni, object)});
    if (step != SAMPLE || (owed_ns >= interval_ns * 3 / 4 && take_sample(jni, object, owed_ns)))
        (*jvmti)->SetThreadLocalStorage(jvmti, object, (void *)(intptr_t)cpu_ns);
}

static void visit_all(JNIEnv *jni, void *step)
{
    jthread *objects;
    jint n;
    if ((*jvmti)->GetAllThreads(jvmti, &n, &objects))
        return;
    for (jint i = 0; i < n; i++)
        visit(jni, objects[i], *(Step *)step);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)objects);
}

static void on_timer(uv_timer_t *handle)
{
    sonde_loop_call(sonde_agent_jni(), visit_all, &(Step){SAMPLE});
}

static int start(JNIEnv *jni, SondeSampling sampling, SondeError *error)
{
    static const jvmtiCapabilities wanted = {.can_get_thread_cpu_time = 1};

    if (!jvmti && (jvmti = sonde_agent_new_jvmti()))
        uv_timer_init(sonde_agent_loop(), &timer);
    if (!jvmti || (*jvmti)->AddCapabilities(jvmti, &wanted) ||
        sonde_threads_observe(jni, &observer))
        return sonde_fail(error, -ENOTSUP, "This JVM does not tell its threads' CPU time.");

    uint64_t period_ms = MAX(sampling.interval_ns / SONDE_MS, 1);
    interval_ns = sampling.interval_ns;
    visit_all(jni, &(Step){BEGIN});
    uv_timer_start(&timer, on_timer, period_ms, period_ms);
    return 0;
}

static void stop(JNIEnv *jni, bool exiting)
{
    uv_timer_stop(&timer);
    visit_all(jni, &(Step){END});
    sonde_threads_unobserve(jni, &observer);
}

static void drain(JNIEnv *jni)
{
    sonde_threads_refresh(jni);
}

static const char *describe(void)
{
    return "JVMTI, at safepoints";
}

const SondeSampler sonde_jvmti_sampler = {start, stop, drain, describe};
