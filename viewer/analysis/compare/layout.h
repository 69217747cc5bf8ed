/* layout.h: the columns of a comparison, and where each one's values come from. */
#pragma once

#include "comparison.h"

typedef enum {
    SONDE_PART_KEY,
    SONDE_PART_LABEL,  /* a text that is no key, taken from the last run that has the row */
    SONDE_PART_FIGURE, /* before, after and delta; with repeated runs also low and high */
    SONDE_PART_SHARE,  /* the same, for the weight as a percentage of its total */
} SondePartKind;

typedef struct {
    SondePartKind kind;
    unsigned source, first; /* its column in a run's table, and its first in the joined one */
} SondePart;

typedef struct {
    SondeTable *table; /* the joined one, empty */
    GArray *parts;
    bool repeated;
    int lead;        /* the source column that rows are ordered by, or -1 */
    int significant; /* the joined column, or -1 */
} SondeDiffLayout;

SondeDiffLayout sonde_diff_layout(const SondeComparison *comparison);
