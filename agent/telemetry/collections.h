/* collections.h: turns pauses into the events `gc_pause` and `gc_cycle`. For the agent's thread. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

void sonde_collections_drain(JNIEnv *jni);

/* What has been drained so far. */
typedef struct {
    int64_t pauses;
    int64_t count;       /* collections that freed memory: pauses, or whole concurrent cycles */
    int64_t began_ns;    /* when the last of them began; objects older than that have survived it */
    int64_t after_bytes; /* the heap's use after it, or SONDE_UNKNOWN */
    int64_t reclaimed_bytes; /* SONDE_UNKNOWN where memory is also freed between pauses */
} SondeCollections;

const SondeCollections *sonde_collections(void);
