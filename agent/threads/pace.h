/* pace.h: a task that the agent's thread repeats at the sampling interval, or more slowly where
 * that would take too much of a CPU. */
#pragma once

#include <uv.h>

#include "agent.h"

/* Make it static, and set only the first two. */
typedef struct {
    void (*run)(JNIEnv *jni);
    int64_t default_interval_ns;
    int64_t interval_ns;
    uv_timer_t timer;
    double cost_ns;
    int64_t due_ns;
} SondePace;

void sonde_pace_start(SondePace *pace, const SondeOptions *options);
void sonde_pace_stop(SondePace *pace);
