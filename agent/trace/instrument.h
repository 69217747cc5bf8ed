/* instrument.h: puts probes into one method. Any thread. */
#pragma once

#include "bytecode/class-file.h"

/* Each gives what those before it give. */
typedef enum {
    SONDE_PROBES_COUNTING,
    SONDE_PROBES_TRACING,
    SONDE_PROBES_LINES,
    SONDE_N_PROBE_KINDS
} SondeProbeKind;

/* Where lines cannot be timed, it traces the method as a whole. It tells coverage.h what it did
 * and what it left. Returns whether the method has changed. */
bool sonde_instrument(SondeClassFile *file, SondeClassMethod *method, SondeProbeKind kind);
