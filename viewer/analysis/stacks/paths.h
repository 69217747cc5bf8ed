/* paths.h: trees that merge the call paths which lead to, or from, many nodes of a call tree. */
#pragma once

#include "rows.h"

typedef enum {
    SONDE_PATHS_CALLERS,  /* each row has what the chosen methods cost when called that way */
    SONDE_PATHS_CALLEES,  /* each row has what it costs when called that way from them */
    SONDE_PATHS_INVERTED, /* the callers of every method, weighed by its own cost */
} SondePathsKind;

/* `chosen` has a flag for each site, and is nullptr for SONDE_PATHS_INVERTED. */
void sonde_paths_fill(const SondeStackRows *rows, SondePathsKind kind, const bool *chosen);
