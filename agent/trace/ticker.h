/* ticker.h: times the calls that are too hot for the clock.
 *
 * Their probes only say which node is current. A thread looks at that a thousand times or more a
 * second, and moves the time since its last look from the context's anchor to that node. So the
 * total is always the clock's, and the error in its parts averages out. */
#pragma once

#include "trace/arena.h"

/* Time in a folded node, with the place in the tree where it belongs. */
typedef struct {
    SondeRef context, fold_point, node;
    int64_t ns;
} SondeFoldedTime;

typedef SONDE_ARRAY(SondeFoldedTime) SondeFoldedTimes;

/* All are for the agent's thread. */
int sonde_ticker_start(void);
void sonde_ticker_stop(void);

/* Looks now, out of turn. Returns the time up to which the accounts are then right. */
int64_t sonde_ticker_look(void);

/* The caller frees the items. */
SondeFoldedTimes sonde_ticker_take_folded(void);

/* Keeps the ticker out of the trees, while some are freed. */
void sonde_ticker_hold(void);
void sonde_ticker_release(void);
