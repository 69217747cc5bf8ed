/* source.h: the heap of a profile, whether an HPROF file or a snapshot's object graph. */
#pragma once

#include <sonde/heap.h>

#include "engine/heap.h"

typedef enum {
    SONDE_NEED_GRAPH,
    SONDE_NEED_TREE,
    SONDE_NEED_PLACES,
    SONDE_NEED_PATHS,
} SondeHeapNeed;

/* The heap lives as long as the profile, and has what is needed and all that comes before it. */
SondeHeap *sonde_profile_heap(SondeProfile *profile, const SondeQuery *query, SondeHeapNeed need,
                              GCancellable *cancel, GError **error);
