/* unmounted.h: from JDK 24, a virtual thread takes its monitors, and the one that it wants, along
 * as it unmounts. These read them from the heap, so an answer may be stale. For the agent's thread.
 *
 * JDK 25's ThreadSnapshot tells the same, but crashes the JVM if the thread moves on meanwhile. */
#pragma once

#include <jvmti.h>

#include <sonde/base.h>

#include "threads/monitor.h"

/* The monitor that the thread waits to enter, or 0. */
uintptr_t sonde_unmounted_monitor(JNIEnv *jni, jthread thread);

/* Gives the objects on its lock stack, as vm/objects.h names them. Returns how many there are. */
int sonde_unmounted_locks(JNIEnv *jni, jthread thread, uintptr_t objects[SONDE_LOCK_STACK_SLOTS]);
