/* threads.c: finds the process's threads, from JVMTI's events and from /proc. */
#include "vm/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include <sonde/clock.h>

#include "agent.h"
#include "java.h"
#include "vm/registry.h"
#include "vm/tasks.h"

#define REFRESH_NS (20 * SONDE_MS)
#define FULL_SCAN_NS (2 * SONDE_SECOND)
#define SCAN_GAP_PER_THREAD_NS (500 * SONDE_US)

/* Java threads */

/* While the registry was stopped, the tid may have passed to another Java thread. */
static void end_predecessor(JNIEnv *jni, jthread object, pid_t tid)
{
    SondeVmThread *thread = sonde_threads_find_tid(tid);
    if (!thread || !thread->object || (*jni)->IsSameObject(jni, thread->object, object))
        return;

    pthread_mutex_lock(&sonde_registry.lock);
    if (!thread->has_ended)
        sonde_registry_end((SondeThreadEntry *)thread);
    pthread_mutex_unlock(&sonde_registry.lock);
}

static void add_java_thread(JNIEnv *jni, jthread object, pid_t tid, uintptr_t java_thread)
{
    end_predecessor(jni, object, tid);
    jweak weak = (*jni)->NewWeakGlobalRef(jni, object);
    if (!weak) {
        (*jni)->ExceptionClear(jni);
        return;
    }

    pthread_mutex_lock(&sonde_registry.lock);
    SondeVmThread *thread = sonde_threads_find_tid(tid);
    if (sonde_registry.is_running && !thread) {
        sonde_registry_add(tid, java_thread, weak);
        thread = sonde_threads_find_tid(tid);
    } else if (thread && !thread->object) {
        thread->object = weak;
        thread->java_thread = sonde_registry.is_running ? java_thread : 0;
        thread->kind = SONDE_THREAD_JAVA;
    } else if (thread && sonde_registry.is_running) {
        thread->java_thread = java_thread;
    }
    bool is_kept = thread && thread->object == weak;
    pthread_mutex_unlock(&sonde_registry.lock);

    if (!is_kept)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread object)
{
    add_java_thread(jni, object, sonde_task_self(), sonde_java_thread_of(jni, object));
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread object)
{
    char *name = sonde_thread_java_name(jni, object);

    pthread_mutex_lock(&sonde_registry.lock);
    SondeThreadEntry *entry = (SondeThreadEntry *)sonde_threads_current();
    if (entry) {
        sonde_thread_rename(entry, name);
        sonde_registry_end(entry);
    } else {
        free(name);
    }
    pthread_mutex_unlock(&sonde_registry.lock);
}

static void add_existing_java_threads(JNIEnv *jni)
{
    jvmtiEnv *jvmti = sonde_registry.jvmti;
    jthread *objects;
    jint n;
    if ((*jvmti)->GetAllThreads(jvmti, &n, &objects) != JVMTI_ERROR_NONE)
        return;

    for (jint i = 0; i < n; i++) {
        uintptr_t java_thread = sonde_java_thread_of(jni, objects[i]);
        pid_t tid = sonde_java_thread_tid(java_thread);
        /* If the thread has exited meanwhile, the tid came from freed memory. */
        if (tid && sonde_java_thread_of(jni, objects[i]) == java_thread)
            add_java_thread(jni, objects[i], tid, java_thread);
        (*jni)->DeleteLocalRef(jni, objects[i]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)objects);
}

/* Native threads */

static void on_task(pid_t tid, void *unused)
{
    SondeThreadEntry *entry = sonde_registry_find_tid(tid);
    if (entry && !entry->thread.has_ended) {
        entry->seen_round = sonde_registry.round;
        return;
    }
    /* A Java thread lingers a little after its end. */
    if (entry && entry->thread.object && sonde_registry.round - entry->ended_round < 2 &&
        sonde_registry.has_scanned)
        return;

    pthread_mutex_lock(&sonde_registry.lock);
    if (!sonde_threads_find_tid(tid))
        sonde_registry_add(tid, 0, nullptr);
    pthread_mutex_unlock(&sonde_registry.lock);
}

