/* owners.h: who holds a lock at this moment, found with no safepoint.
 *
 * Any Java thread may call these, between sonde_looks_start() and sonde_looks_stop(). They give a
 * key of 0 for a lock that is free, or whose owner cannot be named. */
#pragma once

#include "threads/monitor.h"
#include "threads/who.h"

typedef struct {
    SondeWho who;
    uint64_t carrier; /* the key of the platform thread that runs it, which may be itself; or 0 */
} SondeOwner;

void sonde_owner_of_monitor(JNIEnv *jni, const SondeMonitor *monitor, SondeOwner *owner);
void sonde_owner_of_lock(JNIEnv *jni, jobject blocker, SondeOwner *owner);

/* From JDK 24, a virtual thread keeps its monitors while it is unmounted, and they name it only by
 * its id. So the last ones to unmount are remembered. */
void sonde_owners_remember(JNIEnv *jni, jthread virtual_thread);
/* Those that nobody has waited for yet do not name it at all. Call this as it unmounts. */
void sonde_owners_remember_held(JNIEnv *jni, jthread self);
void sonde_owner_of_object(JNIEnv *jni, jobject object, SondeOwner *owner);
/* A local reference, or nullptr. */
jthread sonde_owners_recall(JNIEnv *jni, uint64_t key);
void sonde_owners_forget(JNIEnv *jni);
