/* settings.h: puts into effect the options that a client may give. Only for the agent's thread. */
#pragma once

#include "command.h"

#include <sonde/options.h>

/* Reads a call's arguments, and refuses those that name a path or a port. */
int sonde_settings_read(const SondeCall *call, SondeOptions *options, SondeError *error);

/* What fails leaves the rest working. Returns the first error. */
int sonde_settings_apply(JNIEnv *jni, const SondeOptions *options, SondeError *error);

/* Stops the modes among the options, or all if there are none, even those that wait for their
 * `delay`. */
void sonde_settings_stop(JNIEnv *jni, const SondeOptions *options);
