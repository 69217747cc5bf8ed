/* clock.h: the CPU clocks, in nanoseconds. Signal-safe. */
#pragma once

#include <time.h>

#include <sonde/base.h>

/* SONDE_UNKNOWN if there is no such clock, as for a thread that is gone. */
static inline int64_t sonde_clock_ns(clockid_t clock)
{
    struct timespec time;

    return clock_gettime(clock, &time) ? SONDE_UNKNOWN : time.tv_sec * SONDE_SECOND + time.tv_nsec;
}

/* The CPU time of the calling thread. */
static inline int64_t sonde_own_cpu_ns(void)
{
    return sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}
