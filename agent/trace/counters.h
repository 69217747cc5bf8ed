/* counters.h: the calls of the mode `counting`.
 *
 * Each platform thread adds to a table of its own, with no lock; a virtual thread uses its
 * carrier's. When a thread ends, another takes over its table, counts and all, so the figures are
 * those of all threads together. Past the memory limit, threads share one table, slowly. */
#pragma once

#include <sonde/base.h>

/* These are for the agent's thread. */
int sonde_counters_open(size_t max_bytes);
void sonde_counters_close(void);

/* Frees the tables of threads that have ended. */
void sonde_counters_recycle(void);

/* Gives the recorder the calls since the last time. */
void sonde_counters_report(void);

/* For the probe, when its thread has no table. */
void sonde_counters_count(int64_t tid, uint32_t site);
