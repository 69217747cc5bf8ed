/* dump.h: has the JVM write its heap to a private file, which has no name by the time we read it.
 */
#pragma once

#include "command.h"

typedef struct {
    int fd;
    uint64_t bytes;
    int64_t pause_ns; /* at most; the JVM does part of the work after the pause */
} SondeDump;

/* Returns 0 and a descriptor to close, or a negative errno and a message. */
int sonde_dump_take(JNIEnv *jni, SondeCall *call, SondeDump *dump, SondeError *error);
