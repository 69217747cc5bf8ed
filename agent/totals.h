/* totals.h: evicted samples, summed by measure, thread, stack and label, in bounded memory. */
#pragma once

#include <sonde/encoder.h>

typedef struct SondeTotals SondeTotals;

SondeTotals *sonde_totals_new(void);
void sonde_totals_free(SondeTotals *totals); /* accepts nullptr */

/* Takes the flushes of a chunk in order, each with the time at which it was made. */
void sonde_totals_fold(SondeTotals *totals, const SondeBlock *flush, int64_t time_ns);

/* Tells readers that what they were told about the totals no longer holds. */
void sonde_totals_retract(SondeEncoder *encoder);

/* One flush that stands alone, or nullptr without memory. */
SondeBlock *sonde_totals_encode(SondeTotals *totals);
