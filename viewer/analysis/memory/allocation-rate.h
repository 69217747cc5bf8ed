/* allocation-rate.h: how fast the heap is filled, from the agent's readings of each second. */
#pragma once

#include <glib.h>

#include <sonde/profile.h>

/* The stretches between readings, for sonde_allocation_rate(). Hold the profile's read lock. */
GArray *sonde_allocation_stretches(SondeProfile *profile);

/* Bytes a second; SONDE_UNKNOWN if the readings miss part of the range, or are too coarse. */
int64_t sonde_allocation_rate(const GArray *stretches, SondeRange range);
