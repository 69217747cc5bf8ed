/* sampler.h: JVMTI's sampled allocations, from the allocating threads to the agent's. */
#pragma once

#include <jni.h>

#include "alloc/classes.h"
#include "alloc/watch.h"
#include "threads/who.h"

/* The JVM's own interval. */
#define SONDE_JVM_ALLOC_INTERVAL (512 * 1024)

typedef struct {
    int64_t time_ns, size;
    double objects;      /* how many it stands for */
    double follow_share; /* the chance that it had to be followed */
    SondeWatch watch;    /* empty unless it is to be followed; the reader's to free */
    SondeAllocatedClass *class;
    SondeWho who;
    uint64_t words[];
} SondeAllocation;

typedef void (*SondeAllocationReader)(JNIEnv *jni, const SondeAllocation *allocation,
                                      size_t n_words);

/* Mean distances between samples, in bytes; 0 takes every allocation. The JVM may be asked for more
 * samples than are recorded: see pace.h. */
typedef struct {
    int32_t asked, recorded;
} SondeAllocInterval;

/* All of these are for the agent's thread. */
int sonde_alloc_sampler_start(JNIEnv *jni, SondeAllocInterval first, SondeError *error);
void sonde_alloc_sampler_stop(JNIEnv *jni);
void sonde_alloc_sampler_set_interval(SondeAllocInterval next);

void sonde_alloc_sampler_drain(JNIEnv *jni, SondeAllocationReader reader);

/* What the samples that found no room stood for, since the last call. */
typedef struct {
    int64_t samples, bytes, objects;
} SondeAllocationLoss;

SondeAllocationLoss sonde_alloc_sampler_take_loss(void);
