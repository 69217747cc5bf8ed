/* rearm.h: mends faults of the JVM's allocation sampler.
 *
 * All threads draw the distance to their next sample from one generator, which each new thread
 * seeds again with its own address. Addresses recur, so where threads come and go, the same few
 * distances do too.
 *
 * The JVM takes a sample by moving the end of the thread's allocation buffer up to the sample's
 * place. When an object goes outside the buffer, JDK 11 puts the end back and leaves it there, so
 * nothing in the rest of that buffer is sampled. And it shortens each distance by the size of the
 * last sample, which favours whatever follows. */
#pragma once

#include <stdint.h>

/* For the agent's thread. */
void sonde_rearm_init(void);

/* Both draw and set the distance to the calling thread's next sample, once they know where it is.
 * The first is for a thread that has just started, and the second for a sample's callback. */
void sonde_rearm_new_thread(uintptr_t java_thread, int32_t interval);
void sonde_rearm(uintptr_t java_thread, int32_t interval);
