/* look-up.h: what a profile's heap says of the lines that seem to leak. Hold its read lock. */
#pragma once

#include <sonde/heap.h>

#include "verdict.h"

/* Removes the suspected leaks whose oldest objects the heap shows to be garbage, and returns a
 * SondeHolding for each that is left. Without a heap, the array is empty. */
GPtrArray *sonde_leaks_look_up(SondeProfile *profile, const SondeQuery *query,
                               const SondeCensus *census, GArray *leaks, GCancellable *cancel,
                               GError **error);
