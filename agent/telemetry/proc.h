/* proc.h: what Linux tells of this process and its machine. Failures give SONDE_UNKNOWN. */
#pragma once

#include <sonde/base.h>

int64_t sonde_resident_bytes(void);

/* The time of all the machine's CPUs, in clock ticks. */
typedef struct {
    int64_t busy, total;
} SondeSystemTime;

SondeSystemTime sonde_system_time(void);
