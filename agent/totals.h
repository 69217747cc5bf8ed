/* totals.h: evicted samples, summed by measure, thread, stack and label, in bounded memory. */
#pragma once

#include <sonde/block.h>

typedef struct SondeTotals SondeTotals;

SondeTotals *sonde_totals_new(void);
void sonde_totals_free(SondeTotals *totals); /* accepts NULL */

/* Takes the flushes of a chunk in order. Returns false once anything has had to be merged or left
 * out for lack of room. */
bool sonde_totals_fold(SondeTotals *totals, const SondeBlock *flush);

/* One flush that stands alone, or NULL without memory. */
SondeBlock *sonde_totals_encode(SondeTotals *totals);
