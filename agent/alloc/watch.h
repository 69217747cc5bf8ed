/* watch.h: tells when an object has died, and does nothing to delay that.
 *
 * A weak reference does both, with two exceptions: generational ZGC's young collections take it for
 * a strong one, and G1's do so for humongous objects. Those objects are watched by their address,
 * of which the JVM knows nothing. */
#pragma once

#include <jni.h>

#include "alloc/places.h"

/* One of the two is set, or none if the object could not be watched. */
typedef struct {
    jweak weak;
    SondePlace *place;
} SondeWatch;

/* Any Java thread. `object` is a local reference. */
SondeWatch sonde_watch_new(JNIEnv *jni, jobject object, int64_t size);

/* The rest is for the agent's thread. */
void sonde_watches_begin(JNIEnv *jni);
void sonde_watches_end(JNIEnv *jni);

/* False once the collector has turned out not to be as expected. No watch is then to be trusted. */
bool sonde_watches_work(void);

bool sonde_watch_is_dead(JNIEnv *jni, SondeWatch watch);
void sonde_watch_free(JNIEnv *jni, SondeWatch watch);

/* Where an object with a place is now; 0 if it is dead or on the move. */
uintptr_t sonde_watch_address(SondeWatch watch);
