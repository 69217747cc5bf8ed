/* glimpse.h: one stack of a running thread, on request. Only for the agent's thread.
 *
 * The signal comes from a timer on the thread's own CPU clock, at the kernel's next tick that finds
 * it running. Unlike one that is sent, it cannot arrive just as the thread starts to wait. */
#pragma once

#include "threads/kept.h"
#include "threads/who.h"
#include "vm/queue.h"

typedef enum {
    SONDE_GLIMPSE_WALL,
    SONDE_GLIMPSE_LOCKS,
    SONDE_N_GLIMPSE_USERS
} SondeGlimpseUser;

typedef struct {
    int64_t time_ns;
    uint64_t thread;  /* its key */
    SondeWho who;     /* the same, or the virtual thread that it carried */
    SondeKept *stack; /* a reference */
} SondeGlimpse;

/* Where a lock keeps its owner: at an offset in its object, or else at an address. */
typedef struct {
    jweak object;
    uintptr_t offset;
} SondeOwnerField;

/* Between sonde_looks_start() and sonde_looks_stop(). Without a free signal or a timer, no glimpse
 * comes. */
void sonde_glimpse_request(SondeGlimpseUser user, const SondeVmThread *thread);
/* For SONDE_GLIMPSE_LOCKS. None comes if the lock is free by then. */
void sonde_glimpse_request_while_held(const SondeVmThread *thread, SondeOwnerField field);
void sonde_glimpses_take(JNIEnv *jni, SondeGlimpseUser user,
                         void (*take)(JNIEnv *jni, SondeGlimpse *glimpse));
/* Withdraws the user's requests. */
void sonde_glimpses_cancel(SondeGlimpseUser user);
