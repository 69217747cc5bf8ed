/* survivors.h: what is known of the followed objects. <sonde/survivors.h> explains the figures.
 * Hold the profile's read lock. */
#pragma once

#include <sonde/profile.h>
#include <sonde/survivors.h>

typedef struct {
    uint32_t class, frame, owner, stack;
    int64_t live_bytes, live_objects, collections, samples, unchecked_samples, first_ns;
    int64_t baseline_bytes, new_bytes, parts[SONDE_SURVIVOR_PARTS];
} SondeSurvivors;

typedef struct {
    int64_t begin_ns, survivors_ns, settled_ns, checked_ns, baseline_ns;
    size_t n_sites;
    SondeSurvivors sites[];
} SondeCensus;

/* To be freed. NULL if no objects were followed. */
SondeCensus *sonde_census_read(SondeProfile *profile);
