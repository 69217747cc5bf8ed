/* hooks.h: the class through which the JDK's own code reaches the agent; see hooks/Hooks.java. */
#pragma once

#include <jni.h>

#define SONDE_HOOKS_CLASS "java/lang/SondeHooks"

/* Defines it at the first call. nullptr if the JVM refuses. Only for the agent's thread. */
jclass sonde_hooks_class(JNIEnv *jni);
