#include <sonde/parallel.h>

#include <stdatomic.h>

SondeLock *sonde_lock(SondeLock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    return lock;
}

void sonde_unlock(SondeLock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

void sonde_lock_wait(SondeLock *lock)
{
    pthread_cond_wait(&lock->changed, &lock->mutex);
}

void sonde_lock_wait_until(SondeLock *lock, int64_t monotonic_us)
{
    const struct timespec end = {monotonic_us / G_USEC_PER_SEC,
                                 monotonic_us % G_USEC_PER_SEC * 1000};

    pthread_cond_clockwait(&lock->changed, &lock->mutex, CLOCK_MONOTONIC, &end);
}

void sonde_lock_wake_all(SondeLock *lock)
{
    pthread_cond_broadcast(&lock->changed);
}

struct SondePool {
    GFunc run;
    void *data;
    GPtrArray *threads;
    SondeLock lock; /* for the rest */
    GQueue waiting, running;
    bool ending;
};

/* Gives up the lock meanwhile. */
static void run_next_or_wait(SondePool *pool)
{
    void *task = g_queue_pop_head(&pool->waiting);
    if (!task) {
        sonde_lock_wait(&pool->lock);
        return;
    }
    g_queue_push_tail(&pool->running, task);
    sonde_unlock(&pool->lock);
    pool->run(task, pool->data);
    sonde_lock(&pool->lock);
    g_queue_remove(&pool->running, task);
    sonde_lock_wake_all(&pool->lock);
}

static void *serve(void *data)
{
    SondePool *pool = data;
    SONDE_HOLD(&pool->lock);

    while (!pool->ending)
        run_next_or_wait(pool);
    return nullptr;
}

SondePool *sonde_pool_new(const char *name, unsigned n_threads, GFunc run, void *data)
{
    SondePool *pool = g_new(SondePool, 1);

    *pool = (SondePool){run, data, g_ptr_array_new()};
    for (GThread *thread; n_threads-- && (thread = g_thread_try_new(name, serve, pool, nullptr));)
        g_ptr_array_add(pool->threads, thread);
    return pool;
}

void sonde_pool_add(SondePool *pool, void *task)
{
    SONDE_HOLD(&pool->lock);
    g_queue_push_tail(&pool->waiting, task);
    sonde_lock_wake_all(&pool->lock);
}

void sonde_pool_await(SondePool *pool, void *task)
{
    SONDE_HOLD(&pool->lock);

    while (g_queue_find(&pool->waiting, task) || g_queue_find(&pool->running, task))
        run_next_or_wait(pool);
}

void sonde_pool_await_all(SondePool *pool)
{
    SONDE_HOLD(&pool->lock);

    while (pool->waiting.length || pool->running.length)
        run_next_or_wait(pool);
}

void sonde_pool_free(SondePool *pool)
{
    sonde_lock(&pool->lock);
    pool->ending = true;
    sonde_lock_wake_all(&pool->lock);
    sonde_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->threads->len; i++)
        g_thread_join(pool->threads->pdata[i]);
    g_ptr_array_unref(pool->threads);
    g_queue_clear(&pool->waiting);
    g_free(pool);
}

typedef struct {
    const SondeJobs *jobs;
    const SondeWatch *watch;
    atomic_size_t *next;
    void *scratch;
    GThread *thread; /* nullptr for the caller, which alone reports progress */
} Worker;

static void work(const Worker *worker, bool reports)
{
    const SondeJobs *jobs = worker->jobs;
    size_t reported = 0;

    while (!g_cancellable_is_cancelled(worker->watch->cancel)) {
        size_t job = atomic_fetch_add(worker->next, 1);
        if (job >= jobs->n_jobs)
            return;
        if (reports && jobs->stage && job >= reported) {
            sonde_progress_report(worker->watch->progress, jobs->stage, job, jobs->n_jobs);
            reported = job + jobs->n_jobs / 100;
        }
        jobs->run(jobs->data, job, worker->scratch);
    }
}

static void *work_quietly(void *worker)
{
    work(worker, false);
    return nullptr;
}

bool sonde_parallel_run(const SondeJobs *jobs, const SondeWatch *watch, GError **error)
{
    size_t n = CLAMP(jobs->n_jobs, 1, g_get_num_processors());
    g_autofree Worker *workers = g_new0(Worker, n);
    atomic_size_t next = 0;

    for (size_t i = 0; i < n; i++) {
        workers[i] = (Worker){jobs, watch, &next, g_malloc0(jobs->scratch_bytes)};
        /* Where no thread can be had, the others do its share. */
        if (i)
            workers[i].thread = g_thread_try_new("sonde-jobs", work_quietly, &workers[i], nullptr);
    }
    work(&workers[0], true);
    for (size_t i = 0; i < n; i++)
        if (workers[i].thread)
            g_thread_join(workers[i].thread);
    for (size_t i = 0; i < n; i++) {
        if (jobs->finish)
            jobs->finish(jobs->data, workers[i].scratch);
        g_free(workers[i].scratch);
    }
    return !g_cancellable_set_error_if_cancelled(watch->cancel, error);
}
