#include "vm/threads.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/clock.h>

#include "agent.h"
#include "recorder.h"
#include "vm/peek.h"
#include "vm/tasks.h"
#include "vm/vmstructs.h"

#define REFRESH_NS (20 * SONDE_MS)
#define FULL_SCAN_NS (2 * SONDE_SECOND)
#define SCAN_GAP_PER_THREAD_NS (500 * SONDE_US)
#define KEEP_ENDED_NS (2 * SONDE_SECOND)

enum {
    N_BUCKETS = 4096,
    MAX_OBSERVERS = 16,
    /* Records that name an ended thread are read within this many refreshes. */
    KEEP_ENDED_ROUNDS = 3
};

typedef struct Entry Entry;
struct Entry {
    SondeVmThread thread;
    Entry *_Atomic next_with_hash; /* handlers follow these without the lock */
    Entry *next_waiting;           /* among the ended, or the free */
    char *name;
    uint32_t seen_round, named_round;
    _Atomic uint32_t ended_round;
    uint32_t id, id_generation;
};

static Entry entries[SONDE_MAX_THREADS];
static _Atomic uint32_t n_entries;
static Entry *_Atomic buckets[N_BUCKETS];
static atomic_bool has_overflowed;
static atomic_int vm_key = -1; /* the pthread key under which HotSpot keeps each JavaThread */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    jvmtiEnv *_Atomic jvmti;
    const SondeThreadObserver *observers[MAX_OBSERVERS];
    int n_observers;
    bool is_running, has_scanned;
    Entry *oldest_ended, *newest_ended, *free;
    atomic_long n_alive;
    uint64_t serial;
    uint32_t round;
    int64_t refreshed_ns, scanned_ns;
} registry;

/* Lookups */

/* The newest thread with this tid, even if it has ended. Signal-safe. */
static Entry *find_tid(pid_t tid)
{
    Entry *entry = buckets[(unsigned)tid % N_BUCKETS];
    while (entry && entry->thread.tid != tid)
        entry = entry->next_with_hash;
    return entry;
}

SondeVmThread *sonde_threads_find_tid(pid_t tid)
{
    Entry *entry = find_tid(tid);
    return entry && !entry->thread.has_ended ? &entry->thread : NULL;
}

SondeVmThread *sonde_threads_current(void)
{
    return sonde_threads_find_tid(sonde_task_self());
}

SondeVmThread *sonde_threads_find(uint64_t key)
{
    SondeVmThread *thread = &entries[key % SONDE_MAX_THREADS].thread;
    return key && thread->key == key ? thread : NULL;
}

uint32_t sonde_threads_limit(void)
{
    return n_entries;
}

SondeVmThread *sonde_threads_at(uint32_t index)
{
    return index < n_entries && !entries[index].thread.has_ended ? &entries[index].thread : NULL;
}

uint64_t sonde_threads_key_at(uint32_t index)
{
    return entries[index].thread.key;
}

clockid_t sonde_thread_cpu_clock(const SondeVmThread *thread)
{
    return sonde_task_cpu_clock(thread->tid);
}

int64_t sonde_thread_cpu_ns(const SondeVmThread *thread)
{
    return sonde_clock_ns(sonde_thread_cpu_clock(thread));
}

uintptr_t sonde_java_thread_of(JNIEnv *jni, jobject thread)
{
    static _Atomic jfieldID eetop;

    if (!eetop && sonde_vm_is_hotspot()) {
        jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
        eetop = class ? (*jni)->GetFieldID(jni, class, "eetop", "J") : NULL;
        if (!eetop)
            (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, class);
    }
    return eetop ? (uintptr_t)(*jni)->GetLongField(jni, thread, eetop) : 0;
}

pid_t sonde_java_thread_tid(uintptr_t java_thread)
{
    static _Atomic int os_thread_offset, tid_offset;

    if (!tid_offset) {
        sonde_peek_init();
        os_thread_offset = sonde_vm_offset("Thread::_osthread JavaThread::_osthread");
        tid_offset = sonde_vm_offset("OSThread::_thread_id");
    }
    if (os_thread_offset < 0 || tid_offset < 0)
        return 0;

    pid_t tid;
    uintptr_t os_thread = sonde_peek_word(java_thread, os_thread_offset);
    return os_thread && sonde_peek(&tid, os_thread + tid_offset, sizeof tid) && tid > 0 ? tid : 0;
}

/* A thread clears HotSpot's key before it frees its JavaThread. HotSpot's own signal handler reads
 * the key too. */
