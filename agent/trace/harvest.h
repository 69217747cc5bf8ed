/* harvest.h: turns what the trees have gained into samples. For the agent's thread. */
#pragma once

#include "trace/probe.h"

/* Reports all trees, with the time so far of the calls that are still open. */
void sonde_harvest_all(JNIEnv *jni, const SondeProbeCosts *costs);

/* Reports and frees the trees of threads that have ended. */
void sonde_harvest_ended(JNIEnv *jni, const SondeProbeCosts *costs);

/* The recorder has lost what it was told: it must hear of unvisited lines again. */
void sonde_harvest_start_over(void);

/* Since the last start over. */
int64_t sonde_harvest_folded_calls(void);
