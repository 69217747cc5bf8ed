/* watch.h: a thread that ends the child before it can harm the application. */
#pragma once

#include <pthread.h>

#include "child.h"

typedef enum {
    SONDE_WATCH_CALM,
    SONDE_WATCH_STUCK,
    SONDE_WATCH_NO_ROOM,
} SondeWatchVerdict;

typedef struct {
    pid_t child;
    const SondeChildStatus *status;
    pthread_t thread;
    atomic_bool is_over;
    SondeWatchVerdict verdict; /* why it killed the child; read it after the end */
} SondeWatch;

/* Returns 0, or -ENOMEM and a message unless the application could copy `bytes` of its pages and
 * leave the reserve at which a watch kills the child. */
int sonde_watch_check_room(int64_t bytes, SondeError *error);

/* The caller fills in `child` and `status`, and reaps the child only after the end.
 * Returns 0 or a negative errno. */
int sonde_watch_begin(SondeWatch *watch);
void sonde_watch_end(SondeWatch *watch);
