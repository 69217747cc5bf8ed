/* counters.h: a copy of the performance counters that HotSpot shares in /tmp/hsperfdata_USER.
 * The file belongs to another process, so nothing in it is trusted. */
#pragma once

#include "process.h"

/* `maps` is the text of /proc/PID/maps. Returns nullptr if the JVM shares no counters. */
GBytes *sonde_counters_load(const SondeProcess *process, const char *maps);

/* Both accept nullptr counters. */
char *sonde_counters_text(GBytes *counters, const char *name); /* or nullptr */
bool sonde_counters_number(GBytes *counters, const char *name, int64_t *value);