uintptr_t sonde_own_java_thread(const SondeVmThread *self)
{
    uintptr_t java_thread = self->java_thread;
    return vm_key < 0 || (uintptr_t)pthread_getspecific(vm_key) == java_thread ? java_thread : 0;
}

static void find_vm_key(JNIEnv *jni)
{
    jvmtiEnv *jvmti = registry.jvmti;
    jthread object;
    if (vm_key >= 0 || (*jvmti)->GetCurrentThread(jvmti, &object) != JVMTI_ERROR_NONE || !object)
        return;

    uintptr_t java_thread = sonde_java_thread_of(jni, object);
    (*jni)->DeleteLocalRef(jni, object);
    for (int key = 0; java_thread && vm_key < 0 && key < PTHREAD_KEYS_MAX; key++) {
        if ((uintptr_t)pthread_getspecific(key) == java_thread)
            vm_key = key;
    }
}

/* Changes, under the lock */

static void notify(const SondeThreadObserver *observer, SondeVmThread *thread, bool began)
{
    void (*callback)(SondeVmThread *) = began ? observer->began : observer->ended;
    if (callback && thread)
        callback(thread);
}

static void notify_all(SondeVmThread *thread, bool began)
{
    for (int i = 0; i < registry.n_observers; i++)
        notify(registry.observers[i], thread, began);
}

static Entry *take_entry(void)
{
    Entry *entry = registry.free;
    if (entry) {
        registry.free = entry->next_waiting;
    } else if (n_entries < SONDE_MAX_THREADS) {
        entry = &entries[n_entries];
        entry->thread.has_ended = true;
        n_entries++;
    } else {
        has_overflowed = true;
    }
    return entry;
}

static void add(pid_t tid, uintptr_t java_thread, jweak object)
{
    Entry *entry = take_entry();
    if (!entry)
        return;

    SondeVmThread *thread = &entry->thread;
    thread->index = entry - entries;
    thread->key = ++registry.serial * SONDE_MAX_THREADS + thread->index;
    thread->kind = object ? SONDE_THREAD_JAVA : SONDE_THREAD_NATIVE;
    /* A thread that detaches from the JVM ends, and is then found again. */
    thread->is_new = registry.has_scanned && !find_tid(tid);
    thread->tid = tid;
    thread->found_ns = sonde_now_ns();
    thread->ended_ns = 0;
    thread->java_thread = java_thread;
    thread->object = object;
    thread->stack_low = thread->stack_high = 0;
    entry->seen_round = registry.round;
    entry->named_round = entry->id_generation = 0;
    thread->has_ended = false;

    entry->next_with_hash = buckets[(unsigned)tid % N_BUCKETS];
    buckets[(unsigned)tid % N_BUCKETS] = entry;
    registry.n_alive++;
    notify_all(thread, true);
}

static void end(Entry *entry)
{
    entry->thread.ended_ns = sonde_now_ns();
    notify_all(&entry->thread, false);
    entry->thread.java_thread = 0;
    entry->ended_round = registry.round;
    entry->thread.has_ended = true;
    registry.n_alive--;

    entry->next_waiting = NULL;
    *(registry.oldest_ended ? &registry.newest_ended->next_waiting : &registry.oldest_ended) =
        entry;
    registry.newest_ended = entry;
}

static void unlink_tid(Entry *entry)
{
    Entry *_Atomic *link = &buckets[(unsigned)entry->thread.tid % N_BUCKETS];
    while (*link != entry)
        link = &(*link)->next_with_hash;
    *link = entry->next_with_hash;
}

/* Java threads */

/* While the registry was stopped, the tid may have passed to another Java thread. */
static void end_predecessor(JNIEnv *jni, jthread object, pid_t tid)
{
    SondeVmThread *thread = sonde_threads_find_tid(tid);
    if (!thread || !thread->object || (*jni)->IsSameObject(jni, thread->object, object))
        return;

    pthread_mutex_lock(&lock);
    if (!thread->has_ended)
        end((Entry *)thread);
    pthread_mutex_unlock(&lock);
}

