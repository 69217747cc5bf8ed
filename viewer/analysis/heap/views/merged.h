/* merged.h: trees whose rows are groups of objects of one class. */
#pragma once

#include "common.h"

SondeTable *sonde_merged_dominators(const SondeHeapView *view);

/* From the selected objects towards the roots, along their shortest paths. */
SondeTable *sonde_merged_paths(const SondeHeapView *view, const uint64_t *selection,
                               GError **error);
