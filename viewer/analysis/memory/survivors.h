/* survivors.h: what is known of the followed objects. <sonde/survivors.h> explains the figures.
 * Hold the profile's read lock. */
#pragma once

#include <sonde/profile.h>
#include <sonde/survivors.h>

typedef struct {
    int64_t samples, baseline_bytes, new_bytes, parts[SONDE_SURVIVOR_PARTS];
} SondeEvidence;

/* Version 0.1.0 recorded neither `seen` nor the figures after `first_ns`. */
typedef struct {
    uint32_t class, frame, owner, stack;
    int64_t live_bytes, live_objects, collections, first_ns, early_bytes, lost_bytes;
    int64_t lost_most_bytes, lost_first_ns, lost_life_ns;
    SondeEvidence seen, checked;
} SondeSurvivors;

typedef struct {
    int64_t begin_ns, survivors_ns, settled_ns, checked_ns, baseline_ns, seen_baseline_ns;
    int64_t baseline_is_loose, reachable_ns;
    int64_t end_ns; /* of the profile */
    size_t n_sites;
    SondeSurvivors sites[];
} SondeCensus;

/* To be freed. nullptr if no objects were followed. */
SondeCensus *sonde_census_read(SondeProfile *profile);
