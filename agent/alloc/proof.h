/* proof.h: what it proves that a weak reference has not been cleared. For the agent's thread.
 *
 * A young collection does not look at old objects, so one that has been promoted seems alive until
 * the whole heap is collected. A cache that replaces its entries thus looks like a leak. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* An object that is still there has, if it was born before each time, ... 0 stands for never. */
typedef struct {
    int64_t survivor_before_ns;   /* survived a collection */
    int64_t long_lived_before_ns; /* survived two, or the check */
    int64_t checked_ns;           /* been found reachable by a collection of the whole heap */
} SondeProof;

SondeProof sonde_proof(void);

/* The same for an object of this size, which its weak reference may pin: see pinning.h. */
SondeProof sonde_proof_for(int64_t size);

/* Starts a collection of the whole heap, unless that would stop the application for long. G1, ZGC
 * and Shenandoah run a concurrent cycle. Returns whether it did. */
bool sonde_proof_request(JNIEnv *jni);
