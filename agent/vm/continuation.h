/* continuation.h: the frames of a virtual thread that are in the heap.
 *
 * When a virtual thread resumes, HotSpot copies only its top frames back to the carrier's stack,
 * and puts a barrier below them. The rest stay in a chain of stack chunks. */
#pragma once

#include <jni.h>

#include "vm/walk.h"

/* Finds the fields of continuations, on a JVM that has them. Runs none of their code. */
void sonde_continuation_init(JNIEnv *jni);

/* From the barrier at the cursor: adds the frames in the heap, and moves the cursor to the
 * carrier's frames. `entry_offset` is that of the innermost entry in JavaThread. Signal-safe. */
SondeWalkEnd sonde_walk_continuation(SondeWalk *walk, int entry_offset, SondeCursor *at);

/* The carrier's frame that runs the virtual thread at `sp`; zero if there is none. Signal-safe. */
SondeCursor sonde_continuation_carrier(const SondeWalk *walk, uintptr_t sp);

/* The objects that an unmounted continuation has locked, from JDK 24 on. Returns their number. For
 * the agent's thread. */
int sonde_continuation_locks(uintptr_t continuation, uintptr_t *objects, int max);
