/* triggers.h: snapshots that the agent saves when something happens. */
#pragma once

#include <jni.h>

#include <sonde/options.h>

/* Checks that `dir` can be written to. It needs no JVM. */
int sonde_triggers_check(const SondeOptions *options, SondeError *error);

/* These are for the agent's thread. A trigger replaces an earlier one of the same event. */
int sonde_triggers_configure(JNIEnv *jni, const SondeOptions *options, SondeError *error);
void sonde_triggers_clear(void);
/* "exit,heap:90%", or an empty text. */
void sonde_triggers_describe(char *text, size_t size);

/* On the thread that ends the JVM: waits for the exit snapshot, and any that is being saved. */
void sonde_triggers_exit(void);
