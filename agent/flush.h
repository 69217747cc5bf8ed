/* flush.h: the side of the recorder that the agent's core uses. */
#pragma once

#include <sonde/encoder.h>

#include "recorder.h"

int sonde_recorder_init(void);

/* Moves what was recorded into the history. Ids of stacks and threads may end here. */
void sonde_recorder_flush(void);

/* The same without the gauges, and only if enough detail is waiting. */
void sonde_recorder_relieve(void);

/* The one observer hears of each gauge as it is recorded. nullptr removes it. */
typedef void (*SondeGaugeObserver)(const char *name, int64_t value);
void sonde_recorder_observe_gauges(SondeGaugeObserver observer);

/* While paused, samples and detail are dropped. */
void sonde_recorder_set_paused(bool value);

/* Discards the statistics, here and for every reader. Flush first. */
void sonde_recorder_reset(void);

/* Makes later flushes decode without the earlier ones. Flush first. */
void sonde_recorder_end_chunk(void);

/* A flush that makes a reader start afresh, with the current properties. It covers the time so far,
 * or none. */
SondeBlock *sonde_recorder_preamble(bool covers_past);

/* Nanoseconds since the recording began. */
int64_t sonde_recorder_elapsed_ns(void);
