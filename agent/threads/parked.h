/* parked.h: the wall time of virtual threads that are not mounted, summed up by stack.
 *
 * A thread of its own takes a census now and then, so that parking costs the application nothing.
 * Only for the agent's thread. */
#pragma once

#include <jni.h>
#include <stdint.h>

void sonde_parked_start(JNIEnv *jni, int64_t interval_ns);
/* Begins the censuses once there are virtual threads. Cheap. */
void sonde_parked_notice(JNIEnv *jni);
/* Records the time up to now. */
void sonde_parked_settle(void);
void sonde_parked_stop(void);
