/* parallel.h: runs numbered jobs on all cores. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

#include <sonde/profile.h>

/* What long work reports to, and what stops it. Any member may be NULL. */
typedef struct {
    const SondeProgress *progress;
    GCancellable *cancel;
} SondeWatch;

typedef struct {
    const char *stage; /* for progress; NULL reports none */
    size_t n_jobs;
    /* Jobs start in order, and one that has started is finished. `scratch` is the worker's own,
     * zeroed at first. */
    void (*run)(void *data, size_t job, void *scratch);
    void *data;
    size_t scratch_bytes;
    /* Called for each worker's scratch after all jobs, on the calling thread. May be NULL. */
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
