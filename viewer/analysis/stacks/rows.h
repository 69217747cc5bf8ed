/* rows.h: the table that every stack view fills. Its columns follow from the measure. */
#pragma once

#include <sonde/stacks.h>

typedef struct {
    SondeTable *table;
    const SondeStacks *stacks;
    /* Column numbers; -1 for what the table lacks. */
    int thread, line, file, total, own, count, own_count, average;
} SondeStackRows;

/* The table takes over `stacks`, and is sorted by weight once `sonde_rows_finish` is called. */
SondeStackRows sonde_rows_new(const char *view, SondeStacks *stacks, bool by_thread);
/* Of `node`, it reads `site`, `kind`, `weighed`, `own` and `total`. */
SondeRow *sonde_rows_add(const SondeStackRows *rows, SondeRow *parent, const SondeCallNode *node);
SondeRow *sonde_rows_add_thread(const SondeStackRows *rows, const SondeThreadShare *share);
SondeTable *sonde_rows_finish(const SondeStackRows *rows);

/* The column for a measure's weights: with the callees', or only the own. */
SondeColumn sonde_weight_column(SondeUnit unit, bool own);

/* One flag for each site: whether "method" and "signature" name it. To be freed. */
bool *sonde_stacks_chosen_sites(const SondeStacks *stacks, SondeProfile *profile,
                                const SondeQuery *query);
/* The same. Where they name none or several methods, the table gets a note. */
bool *sonde_rows_chosen_sites(const SondeStackRows *rows, SondeProfile *profile,
                              const SondeQuery *query);
