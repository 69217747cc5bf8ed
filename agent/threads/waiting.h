/* waiting.h: threads tell the agent as they begin and end a wait for a lock.
 *
 * A thread takes its stack and finds the owner before it waits, when it has nothing better to do.
 * Once it has the lock, and holds up others, it only notes the time. It keeps nothing between the
 * two, so a virtual thread may end its wait on any carrier. */
#pragma once

#include "threads/owners.h"
#include "vm/queue.h"

typedef enum {
    SONDE_WAIT_ENDS, /* the record stops after `waiter.key` */
    SONDE_WAIT_ENDS_WITH_LOCK,
    SONDE_WAIT_FOR_MONITOR,
    SONDE_WAIT_FOR_LOCK,
    SONDE_WAIT_FOR_OTHER, /* told only by a virtual thread that is pinned */
} SondeWaitKind;

/* Why a virtual thread keeps its carrier while it waits. */
typedef enum {
    SONDE_PIN_NONE,
    SONDE_PIN_MONITOR,
    SONDE_PIN_NATIVE_FRAME
} SondePin;

typedef struct {
    int64_t time_ns;
    SondeWaitKind kind;
    SondePin pin;
    SondeWho waiter;

    SondeOwner owner;
    uint64_t lock; /* a monitor's address, or an odd number for a java.util.concurrent lock */
    jweak blocker; /* of the latter; the reader deletes it */
    char signature[200];
    uint64_t words[];
} SondeWaitRecord;

extern SondeQueue sonde_waits;

/* Between sonde_looks_start() and sonde_looks_stop(), on the agent's thread. */
int sonde_waiting_start(JNIEnv *jni, SondeError *error);
void sonde_waiting_stop(void);

/* The `lock` of a record. Any Java thread. */
uint64_t sonde_lock_number(jobject blocker);