static void add_java_thread(JNIEnv *jni, jthread object, pid_t tid, uintptr_t java_thread)
{
    end_predecessor(jni, object, tid);
    jweak weak = (*jni)->NewWeakGlobalRef(jni, object);
    if (!weak) {
        (*jni)->ExceptionClear(jni);
        return;
    }

    pthread_mutex_lock(&lock);
    SondeVmThread *thread = sonde_threads_find_tid(tid);
    if (registry.is_running && !thread) {
        add(tid, java_thread, weak);
        thread = sonde_threads_find_tid(tid);
    } else if (thread && !thread->object) {
        thread->object = weak;
        thread->java_thread = registry.is_running ? java_thread : 0;
        thread->kind = SONDE_THREAD_JAVA;
    } else if (thread && registry.is_running) {
        thread->java_thread = java_thread;
    }
    bool is_kept = thread && thread->object == weak;
    pthread_mutex_unlock(&lock);

    if (!is_kept)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
}

static char *java_name(JNIEnv *jni, jthread object)
{
    jvmtiEnv *jvmti = registry.jvmti;
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, object, &info) != JVMTI_ERROR_NONE)
        return NULL;

    char *name = info.name ? strdup(info.name) : NULL;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    return name;
}

static void rename_entry(Entry *entry, char *name)
{
    if (name) {
        free(entry->name);
        entry->name = name;
    }
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread object)
{
    add_java_thread(jni, object, sonde_task_self(), sonde_java_thread_of(jni, object));
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread object)
{
    char *name = java_name(jni, object);

    pthread_mutex_lock(&lock);
    Entry *entry = (Entry *)sonde_threads_current();
    if (entry) {
        rename_entry(entry, name);
        end(entry);
    } else {
        free(name);
    }
    pthread_mutex_unlock(&lock);
}

static void add_existing_java_threads(JNIEnv *jni)
{
    jvmtiEnv *jvmti = registry.jvmti;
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

static char *native_name(pid_t tid)
{
    char name[32];
    return sonde_task_name(tid, name, sizeof name) ? strdup(sonde_task_whole_name(name)) : NULL;
}

static void on_task(pid_t tid, void *unused)
{
    Entry *entry = find_tid(tid);
    if (entry && !entry->thread.has_ended) {
        entry->seen_round = registry.round;
        return;
    }
    /* A Java thread lingers a little after its end. */
    if (entry && entry->thread.object && registry.round - entry->ended_round < 2 &&
        registry.has_scanned)
        return;

    pthread_mutex_lock(&lock);
    if (!sonde_threads_find_tid(tid))
        add(tid, 0, NULL);
    pthread_mutex_unlock(&lock);
}

static void scan_tasks(void)
{
    registry.scanned_ns = sonde_now_ns();
    int err = sonde_tasks_visit(on_task, NULL);

    pthread_mutex_lock(&lock);
    registry.has_scanned = true;
    for (uint32_t i = 0; !err && i < n_entries; i++) {
        /* A listing can skip a thread while others exit, so ask for its clock as well. */
        if (!entries[i].thread.has_ended && entries[i].seen_round != registry.round &&
            sonde_thread_cpu_ns(&entries[i].thread) == SONDE_UNKNOWN)
            end(&entries[i]);
    }
    pthread_mutex_unlock(&lock);
}

/* The agent's thread */

static bool recycle_one(JNIEnv *jni, int64_t now_ns)
{
    pthread_mutex_lock(&lock);
    Entry *entry = registry.oldest_ended;
    bool is_due = entry && now_ns - entry->thread.ended_ns > KEEP_ENDED_NS &&
                  registry.round - entry->ended_round > KEEP_ENDED_ROUNDS;
    jweak object = is_due ? entry->thread.object : NULL;
    if (is_due) {
        registry.oldest_ended = entry->next_waiting;
        unlink_tid(entry);
        free(entry->name);
        entry->name = NULL;
        entry->thread.key = 0;
        entry->thread.object = NULL;
        entry->next_waiting = registry.free;
        registry.free = entry;
    }
    pthread_mutex_unlock(&lock);

    if (object)
        (*jni)->DeleteWeakGlobalRef(jni, object);
    return is_due;
}

static void begin_round(JNIEnv *jni, int64_t now_ns)
{
    pthread_mutex_lock(&lock);
    registry.round++;
    pthread_mutex_unlock(&lock);
    registry.refreshed_ns = now_ns;
    while (recycle_one(jni, now_ns))
        continue;
    if (atomic_exchange(&has_overflowed, false))
        sonde_recorder_property("warning_threads",
                                "Some threads are missing: more than %d ran within a few seconds.",
                                SONDE_MAX_THREADS);
}

void sonde_threads_refresh(JNIEnv *jni)
{
    int64_t now_ns = sonde_now_ns();
    if (!registry.is_running || now_ns - registry.refreshed_ns < REFRESH_NS)
        return;

    begin_round(jni, now_ns);
    /* The count stays the same when one thread ends and another starts, so scan anyhow, as often as
     * the number of threads leaves it cheap. */
    if (now_ns - registry.scanned_ns >
            MIN(atomic_load(&registry.n_alive) * SCAN_GAP_PER_THREAD_NS, FULL_SCAN_NS) ||
        sonde_tasks_count() != registry.n_alive)
        scan_tasks();
}

static char *present_name(JNIEnv *jni, const SondeVmThread *thread)
{
    if (!thread->object)
        return thread->has_ended ? NULL : native_name(thread->tid);

    jthread object = (*jni)->NewLocalRef(jni, thread->object);
    char *name = object ? java_name(jni, object) : NULL;
    (*jni)->DeleteLocalRef(jni, object);
    return name;
}

uint32_t sonde_threads_id(JNIEnv *jni, uint64_t key)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    Entry *entry = (Entry *)sonde_threads_find(key);
    if (!entry)
        return sonde_dictionary_thread(dictionary,
                                       &(SondeThread){1, "[unknown]", 0, SONDE_THREAD_NATIVE});
    if (entry->named_round == registry.round && entry->id_generation == sonde_recorder_generation())
        return entry->id;

    char *name = present_name(jni, &entry->thread);
    pthread_mutex_lock(&lock);
    rename_entry(entry, name);
    SondeThread described = {key, entry->name ? entry->name : "[ended]", entry->thread.tid,
                             entry->thread.kind};
    entry->id = sonde_dictionary_thread(dictionary, &described);
    pthread_mutex_unlock(&lock);

    entry->named_round = registry.round;
    entry->id_generation = sonde_recorder_generation();
    return entry->id;
}

