/* collections.h: turns pauses into the events `gc_pause` and `gc_cycle`. For the agent's thread. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

void sonde_collections_drain(JNIEnv *jni);

/* What has been drained so far. */
typedef struct {
    int64_t pauses;
    int64_t count;           /* collections that freed memory: pauses, or whole concurrent cycles */
    int64_t whole_began_ns;  /* of the last one that looked at the whole heap, or 0 */
    int64_t exact_began_ns;  /* likewise, but not G1's marking, which takes the young for alive */
    int64_t after_bytes;     /* the heap's use after it, or SONDE_UNKNOWN */
    int64_t reclaimed_bytes; /* SONDE_UNKNOWN where memory is also freed between pauses */
} SondeCollections;

const SondeCollections *sonde_collections(void);

/* When the last collection began (0), or the one before it (1); 0 if there was none. */
int64_t sonde_collection_began_ns(int back);

/* How many of the last few hundred collections began after that time. */
uint32_t sonde_collections_since(int64_t time_ns);
