/* compilations.h: what the JIT has done with each method, as read from the code cache.
 *
 * Replaced code stays in the cache until a later sweep, so a look each second sees nearly all of
 * it, and the JVM needs to send no events. Only for the agent's thread, where the walker works. */
#pragma once

#include <sonde/base.h>

/* Looks through the cache. Returns whether anything has changed since the last look. */
bool sonde_compilations_scan(void);

/* Records the states "jit_method" and "jit_inlining", as of the last look. */
void sonde_compilations_publish(void);
