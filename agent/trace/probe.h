/* probe.h: Probe.java inside the JVM, and what its calls cost there. For the agent's thread. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

#define SONDE_PROBE_CLASS "java/lang/SondeProbe"

/* Defines the class, once. The arena must be open. */
int sonde_probe_define(JNIEnv *jni, SondeError *error);

/* Must succeed before any class gets probes. The JVM finds the native methods only once
 * Agent_OnAttach has returned. */
bool sonde_probe_link(JNIEnv *jni);

/* 0 until measured. */
typedef struct {
    double call_ns, line_ns; /* in hot code */
    double clocked_call_ns;
} SondeProbeCosts;

/* Times the probes, while trees are open. The first call has the JIT compile them, and takes some
 * milliseconds; later ones are brief, and improve on it as that code arrives. */
const SondeProbeCosts *sonde_probe_calibrate(JNIEnv *jni);
