/* gc-statistics.h: what garbage collection cost over a stretch of time. */
#pragma once

#include <sonde/profile.h>

/* Figures may be SONDE_UNKNOWN, and the percentage NAN. */
typedef struct {
    int64_t pauses, full_pauses, cycles;
    int64_t paused_ns, median_ns, p90_ns, p99_ns, longest_ns;
    double paused_percent;
    int64_t allocated_per_second, promoted_per_second; /* bytes */
    int64_t to_safepoint_mean_ns;                      /* of every safepoint, not only of pauses */
    int64_t to_safepoint_longest_ns;                   /* of the pauses for which it is known */
} SondeGcStatistics;

/* Hold the profile's read lock. */
SondeGcStatistics sonde_gc_statistics(SondeProfile *profile, SondeRange range);
