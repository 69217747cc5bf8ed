/* shelf.h: the folder of triggered snapshots, whose files are APP-EVENT-DATE-TIME-PID.EXTENSION. */
#pragma once

#include <jni.h>
#include <limits.h>

#include <sonde/path.h>
#include <sonde/trigger.h>

typedef struct {
    char folder[PATH_MAX];
    char application[SONDE_SHORT_NAME_BYTES];
    size_t keep; /* files of each application and event, over all runs */
    bool redacts;
} SondeShelf;

/* `folder` is nullptr for the default one. */
int sonde_shelf_set_folder(SondeShelf *shelf, const char *folder, SondeError *error);

/* Saves a snapshot, removes the oldest ones, and logs the outcome. Not on the agent's thread. */
void sonde_shelf_save(JNIEnv *jni, const SondeShelf *shelf, const SondeTrigger *trigger,
                      const char *reason);
