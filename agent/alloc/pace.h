/* pace.h: chooses the distance between allocation samples. For the agent's thread.
 *
 * Unless the user sets it, it follows the rate of allocation, so that a quiet program still gives
 * enough samples to show a slow leak.
 *
 * Before JDK 25, the JVM loses count when an object goes outside its thread's allocation buffer,
 * and then takes up to a quarter too few or too many of each size. That fades when the distance is
 * well below such objects' size. So while they matter, the JVM is asked for more samples, and most
 * of those are dropped at once. */
#pragma once

#include "alloc/sampler.h"

/* `chosen` is the user's interval, or SONDE_UNKNOWN. */
void sonde_pace_begin(int64_t chosen);

/* Tells of a sample of an object of that size, which stands for so many bytes. */
void sonde_pace_count(int64_t size, int64_t bytes);

/* Returns whether the interval is to be set anew. */
bool sonde_pace_adapt(void);

SondeAllocInterval sonde_pace_interval(void);
