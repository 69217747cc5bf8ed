/* parallel.h: locks, a pool of threads, and numbered jobs on all cores.
 *
 * ThreadSanitizer cannot see GMutex, GCond or what GLib builds on them, since those call the kernel
 * directly. These rest on pthreads, as GThread and GRWLock do. */
#pragma once

#include <gio/gio.h>
#include <pthread.h>

#include <sonde/profile.h>

/* A mutex with a condition. It is ready when zeroed, and needs no clearing. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} SondeLock;

SondeLock *sonde_lock(SondeLock *lock); /* returns its argument */
void sonde_unlock(SondeLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeLock, sonde_unlock)

/* Holds the lock to the end of the block. */
#define SONDE_HOLD(lock) G_GNUC_UNUSED g_autoptr(SondeLock) held = sonde_lock(lock)

/* For whoever holds the lock. A wait may end for no reason. */
void sonde_lock_wait(SondeLock *lock);
void sonde_lock_wait_until(SondeLock *lock, int64_t monotonic_us);
void sonde_lock_wake_all(SondeLock *lock);

/* Runs tasks in the background, and starts them in order. A thread that waits for a task runs
 * some meanwhile, so the pool works even if it could get no threads. */
typedef struct SondePool SondePool;

SondePool *sonde_pool_new(const char *name, unsigned n_threads, GFunc run, void *data);
/* Calls run(task, data). `task` is not nullptr, and differs from all that are unfinished. */
void sonde_pool_add(SondePool *pool, void *task);
void sonde_pool_await(SondePool *pool, void *task);
void sonde_pool_await_all(SondePool *pool);
/* Finishes the tasks that have started, and drops the others. */
void sonde_pool_free(SondePool *pool);

/* What long work reports to, and what stops it. Any member may be nullptr. */
typedef struct {
    const SondeProgress *progress;
    GCancellable *cancel;
} SondeWatch;

typedef struct {
    const char *stage; /* for progress; nullptr reports none */
    size_t n_jobs;
    /* Jobs start in order, and one that has started is finished. `scratch` is the worker's own,
     * zeroed at first. */
    void (*run)(void *data, size_t job, void *scratch);
    void *data;
    size_t scratch_bytes;
    /* Called for each worker's scratch after all jobs, on the calling thread. May be nullptr. */
    void (*finish)(void *data, void *scratch);
} SondeJobs;

/* Returns false if it was cancelled. */
bool sonde_parallel_run(const SondeJobs *jobs, const SondeWatch *watch, GError **error);

/* For work on a range of numbers: how many jobs cover `n`, and where one begins and ends. */
#define SONDE_SLICE (UINT64_C(1) << 18)

static inline size_t sonde_slice_count(uint64_t n)
{
    return (n + SONDE_SLICE - 1) / SONDE_SLICE;
}

static inline uint64_t sonde_slice_end(size_t job, uint64_t n)
{
    return MIN((job + 1) * SONDE_SLICE, n);
}
