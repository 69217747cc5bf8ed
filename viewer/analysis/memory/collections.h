/* collections.h: a profile's GC pauses and concurrent cycles. Hold its read lock. */
#pragma once

#include <sonde/profile.h>

/* Texts may be nullptr, and figures SONDE_UNKNOWN. */
typedef struct {
    int64_t time_ns, duration_ns;
    const char *collector, *cause;
    int64_t before_bytes, after_bytes, promoted_bytes, to_safepoint_ns;
} SondeGc;

/* Both return those that begin within the range, oldest first, as an array of SondeGc. */
GArray *sonde_gc_pauses(SondeProfile *profile, SondeRange range);
GArray *sonde_gc_cycles(SondeProfile *profile, SondeRange range);

/* The part of the range for which there is telemetry: the agent keeps only the last hour. */
SondeRange sonde_gc_observed(SondeProfile *profile, SondeRange range);
