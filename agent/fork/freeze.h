/* freeze.h: forks at a safepoint, and gives the child its work. */
#pragma once

#include <jni.h>

#include <sonde/graph.h>

#include "child.h"
#include "heap/origins.h"

typedef struct {
    SondeGraphWriter *writer; /* whose sink is sonde_child_send() */
    int output;
    SondeChildStatus *status;
    bool redacts;
    const SondeOrigins *origins;

    pid_t child; /* or a negative errno, with a clause in status->error */
    int64_t pause_ns;
} SondeFreeze;

/* A SondeTask for a SondeFreeze. It must run on the agent's thread, whose state the child can then
 * trust. */
void sonde_freeze(JNIEnv *jni, void *data);
