/* gauges.h: looking up a gauge's points by time. Hold the profile's read lock. */
#pragma once

#include <sonde/profile.h>

typedef struct {
    const SondePoint *points;
    size_t n;
} SondeGauge;

SondeGauge sonde_gauge_find(SondeProfile *profile, const char *name);
SondeGauge sonde_gauge_within(SondeGauge gauge, SondeRange range);

/* Both give SONDE_UNKNOWN where there is no such point. */
int64_t sonde_gauge_at(SondeGauge gauge, int64_t time_ns);
int64_t sonde_gauge_last(SondeGauge gauge);

/* Converts a figure worked out from a file's numbers, which may be anything. */
int64_t sonde_round(double value);
