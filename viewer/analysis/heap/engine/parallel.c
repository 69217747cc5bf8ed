#include "parallel.h"

#include <stdatomic.h>

typedef struct {
    const SondeJobs *jobs;
    const SondeWatch *watch;
    atomic_size_t *next;
    void *scratch;
    GThread *thread; /* NULL for the caller, which alone reports progress */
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
    return NULL;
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
            workers[i].thread = g_thread_try_new("sonde-heap", work_quietly, &workers[i], NULL);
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
