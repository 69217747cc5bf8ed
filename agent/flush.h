/* flush.h: the side of the recorder that the agent's core uses. */
#pragma once

#include <sonde/encoder.h>

#include "recorder.h"

int sonde_recorder_init(void);

/* Moves what was recorded into the history. Ids of stacks and threads may end here. */
void sonde_recorder_flush(void);

/* The same without the gauges, and only if enough detail is waiting. */
void sonde_recorder_relieve(void);

/* While paused, samples and detail are dropped. */
void sonde_recorder_set_paused(bool value);

/* Discards the statistics, here and for every reader. Flush first. */
void sonde_recorder_reset(void);

/* A flush that makes a reader start afresh, with the current properties. */
SondeBlock *sonde_recorder_preamble(void);

/* Nanoseconds since the recording began. */
int64_t sonde_recorder_elapsed_ns(void);
