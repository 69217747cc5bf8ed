/* followed.h: a bounded set of sampled objects, each followed until it dies.
 * For the agent's thread. The set is empty unless `alloc` is being recorded. */
#pragma once

#include <jni.h>

#include "alloc/proof.h"
#include "alloc/watch.h"
#include "threads/kept.h"

typedef struct {
    SondeWatch watch;
    SondeKept *stack; /* sonde_kept_frames() gives frames of the recorder's dictionary */
    int64_t born_ns, size;
    double objects; /* how many it stands for */
    uint32_t site;  /* see sites.h */
    uint32_t collections_survived;
    bool is_long_lived; /* it has survived two collections, or one of the whole heap */
    bool was_early;     /* it was born in the first half of the wait for its first collection */
} SondeFollowed;

static inline double sonde_followed_bytes(const SondeFollowed *object)
{
    return object->objects * object->size;
}

/* They last until the next drain. Some may have died since the last one. */
const SondeFollowed *sonde_followed(size_t *n);

/* What the last sweep has proved of them. */
SondeProof sonde_followed_proof(void);

/* The rest is for the collector. */

/* Takes over the watch, and the references to the stack and the site. */
void sonde_followed_add(JNIEnv *jni, const SondeFollowed *sample);

/* Forgets the dead and ages the rest, if there has been a collection. Returns whether there was. */
bool sonde_followed_sweep(JNIEnv *jni);

void sonde_followed_clear(JNIEnv *jni);
