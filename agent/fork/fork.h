/* fork.h: captures the object graph from a frozen copy of the process, while the JVM runs on. */
#pragma once

#include "command.h"
#include "heap/origins.h"

typedef struct {
    bool redacts;
    bool takes_less_room; /* than a copy of the whole resident heap */
    const SondeOrigins *origins;
    int64_t pause_ns; /* set by the capture: how long the application was stopped */
} SondeFork;

/* Sends the graph to the call's client. For a slow command, one at a time.
 * Returns 0; or -ENOTSUP and the reason, as a clause, if it sent nothing and the JVM's dumper may
 * be tried; or another negative errno and a message. */
int sonde_fork_capture(SondeCall *call, SondeFork *fork, SondeError *error);
