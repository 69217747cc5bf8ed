/* rearm.h: mends two faults of JDK 11's allocation sampler.
 *
 * The JVM takes a sample by moving the end of the thread's allocation buffer up to the sample's
 * place. When an object goes outside the buffer, JDK 11 puts the end back and leaves it there, so
 * nothing in the rest of that buffer is sampled. And it shortens each distance by the size of the
 * last sample, which favours whatever follows. */
#pragma once

#include <stdint.h>

/* For the agent's thread. */
void sonde_rearm_init(void);

/* On such a JVM, draws and sets the distance to the next sample. Only from a sample's callback, for
 * the calling thread's JavaThread. */
void sonde_rearm(uintptr_t java_thread, int32_t interval);
