/* save.h: snapshots that the agent writes by itself. */
#pragma once

#include "command.h"

typedef struct {
    const char *kind;    /* "performance", "memory" or "hprof" */
    const char *name;    /* may be nullptr */
    const char *pattern; /* as for sonde_snapshot_create() */
    bool redacts;        /* a heap's values */
} SondeSave;

/* Waits until the file is whole, and leaves none on failure. For any Java thread but the agent's.
 * `path` gets the file's name, and has room for PATH_MAX bytes. */
int sonde_save(JNIEnv *jni, const SondeSave *save, char *path, SondeError *error);
