/* coverage.h: what has probes, and what was asked for and has none. */
#pragma once

#include "trace/sites.h"

typedef enum {
    SONDE_SKIPPED_CLASS,
    SONDE_SKIPPED_METHOD,
    SONDE_SKIPPED_LINES, /* all of a method that is traced nonetheless */
    SONDE_SKIPPED_LINE,
    SONDE_N_SKIPPED_PARTS
} SondeSkippedPart;

typedef struct {
    SondeSiteNames names; /* any but the class's may be nullptr */
    SondeSkippedPart part;
    uint16_t first_line, last_line; /* 0 if unknown */
    const char *reason;             /* static */
} SondeSkip;

/* Any thread. Saying the same again changes nothing. */
void sonde_coverage_add(const SondeSiteNames *method);
void sonde_coverage_skip(const SondeSkip *skip);

/* These are for the agent's thread. Publishing gives the summary's lines and the state `skipped`.
 */
void sonde_coverage_clear(void);
void sonde_coverage_publish(void);
/* Has the state published again, for when the recorder has dropped it. */
void sonde_coverage_repeat(void);
