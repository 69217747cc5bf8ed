#include "vm/registry.h"

#include <stdlib.h>

#include <sonde/clock.h>

#include "recorder.h"
#include "vm/tasks.h"

#define KEEP_ENDED_NS (2 * SONDE_SECOND)

enum {
    N_BUCKETS = 4096,
    /* Records that name an ended thread are read within this many refreshes. */
    KEEP_ENDED_ROUNDS = 3
};

SondeRegistry sonde_registry = {PTHREAD_MUTEX_INITIALIZER};

static SondeThreadEntry entries[SONDE_MAX_THREADS];
static _Atomic uint32_t n_entries;
static SondeThreadEntry *_Atomic buckets[N_BUCKETS];
static SondeThreadEntry *oldest_ended, *newest_ended, *first_free;
static uint64_t last_serial;
static atomic_bool has_overflowed;

/* Lookups */

SondeThreadEntry *sonde_registry_find_tid(pid_t tid)
{
    SondeThreadEntry *entry = buckets[(unsigned)tid % N_BUCKETS];
    while (entry && entry->thread.tid != tid)
        entry = entry->next_with_hash;
    return entry;
}

SondeVmThread *sonde_threads_find_tid(pid_t tid)
{
    SondeThreadEntry *entry = sonde_registry_find_tid(tid);
    return entry && !entry->thread.has_ended ? &entry->thread : nullptr;
}

SondeVmThread *sonde_threads_current(void)
{
    return sonde_threads_find_tid(sonde_task_self());
}

SondeVmThread *sonde_threads_find(uint64_t key)
{
    SondeVmThread *thread = &entries[key % SONDE_MAX_THREADS].thread;
    return key && thread->key == key ? thread : nullptr;
}

uint32_t sonde_threads_limit(void)
{
    return n_entries;
}

SondeVmThread *sonde_threads_at(uint32_t index)
{
    return index < n_entries && !entries[index].thread.has_ended ? &entries[index].thread : nullptr;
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

bool sonde_thread_is_gone(uint64_t key)
{
    const SondeVmThread *thread = sonde_threads_find(key);

    /* One that has only detached from the JVM lives on. */
    return !thread || (thread->has_ended && (sonde_thread_cpu_ns(thread) == SONDE_UNKNOWN ||
                                             sonde_now_ns() - thread->ended_ns > 500 * SONDE_MS));
}

SondeThreadEntry *sonde_registry_at(uint32_t index)
{
    return &entries[index];
}

/* Changes */

void sonde_registry_notify(const SondeThreadObserver *observer, SondeVmThread *thread, bool began)
{
    void (*callback)(SondeVmThread *) = began ? observer->began : observer->ended;
    if (callback && thread)
        callback(thread);
}

static void notify_all(SondeVmThread *thread, bool began)
{
    for (int i = 0; i < sonde_registry.n_observers; i++)
        sonde_registry_notify(sonde_registry.observers[i], thread, began);
}

static SondeThreadEntry *take_entry(void)
{
    SondeThreadEntry *entry = first_free;
    if (entry) {
        first_free = entry->next_waiting;
    } else if (n_entries < SONDE_MAX_THREADS) {
        entry = &entries[n_entries];
        entry->thread.has_ended = true;
        n_entries++;
    } else {
        has_overflowed = true;
    }
    return entry;
}

void sonde_registry_add(pid_t tid, uintptr_t java_thread, jweak object)
{
    SondeThreadEntry *entry = take_entry();
    if (!entry)
        return;

    SondeVmThread *thread = &entry->thread;
    thread->index = entry - entries;
    thread->key = ++last_serial * SONDE_MAX_THREADS + thread->index;
    thread->kind = object ? SONDE_THREAD_JAVA : SONDE_THREAD_NATIVE;
    /* A thread that detaches from the JVM ends, and is then found again. */
    thread->is_new = sonde_registry.has_scanned && !sonde_registry_find_tid(tid);
    thread->tid = tid;
    thread->found_ns = sonde_now_ns();
    thread->ended_ns = 0;
    thread->java_thread = java_thread;
    thread->object = object;
    thread->stack_low = thread->stack_high = 0;
    entry->seen_round = sonde_registry.round;
    entry->named_round = entry->id_generation = 0;
    thread->has_ended = false;

    entry->next_with_hash = buckets[(unsigned)tid % N_BUCKETS];
    buckets[(unsigned)tid % N_BUCKETS] = entry;
    sonde_registry.n_alive++;
    notify_all(thread, true);
}

void sonde_registry_end(SondeThreadEntry *entry)
{
    entry->thread.ended_ns = sonde_now_ns();
    notify_all(&entry->thread, false);
    entry->thread.java_thread = 0;
    entry->ended_round = sonde_registry.round;
    entry->thread.has_ended = true;
    sonde_registry.n_alive--;

    entry->next_waiting = nullptr;
    *(oldest_ended ? &newest_ended->next_waiting : &oldest_ended) = entry;
    newest_ended = entry;
}

static void unlink_tid(SondeThreadEntry *entry)
{
    SondeThreadEntry *_Atomic *link = &buckets[(unsigned)entry->thread.tid % N_BUCKETS];
    while (*link != entry)
        link = &(*link)->next_with_hash;
    *link = entry->next_with_hash;
}

static bool recycle_one(JNIEnv *jni, int64_t now_ns)
{
    pthread_mutex_lock(&sonde_registry.lock);
    SondeThreadEntry *entry = oldest_ended;
    bool is_due = entry && now_ns - entry->thread.ended_ns > KEEP_ENDED_NS &&
                  sonde_registry.round - entry->ended_round > KEEP_ENDED_ROUNDS;
    jweak object = is_due ? entry->thread.object : nullptr;
    if (is_due) {
        oldest_ended = entry->next_waiting;
        unlink_tid(entry);
        free(entry->name);
        entry->name = nullptr;
        entry->thread.key = 0;
        entry->thread.object = nullptr;
        entry->next_waiting = first_free;
        first_free = entry;
    }
    pthread_mutex_unlock(&sonde_registry.lock);

    if (object)
        (*jni)->DeleteWeakGlobalRef(jni, object);
    return is_due;
}

void sonde_registry_begin_round(JNIEnv *jni, int64_t now_ns)
{
    pthread_mutex_lock(&sonde_registry.lock);
    sonde_registry.round++;
    pthread_mutex_unlock(&sonde_registry.lock);
    sonde_registry.refreshed_ns = now_ns;
    while (recycle_one(jni, now_ns))
        continue;
    if (atomic_exchange(&has_overflowed, false))
        sonde_recorder_property("warning_threads",
                                "Some threads are missing: more than %d ran within a few seconds.",
                                SONDE_MAX_THREADS);
}
