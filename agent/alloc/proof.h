/* proof.h: what it proves that a watched object has not died. For the agent's thread.
 *
 * A young collection does not look at old objects, so one that has been promoted seems alive until
 * the whole heap is collected. A cache that replaces its entries thus looks like a leak. */
#pragma once

#include <sonde/base.h>

/* An object that is still there has, if it was born before each time, ... 0 stands for never. */
typedef struct {
    int64_t survivor_before_ns;   /* survived a collection */
    int64_t long_lived_before_ns; /* survived two, or the check */
    int64_t checked_ns;           /* been found reachable by a collection of the whole heap */
} SondeProof;

/* Call before the watches are looked at: it holds for all that they say from then on. */
SondeProof sonde_proof_now(void);
