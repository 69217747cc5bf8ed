/* classes.h: keeps the JVM's classes instrumented as the filters say. For the agent's thread. */
#pragma once

#include <jni.h>

#include "trace/filter.h"
#include "trace/instrument.h"

/* Takes the capability, once. Taken at launch, it spares the first change from throwing all
 * compiled code away. */
int sonde_classes_open(SondeError *error);

/* Puts a filter in force, or with nullptr none, and rewrites the loaded classes that this concerns.
 * The one that it replaces is no longer in use on return. `jni` is nullptr to leave loaded classes.
 */
void sonde_classes_set_filter(JNIEnv *jni, SondeProbeKind kind, SondeTraceFilter *filter);
