/* lifecycle.h: what the JVM's entry points do. Both return 0 or a negative errno. */
#pragma once

#include <jni.h>

int sonde_agent_load(JavaVM *vm, const char *text);
int sonde_agent_attach(JavaVM *vm, const char *text);