static bool set_events(jvmtiEventMode mode)
{
    jvmtiEnv *jvmti = registry.jvmti;
    return !(*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_END, NULL) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, NULL);
}

static int start(JNIEnv *jni)
{
    jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start, .ThreadEnd = on_thread_end};
    if (!registry.jvmti)
        registry.jvmti = sonde_agent_new_jvmti();
    jvmtiEnv *jvmti = registry.jvmti;
    if (!jvmti || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks))
        return -ENOTSUP;

    find_vm_key(jni);
    begin_round(jni, sonde_now_ns());
    registry.has_scanned = false;
    registry.is_running = true;
    if (!set_events(JVMTI_ENABLE)) {
        registry.is_running = false;
        return -ENOTSUP;
    }
    add_existing_java_threads(jni);
    scan_tasks();
    return 0;
}

/* Entries stay, so that a thread keeps its key when the registry starts again. */
static void stop(void)
{
    pthread_mutex_lock(&lock);
    registry.is_running = false;
    for (uint32_t i = 0; i < n_entries; i++) {
        entries[i].thread.java_thread = 0;
        entries[i].thread.is_new = false;
    }
    pthread_mutex_unlock(&lock);
    set_events(JVMTI_DISABLE);
}

int sonde_threads_observe(JNIEnv *jni, const SondeThreadObserver *observer)
{
    if (registry.n_observers == MAX_OBSERVERS)
        return -EBUSY;
    int err = registry.is_running ? 0 : start(jni);
    if (err)
        return err;

    pthread_mutex_lock(&lock);
    registry.observers[registry.n_observers++] = observer;
    for (uint32_t i = 0; i < n_entries; i++)
        notify(observer, sonde_threads_at(i), true);
    pthread_mutex_unlock(&lock);
    return 0;
}

void sonde_threads_unobserve(JNIEnv *jni, const SondeThreadObserver *observer)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < registry.n_observers; i++) {
        if (registry.observers[i] != observer)
            continue;
        registry.observers[i] = registry.observers[--registry.n_observers];
        for (uint32_t index = 0; index < n_entries; index++)
            notify(observer, sonde_threads_at(index), false);
    }
    pthread_mutex_unlock(&lock);

    if (registry.is_running && registry.n_observers == 0)
        stop();
}

bool sonde_thread_is_gone(uint64_t key)
{
    const SondeVmThread *thread = sonde_threads_find(key);

    /* One that has only detached from the JVM lives on. */
    return !thread || (thread->has_ended && (sonde_thread_cpu_ns(thread) == SONDE_UNKNOWN ||
                                             sonde_now_ns() - thread->ended_ns > 500 * SONDE_MS));
}
