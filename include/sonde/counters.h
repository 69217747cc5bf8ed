/* counters.h: the format of HotSpot's performance counters, as in /tmp/hsperfdata_USER/PID. */
#pragma once

#include <sonde/base.h>

typedef enum {
    SONDE_COUNTER_TEXT = 'B',
    SONDE_COUNTER_NUMBER = 'J',
} SondeCounterType;

/* Returns the place of the value, and the room that it has there, or nullptr. Trusts nothing. */
const char *sonde_counters_find(const char *data, size_t size, const char *name,
                                SondeCounterType type, size_t *value_size);
