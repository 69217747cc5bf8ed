/* contention.h: the waits in progress, and the sharing out of their time among the locks' owners.
 *
 * A wait is cut into pieces wherever its lock is seen to change hands, or its owner to be in other
 * code. So one that lasts is recorded as it goes, and one in a queue is charged to each thread that
 * went before. Tell it of things in the order of their times. Only for the agent's thread. */
#pragma once

#include "threads/kept.h"
#include "threads/owners.h"

/* What a thread tells as it begins to wait. */
typedef struct {
    SondeWho waiter;
    SondeKept *stack;
    uint64_t lock; /* 0 for a wait that only pins its carrier */
    jweak blocker;
    uint32_t class;
    uint32_t pin_cause; /* a string, or 0 */
    bool counts;        /* false if it only resumes a wait */
    bool is_doubtful;   /* its end may never be told */
} SondeWaitStart;

/* Takes over the stack's reference and the blocker. */
void sonde_contention_begin(JNIEnv *jni, int64_t time_ns, const SondeWaitStart *start,
                            const SondeWho *owner);
/* False if that thread is not known to be waiting. */
bool sonde_contention_end(JNIEnv *jni, int64_t time_ns, uint64_t waiter, bool has_lock);

/* A thread was seen here. It matters if it is the owner of a lock that others wait for. */
void sonde_contention_see(JNIEnv *jni, int64_t time_ns, uint64_t thread, SondeKept *stack);

/* Gives each lock that is waited for. `read` updates its owner, and may give a reference to the
 * owner's stack. It returns false to leave things as they are. */
typedef bool (*SondeOwnerReader)(JNIEnv *jni, uint64_t lock, jweak blocker, SondeWho *owner,
                                 SondeKept **stack);
void sonde_contention_poll(JNIEnv *jni, int64_t time_ns, SondeOwnerReader read);

/* After records were lost. */
void sonde_contention_doubt_all(void);
/* Ends the doubtful waits of which `goes_on` denies it. */
void sonde_contention_verify(JNIEnv *jni, int64_t time_ns,
                             bool (*goes_on)(JNIEnv *jni, uint64_t waiter, uint64_t lock));

/* Records all waiting up to this time. */
void sonde_contention_settle(JNIEnv *jni, int64_t time_ns);
/* The same, and forgets everything. */
void sonde_contention_clear(JNIEnv *jni, int64_t time_ns);
