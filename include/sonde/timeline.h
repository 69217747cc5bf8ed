/* timeline.h: the states of threads and pools over time, ready to draw at any scale.
 *
 * It is built under the profile's read lock. After that it is immutable and needs none. What a row
 * of pixels costs does not depend on how much time it spans. */
#pragma once

#include <sonde/states.h>
#include <sonde/view.h>

typedef struct SondeThreadLane SondeThreadLane;

/* A thread, or a pool of them. */
struct SondeThreadLane {
    const char *name;
    uint32_t thread;       /* 0 for a pool */
    SondeThreadLane *pool; /* of a thread; nullptr if it is alone */
    GPtrArray *members;    /* of a pool, by name; nullptr for a thread */
    int64_t active_ns;     /* running, runnable or blocked */
    int most_threads;      /* that were alive at once */
    struct SondeCurve *curve;
};

typedef struct {
    GPtrArray *lanes;            /* pools and lone threads, the most active first */
    SondeThreadLane **by_thread; /* nullptr where a thread has none */
    size_t n_threads;
    bool has_states; /* or else there are only CPU samples and waits for locks to go by */
} SondeLanes;

/* It covers the whole recording, and the threads that the query lets through. */
SondeLanes *sonde_lanes_new(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                            GError **error);
void sonde_lanes_free(SondeLanes *timeline); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeLanes, sonde_lanes_free)

/* How many threads were in each state, on average. */
typedef struct {
    float threads[SONDE_N_STATES];
} SondeMix;

/* Divides the range into `n` equal parts. */
void sonde_lane_mix(const SondeThreadLane *lane, SondeRange range, size_t n, SondeMix *mixes);

/* "http-exec-*" for "http-exec-12". To be freed. */
char *sonde_pool_name(const char *thread_name);

/* A part of a wait for a lock, during which one thread held it. */
typedef struct {
    SondeRange time;
    uint32_t owner; /* 0 if unknown */
} SondeHold;

/* What one thread was doing at one time. */
typedef struct {
    SondeState state; /* NONE if nothing is known */
    SondeRange time;  /* for as long as it stayed there */
    uint32_t stack;

    /* If it was waiting for a lock, and that was recorded. */
    GArray *holds; /* of SondeHold, in order; or nullptr */
    uint32_t lock_class;
} SondeMoment;

/* Under the profile's read lock. Free `holds`. */
SondeMoment sonde_moment_find(SondeProfile *profile, uint32_t thread, int64_t time_ns);
