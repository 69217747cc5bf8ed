/* lifecycle.h: the agent's coming and going. */
#pragma once

#include <jni.h>

/* What the JVM's entry points do. Both return 0 or a negative errno. */
int sonde_agent_load(JavaVM *vm, const char *text);
int sonde_agent_attach(JavaVM *vm, const char *text);

/* On the agent's thread: stops everything and frees the statistics. The library stays, with its
 * thread asleep, until the next attach. */
void sonde_agent_detach(JNIEnv *jni);

/* Started, and not detached. Any thread. */
bool sonde_agent_is_active(void);
