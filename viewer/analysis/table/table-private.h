/* table-private.h: what only sonde_view_run() does to a table. */
#pragma once

#include <sonde/profile.h>
#include <sonde/table.h>

/* Keeps the profile alive, and takes its read lock around the expander. */
void sonde_table_hold_profile(SondeTable *table, SondeProfile *profile);

typedef struct {
    unsigned column;
    SondeColumnType type;
    bool descending, by_size;
} SondeRowOrder;

/* Sorts siblings, and sets their indexes. Stable; unknown cells go last. */
void sonde_rows_sort(SondeRow **rows, size_t n, const SondeRowOrder *order);
