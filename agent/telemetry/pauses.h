/* pauses.h: what can be seen of each garbage collection pause, from within it. */
#pragma once

#include <jvmti.h>

#include "telemetry/occupancy.h"

/* HotSpot counts and times pauses in up to three slots of its performance counters. */
typedef enum {
    SONDE_PAUSE_YOUNG,
    SONDE_PAUSE_FULL,
    SONDE_PAUSE_CONCURRENT, /* a step of a concurrent cycle */
    SONDE_N_PAUSE_KINDS
} SondePauseKind;

/* Figures may be SONDE_UNKNOWN. */
typedef struct {
    int64_t begin_ns, end_ns;
    int64_t to_safepoint_ns;
    SondeOccupancy before, after;
    struct {
        int64_t runs; /* within this pause: a young collection may be followed by full ones */
        int64_t ns, total_runs;
    } kinds[SONDE_N_PAUSE_KINDS];
    bool starts_g1_marking;
    char cause[48]; /* empty if it is not known */
} SondePause;

/* Returns 0 or a negative errno. */
int sonde_pauses_start(void);
void sonde_pauses_stop(void);

/* For the one other module that must act within pauses, between the two calls above. What it does
 * counts as part of the pause. No end is reported without its beginning. `env` may be nullptr. */
bool sonde_pauses_listen(jvmtiEnv *env, jvmtiEventGarbageCollectionStart begins,
                         jvmtiEventGarbageCollectionFinish ends);
void sonde_pauses_ignore(jvmtiEnv *env);

/* While this is set, collections that were asked for get SONDE_CHECK_CAUSE, so that nobody looks
 * for a System.gc() in the application. Any thread. */
void sonde_pauses_set_checking(bool is_checking);
#define SONDE_CHECK_CAUSE "Sonde's leak check"

/* Whether it is the cause of a collection that somebody asked for. */
bool sonde_cause_is_request(const char *cause);

/* For the agent's thread. Accounts for the safepoints that were no collections, so that the next
 * pause's time to safepoint can be told. It returns only once a pause in progress has ended. */
void sonde_pauses_pass_safepoints(JNIEnv *jni);

/* For the agent's thread. False if no pause is waiting. */
bool sonde_pauses_take(SondePause *pause);
uint64_t sonde_pauses_lost(void);
