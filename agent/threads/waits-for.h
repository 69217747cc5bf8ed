/* waits-for.h: which thread waits for which, read with no safepoint while all of them run on.
 * Only for the agent's thread. */
#pragma once

#include <jvmti.h>

#include <sonde/index.h>

typedef struct {
    jthread object;
    int64_t id;
    uintptr_t java_thread; /* its own or its carrier's; 0 for an unmounted virtual thread */
    bool is_virtual;

    /* What it was doing when it was last read. */
    jint state;        /* JVMTI_THREAD_STATE_* */
    uintptr_t monitor; /* that it is blocked on; or 0 */
    bool is_on_lock;   /* parked on one of java.util.concurrent */
    int owner;         /* a place in the list; -1 if there is none or it is not known */
} SondeWaiter;

typedef struct {
    SONDE_ARRAY(SondeWaiter) threads;
    size_t n_virtual;
    bool has_virtual; /* they were asked for, there are some, and the heap had room to list them */
    bool lacks_virtual; /* there were more of them than was asked for */
    SondeIndex by_id, by_monitor, by_held_object;
    bool has_held_objects; /* of unmounted threads */
    struct SondeSuspects *suspects;
} SondeWaitsFor;

/* Call from `start`. False on a JVM whose threads cannot be read. */
bool sonde_waits_for_init(JNIEnv *jni);

/* Lists the platform threads and some virtual ones, which take their carriers' places. It opens a
 * local frame, which `close` ends. On failure there is nothing to close. */
bool sonde_waits_for_open(JNIEnv *jni, size_t max_virtual, SondeWaitsFor *graph);
void sonde_waits_for_close(JNIEnv *jni, SondeWaitsFor *graph);

/* Reads one thread again. */
void sonde_waits_for_read(JNIEnv *jni, SondeWaitsFor *graph, int place);

/* Strings of the recorder: the thread's name, and the class of its lock or 0. */
uint32_t sonde_waiter_name(JNIEnv *jni, const SondeWaiter *waiter);
uint32_t sonde_waiter_lock_class(JNIEnv *jni, const SondeWaiter *waiter);
