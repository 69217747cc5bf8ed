/* loop.h: the life of the agent's thread. agent.h has the part that collectors use. */
#pragma once

#include "agent.h"

/* Until the thread starts, the caller counts as the agent's thread. */
int sonde_loop_init(JNIEnv *jni, void (*on_wake)(JNIEnv *jni));
int sonde_loop_start(JNIEnv *jni);

/* Runs what is queued and then this task, and waits a bounded time for the thread to end.
 * False if it has not. */
bool sonde_loop_finish(SondeTask last);

bool sonde_loop_is_current(void);

/* Runs a task now, in a JNI local frame, and clears any exception that it leaves. */
void sonde_loop_call(JNIEnv *jni, SondeTask task, void *data);
