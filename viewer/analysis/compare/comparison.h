/* comparison.h: the runs of a comparison, for the join and the verdict. */
#pragma once

#include <sonde/compare.h>

struct SondeComparison {
    const SondeView *view;
    SondeQuery *query;
    size_t n_before, n_runs;
    SondeTable **tables; /* those before, then those after; all have the same columns */
    double *scales;      /* by run: 1 unless normalized */
    bool normalized;
};

/* A cell as a figure, the numbers of a MIXED column too; NAN if it is none. */
double sonde_figure_of(const SondeColumn *column, const SondeRow *row, unsigned index);

/* Whether rows of this column may be summed, and a missing row counts as 0. */
bool sonde_is_additive(const SondeColumn *column);
/* Whether rows are matched by it. Object ids differ between runs, so their class stands in. */
bool sonde_is_join_key(const SondeTable *table, unsigned index);
bool sonde_view_takes(const SondeView *view, const char *option);
