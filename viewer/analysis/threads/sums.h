/* sums.h: a table whose rows are found again by a few ids, so that figures can be added to them. */
#pragma once

#include <sonde/index.h>
#include <sonde/view.h>

typedef struct {
    uint32_t ids[4];
} SondeSumKey;

typedef struct {
    SondeTable *table;
    SondeIndex index;
} SondeSums;

/* A row that is new has only unknown cells. */
SondeRow *sonde_sums_row(SondeSums *sums, SondeSumKey key, bool *is_new);

/* Returns the table, heaviest row first. */
SondeTable *sonde_sums_finish(SondeSums *sums, unsigned weight_column);

/* An unknown cell starts from 0. */
static inline void sonde_cell_add(SondeCell *cell, int64_t more)
{
    cell->number = sonde_sum(cell->number == SONDE_UNKNOWN ? 0 : cell->number, more);
}

/* For each thread id, the first thread of the same name, or with `by_pool` of the same pool. To be
 * freed. */
uint32_t *sonde_threads_alike(const SondeDictionary *dictionary, bool by_pool);

const char *sonde_thread_or_null(const SondeDictionary *dictionary, int64_t thread);
