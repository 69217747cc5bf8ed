/* worker.h: threads for slow commands, which must start even when the Java heap is full. */
#pragma once

#include "agent.h"

/* Makes the first one's Thread object ahead of time. */
void sonde_worker_prepare(JNIEnv *jni);

/* Runs `task` on a worker, and then `finish` on the agent's thread. For the agent's thread. */
int sonde_worker_run(JNIEnv *jni, SondeTask task, SondeTask finish, void *data);
