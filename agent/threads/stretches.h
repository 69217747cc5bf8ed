/* stretches.h: turns what was seen of one thread into wall samples that cover its life with no gap
 * and no overlap. Only for the agent's thread.
 *
 * A state holds from when it is seen until another is. The stack of a running thread comes a little
 * later, so such stretches wait for it. */
#pragma once

#include "threads/glimpse.h"
#include "threads/look.h"

typedef struct {
    int64_t begin_ns, end_ns;
    uint32_t sightings;
    SondeState state;
} SondeStretch;

/* A zeroed one is empty. */
typedef struct {
    uint64_t key;
    SondeStretch open; /* its state is NONE until the thread is first seen */
    bool is_active;    /* the open stretch has no stack of its own */
    SondeLook still;   /* or else this is where it stands */

    SONDE_ARRAY(SondeStretch) owed;
    SondeGlimpse last_glimpse;
} SondeStretches;

void sonde_stretches_begin(SondeStretches *stretches, uint64_t key, int64_t time_ns);

/* Takes the look's reference. */
void sonde_stretches_see_still(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns,
                               const SondeLook *look);
/* `state` is RUNNING or RUNNABLE. */
void sonde_stretches_see_active(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns,
                                SondeState state);
/* Gives the glimpse's stack to the active stretches up to this time, and takes its reference. */
void sonde_stretches_glimpse(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns,
                             const SondeGlimpse *glimpse);

/* Records everything up to this time. */
void sonde_stretches_settle(JNIEnv *jni, SondeStretches *stretches, int64_t time_ns);
void sonde_stretches_clear(SondeStretches *stretches);
