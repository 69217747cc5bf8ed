/* cycles.h: concurrent cycles, of which JVMTI shows only the pauses. For the agent's thread. */
#pragma once

#include <jni.h>

#include "telemetry/pauses.h"

/* Figures may be SONDE_UNKNOWN. */
typedef struct {
    int64_t begin_ns, duration_ns;
    const char *collector;
    uint32_t cause; /* a string of the recorder's dictionary */
    int64_t before_bytes, after_bytes, promoted_bytes;
    bool is_whole; /* it found every object that had died before it began */
} SondeCycle;

typedef void (*SondeCycleSink)(const SondeCycle *cycle);

/* Tells of a pause under G1, and returns the cause of the cycle that it belongs to. */
uint32_t sonde_g1_cycle_step(const SondePause *pause, SondePauseKind kind, uint32_t cause,
                             SondeCycleSink sink);

/* The same under ZGC and Shenandoah, whose cycles end after their last pause: poll for that. */
uint32_t sonde_cycles_step(const SondePause *pause, bool is_minor, uint32_t cause);
void sonde_cycles_poll(JNIEnv *jni, SondeCycleSink sink);

/* "ZGC Minor", "Shenandoah". */
const char *sonde_cycles_name(bool is_minor);
bool sonde_cycles_have_generations(void);
