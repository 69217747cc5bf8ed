/* waste.h: what the inspections share. */
#pragma once

#include "common.h"
#include "heap/engine/reader.h"

typedef enum {
    SONDE_WASTE_DUPLICATE_STRINGS,
    SONDE_WASTE_DUPLICATE_ARRAYS,
    SONDE_WASTE_EMPTY_COLLECTIONS,
    SONDE_WASTE_OVERSIZED_COLLECTIONS,
    SONDE_WASTE_SPARSE_ARRAYS,
    SONDE_WASTE_BOXED_NUMBERS,
    SONDE_N_WASTES
} SondeWaste;

typedef struct {
    const SondeHeapView *view;
    const SondeHeap *heap;
    SondeReader reader;
    uint64_t *open; /* a bit for each object in the scope that no inspection has accounted for */
    GHashTable *findings;
} SondeInspector;

/* One case: `n` objects like this one waste that much together. */
void sonde_waste_add(SondeInspector *inspector, SondeWaste waste, SondeObject object, uint64_t n,
                     uint64_t bytes);

static inline void sonde_waste_close(SondeInspector *inspector, SondeObject object)
{
    inspector->open[object / 64] &= ~(UINT64_C(1) << object % 64);
}

bool sonde_inspect_duplicates(SondeInspector *inspector, GError **error);
void sonde_inspect_containers(SondeInspector *inspector);
