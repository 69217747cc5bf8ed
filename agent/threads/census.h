/* census.h: the virtual threads that are alive. JVMTI lists none, so this asks the JDK's thread
 * containers, as its own thread dump does. That runs Java code, and takes as long as there are
 * threads. With -Djdk.trackAllThreads=false it finds only those of executors and scopes. */
#pragma once

#include <jvmti.h>

#include <sonde/base.h>

/* Whether the application has made a virtual thread yet. Cheap. Call it on the agent's thread, and
 * the rest, on any, only after it has said yes. */
bool sonde_census_applies(JNIEnv *jni);

/* Listing takes heap, and must wait until this says yes. */
bool sonde_census_has_room(JNIEnv *jni);

/* The platform thread on which a virtual one is mounted; nullptr if none, or if it is too early. */
jthread sonde_census_carrier(JNIEnv *jni, jthread thread);

/* Gives `visit` a local reference to each, which it must delete. Looks at no more than `max`
 * threads, and returns whether that was all. */
bool sonde_census_visit(JNIEnv *jni, size_t max, void (*visit)(JNIEnv *, jthread, void *),
                        void *data);

typedef struct {
    jvmtiFrameInfo *frames;
    jint n_frames, state;
    int64_t threads;
} SondeCrowd;

typedef SONDE_ARRAY(SondeCrowd) SondeCrowds;

/* Sorts the unmounted virtual threads by stack and state. Of more than `max_examined`, it examines
 * that many, spread evenly, and scales the counts. It gives up once `is_cancelled` says so. False
 * if there was no room for it. */
bool sonde_census_crowds(JNIEnv *jni, size_t max_examined, bool (*is_cancelled)(void *), void *data,
                         SondeCrowds *crowds);
void sonde_crowds_clear(SondeCrowds *crowds);
