/* agent.h: the agent's place in the JVM, and its thread.
 *
 * One hidden Java thread runs the agent's loop. Collectors, the recorder and the server belong to
 * it and need no locks. Nothing on it may wait for long: slow work gets a thread of its own. */
#pragma once

#include <jvmti.h>
#include <uv.h>

#include <sonde/options.h>

/* False if the agent was loaded with the JVM; true if it came later. */
bool sonde_agent_was_attached(void);

/* True once the JVM has begun to end. */
bool sonde_agent_is_ending(void);

/* The feature release: 8, 11, 17. */
int sonde_agent_java_version(void);

/* The options that the agent was loaded or last attached with. */
const SondeOptions *sonde_agent_options(void);

/* A JVMTI environment for one module, so that its capabilities and callbacks are its own.
 * Returns nullptr on failure. */
jvmtiEnv *sonde_agent_new_jvmti(void);

/* An environment with no capabilities, for calls that need none. */
jvmtiEnv *sonde_agent_jvmti(void);

/* False while the thread that loaded the agent still stands in for the agent's own. */
bool sonde_agent_has_thread(void);

/* Only on the agent's thread. */
uv_loop_t *sonde_agent_loop(void);
JNIEnv *sonde_agent_jni(void);

typedef void (*SondeTask)(JNIEnv *jni, void *data);

/* Runs the task on the agent's thread, later. Any thread, but not a signal handler.
 * Returns false, and never runs it, once the JVM is ending. */
bool sonde_agent_post(SondeTask task, void *data);

/* The same, but waits for the task. On the agent's thread it runs at once. */
bool sonde_agent_run(SondeTask task, void *data);

/* Asks for an early drain, when buffers are filling. Signal-safe. */
void sonde_agent_wake(void);

/* Runs the task on a new daemon thread that the application cannot see. Any Java thread. */
int sonde_agent_spawn(JNIEnv *jni, const char *name, SondeTask task, void *data);
/* Its two halves, of which only the first takes Java heap. The thread is a global reference, or
 * nullptr, and the second deletes it. */
jobject sonde_agent_new_thread(JNIEnv *jni, const char *name);
int sonde_agent_start_thread(JNIEnv *jni, jobject thread, SondeTask task, void *data);

/* Writes "sonde: ..." to standard error. For what the user must hear even with no client. */
void sonde_log(const char *format, ...) SONDE_PRINTF(1, 2);
