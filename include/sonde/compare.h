/* compare.h: one view of runs before and after a change, joined on its key columns. */
#pragma once

#include <sonde/view.h>

typedef struct SondeComparison SondeComparison;

/* Runs the view on every profile; each side has one or more. With the query's option "normalize",
 * every run is scaled to the mean total before. Unlike recordings are refused with the reason. */
SondeComparison *sonde_comparison_new(const SondeView *view, SondeProfile *const *before,
                                      size_t n_before, SondeProfile *const *after, size_t n_after,
                                      const SondeQuery *query, GCancellable *cancel,
                                      GError **error);
/* The same where each run has a range of its own. Both arrays have the runs before, then those
 * after. */
SondeComparison *sonde_comparison_of_ranges(const SondeView *view, SondeProfile *const *profiles,
                                            const SondeRange *ranges, size_t n_before,
                                            size_t n_runs, const SondeQuery *query,
                                            GCancellable *cancel, GError **error);
SondeComparison *sonde_comparison_ref(SondeComparison *comparison);
void sonde_comparison_unref(SondeComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeComparison, sonde_comparison_unref)

/* The key columns, and X_before, X_after and X_delta for each figure X, largest change first.
 * Figures are means. With repeated runs, X_low and X_high bound the 95% interval of the delta, and
 * `significant` tells whether that of the weight leaves out zero. The totals of the weight's
 * columns are those of the whole view. A tree joins lazily. */
SondeTable *sonde_comparison_table(SondeComparison *comparison);

/* Judges the view's total, or the rows that the query's "method" or "class" names, in the column
 * that "figure" names or else the main one. `*over` tells whether it grew by more than the limit
 * and beyond the noise. Returns a sentence that says so, to be freed. */
char *sonde_comparison_judge(SondeComparison *comparison, double limit_percent, bool *over,
                             GError **error);
