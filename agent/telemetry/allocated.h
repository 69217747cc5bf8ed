/* allocated.h: how much the application allocates, as the event `allocated`: the bytes between one
 * reading and the next. For the agent's thread. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* Takes the first reading. Call it once pauses are being heard of. */
void sonde_allocated_start(JNIEnv *jni);

/* Returns a total that starts anywhere, or SONDE_UNKNOWN. Drains the pauses. */
int64_t sonde_allocated_record(JNIEnv *jni);
