/* activity.h: a measure over time, for all threads and for each, as a timeline draws it. */
#pragma once

#include <sonde/view.h>

typedef struct {
    const char *name; /* threads of one name share a track; nullptr for all threads together */
    int64_t total, peak;
    int64_t *bins; /* the weight in each; the count where weights are unknown */
} SondeTrack;

typedef struct {
    SondeMeasure measure;
    int64_t begin_ns, bin_ns; /* bin i starts at begin_ns + i * bin_ns */
    size_t n_bins;
    SondeTrack all;
    SondeTrack *tracks; /* busiest first */
    size_t n_tracks;
} SondeActivity;

/* Covers the query's range, within the recording, with the filters of stacks.h. The options "bins"
 * (500) and "tracks" (64) give the most of each; "sampled" covers the time in which samples were
 * taken. Bins lie on a fixed grid, so that they stay as
 * they are while a live profile grows. Call it under the profile's read lock. */
SondeActivity *sonde_activity_new(SondeProfile *profile, const SondeQuery *query,
                                  GCancellable *cancel, GError **error);
void sonde_activity_free(SondeActivity *activity); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeActivity, sonde_activity_free)
