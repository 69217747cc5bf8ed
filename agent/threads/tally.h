/* tally.h: sums up happenings that are too many to record one by one. Only for the agent's thread.
 */
#pragma once

#include <sonde/index.h>

#include "threads/kept.h"
#include "threads/who.h"

typedef struct {
    int64_t time_ns; /* of the first */
    int64_t weight, count;
    /* Those that agree in the rest are summed. */
    uint32_t label;
    SondeKept *stack, *other_stack;
    SondeWho thread, other;
} SondeTallied;

typedef void (*SondeTallyWriter)(JNIEnv *jni, const SondeTallied *sum);

/* Set only `write`. */
typedef struct {
    SondeTallyWriter write;
    SONDE_ARRAY(SondeTallied) sums;
    SondeIndex index;
} SondeTally;

/* Takes references of its own. A tally that has grown large writes itself out. */
void sonde_tally_add(JNIEnv *jni, SondeTally *tally, const SondeTallied *item);

/* Writes the sums, and frees them. */
void sonde_tally_flush(JNIEnv *jni, SondeTally *tally);
