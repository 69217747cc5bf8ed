/* counters.h: this JVM's performance counters, the figures behind jstat. Any thread.
 *
 * They are there with -XX:+PerfDisableSharedMem too, but not with -XX:-UsePerfData. A search takes
 * some microseconds, so keep the pointer; it lasts until the JVM has ended. */
#pragma once

#include <sonde/base.h>

typedef const volatile int64_t *SondeCounter;

/* Both return nullptr if there is no such counter. */
SondeCounter sonde_vm_counter(const char *format, ...) SONDE_PRINTF(1, 2);
const char *sonde_vm_counter_text(const char *name);

/* How many full collections have begun, with -XX:-UsePerfData too. nullptr on another JVM. */
const volatile uint32_t *sonde_vm_full_collections(void);

/* SONDE_UNKNOWN for nullptr. Times are in nanoseconds on Linux. */
static inline int64_t sonde_counter_read(SondeCounter counter)
{
    return counter ? *counter : SONDE_UNKNOWN;
}
