/* proof.h: what it proves that a watched object has not died. For the agent's thread.
 *
 * A young collection does not look at old objects, so one that has been promoted seems alive until
 * the whole heap is collected. A cache that replaces its entries thus looks like a leak.
 *
 * G1's marking and the major cycles that ZGC starts by itself begin with a young collection, which
 * keeps whatever a dead old object refers to. So a list that was dropped after its promotion lasts
 * through one such check, with all its elements, and is gone after the next. */
#pragma once

#include <sonde/base.h>

/* An object that is still there has, if it was born before each time, ... 0 stands for never. */
typedef struct {
    int64_t survivor_before_ns;   /* survived a collection */
    int64_t long_lived_before_ns; /* survived two, or the check */
    int64_t checked_ns;           /* survived a check: a collection of the whole heap */
    int64_t reachable_ns;         /* been reachable at that time */
} SondeProof;

/* Call before the watches are looked at: it holds for all that they say from then on. */
SondeProof sonde_proof_now(SondeProof last);
