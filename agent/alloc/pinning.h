/* pinning.h: where a weak reference delays its object's death, and how little of that is allowed.
 *
 * Generational ZGC's young collections take every weak reference for a strong one, and G1's do so
 * for humongous objects. Such an object stays until the whole heap is collected. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* For the agent's thread: when recording starts, and after each collection of the whole heap. */
void sonde_pinning_begin(JNIEnv *jni);
void sonde_pinning_forget(void);

/* Any thread. */
bool sonde_is_pinned(int64_t size);

/* The chance with which to follow a sampled object. Among large pinned ones it falls as they come,
 * so that they fill a few percent of the heap at most. Any thread. */
double sonde_follow_share(int64_t size);
