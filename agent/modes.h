/* modes.h: starts, stops and drives the collectors. Only for the agent's thread. */
#pragma once

#include "collector.h"

void sonde_modes_load(const SondeOptions *options);

/* Starts the collectors that are always on, and the modes among the options. A mode that runs with
 * other options starts again. One that fails leaves the rest running. */
int sonde_modes_start(JNIEnv *jni, const SondeOptions *options, SondeError *error);

/* Stops the modes among the options, or all modes if there are none. */
void sonde_modes_stop(JNIEnv *jni, const SondeOptions *options);

/* Stops every collector, and flushes for the last time. */
void sonde_modes_end(JNIEnv *jni, bool exiting);

int sonde_modes_set_paused(JNIEnv *jni, bool value, SondeError *error);
void sonde_modes_reset(JNIEnv *jni);

/* Whether the user has this mode on, paused or not. */
bool sonde_modes_is_on(const char *name);

void sonde_modes_drain(JNIEnv *jni);

/* Brings the history up to this moment. */
void sonde_modes_flush(JNIEnv *jni);
/* The same, with all that a snapshot needs. */
void sonde_modes_sum_up(JNIEnv *jni);