static void scan_tasks(void)
{
    sonde_registry.scanned_ns = sonde_now_ns();
    int err = sonde_tasks_visit(on_task, nullptr);

    pthread_mutex_lock(&sonde_registry.lock);
    sonde_registry.has_scanned = true;
    for (uint32_t i = 0; !err && i < sonde_threads_limit(); i++) {
        SondeThreadEntry *entry = sonde_registry_at(i);
        /* A listing can skip a thread while others exit, so ask for its clock as well. */
        if (!entry->thread.has_ended && entry->seen_round != sonde_registry.round &&
            sonde_thread_cpu_ns(&entry->thread) == SONDE_UNKNOWN)
            sonde_registry_end(entry);
    }
    pthread_mutex_unlock(&sonde_registry.lock);
}

/* The agent's thread */

void sonde_threads_refresh(JNIEnv *jni)
{
    int64_t now_ns = sonde_now_ns();
    if (!sonde_registry.is_running || now_ns - sonde_registry.refreshed_ns < REFRESH_NS)
        return;

    sonde_registry_begin_round(jni, now_ns);
    /* The count stays the same when one thread ends and another starts, so scan anyhow, as often as
     * the number of threads leaves it cheap. */
    if (now_ns - sonde_registry.scanned_ns >
            MIN(atomic_load(&sonde_registry.n_alive) * SCAN_GAP_PER_THREAD_NS, FULL_SCAN_NS) ||
        sonde_tasks_count() != sonde_registry.n_alive)
        scan_tasks();
}

static bool set_events(jvmtiEventMode mode)
{
    jvmtiEnv *jvmti = sonde_registry.jvmti;
    return !(*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_END, nullptr) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, nullptr);
}

static int start(JNIEnv *jni)
{
    jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start, .ThreadEnd = on_thread_end};
    if (!sonde_registry.jvmti)
        sonde_registry.jvmti = sonde_agent_new_jvmti();
    jvmtiEnv *jvmti = sonde_registry.jvmti;
    if (!jvmti || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks))
        return -ENOTSUP;

    sonde_registry.name_field = sonde_java_field(jni, sonde_java_class(jni, "java/lang/Thread"),
                                                 "name", "Ljava/lang/String;");
    sonde_java_thread_init(jni);
    sonde_registry_begin_round(jni, sonde_now_ns());
    sonde_registry.has_scanned = false;
    sonde_registry.is_running = true;
    if (!set_events(JVMTI_ENABLE)) {
        sonde_registry.is_running = false;
        return -ENOTSUP;
    }
    add_existing_java_threads(jni);
    scan_tasks();
    return 0;
}

/* Entries stay, so that a thread keeps its key when the registry starts again. */
static void stop(void)
{
    pthread_mutex_lock(&sonde_registry.lock);
    sonde_registry.is_running = false;
    for (uint32_t i = 0; i < sonde_threads_limit(); i++) {
        sonde_registry_at(i)->thread.java_thread = 0;
        sonde_registry_at(i)->thread.is_new = false;
    }
    pthread_mutex_unlock(&sonde_registry.lock);
    set_events(JVMTI_DISABLE);
}

int sonde_threads_observe(JNIEnv *jni, const SondeThreadObserver *observer)
{
    if (sonde_registry.n_observers == SONDE_MAX_THREAD_OBSERVERS)
        return -EBUSY;
    int err = sonde_registry.is_running ? 0 : start(jni);
    if (err)
        return err;

    pthread_mutex_lock(&sonde_registry.lock);
    sonde_registry.observers[sonde_registry.n_observers++] = observer;
    for (uint32_t i = 0; i < sonde_threads_limit(); i++)
        sonde_registry_notify(observer, sonde_threads_at(i), true);
    pthread_mutex_unlock(&sonde_registry.lock);
    return 0;
}

void sonde_threads_unobserve(JNIEnv *jni, const SondeThreadObserver *observer)
{
    pthread_mutex_lock(&sonde_registry.lock);
    for (int i = 0; i < sonde_registry.n_observers; i++) {
        if (sonde_registry.observers[i] != observer)
            continue;
        sonde_registry.observers[i] = sonde_registry.observers[--sonde_registry.n_observers];
        for (uint32_t index = 0; index < sonde_threads_limit(); index++)
            sonde_registry_notify(observer, sonde_threads_at(index), false);
    }
    pthread_mutex_unlock(&sonde_registry.lock);

    if (sonde_registry.is_running && sonde_registry.n_observers == 0)
        stop();
}
