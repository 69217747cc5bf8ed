/* baselines.h: what each site seemed to have alive at earlier times, to tell how it has grown.
 * For the agent's thread.
 *
 * Objects may have died unnoticed, so a baseline is never too low, and growth above it is real.
 * It is closest after a collection of the whole heap, and loosest with no collection at all. */
#pragma once

#include "alloc/proof.h"

/* What a site's survivors have been through. */
typedef enum {
    SONDE_TRIAL_CHECK,      /* a collection of the whole heap */
    SONDE_TRIAL_COLLECTION, /* any */
    SONDE_TRIAL_NONE,
    SONDE_N_TRIALS
} SondeTrial;

/* A site keeps, for each kind of trial, the last two baselines and the one that is in use. */
typedef struct {
    float earlier, later, chosen;
} SondeBaselineBytes;

typedef struct {
    int64_t time_ns; /* 0 if there is none */
    SondeTrial trial;
} SondeBaseline;

void sonde_baselines_begin(int64_t now_ns);

/* Call after each sweep, and each second. */
void sonde_baselines_update(SondeProof proof);

/* The one to compare the last trial of that kind with. */
SondeBaseline sonde_baseline_for(SondeTrial trial);
