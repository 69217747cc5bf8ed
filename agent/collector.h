/* collector.h: a source of data. collectors.def lists them all, and options.def their modes.
 *
 * A collector holds no capability, event, timer or thread until it is started. Its functions run
 * one at a time, on the agent's thread or, at launch, on the JVM's main thread before that one
 * starts. Each gets a JNI local frame of its own. Only `start` is required. */
#pragma once

#include <jni.h>

#include <sonde/options.h>

typedef struct {
    const char *name; /* the mode that starts it */

    /* Starts with the agent, and is not a mode. */
    bool always_on;
    /* Or runs while one of these modes does. Ends with nullptr. */
    const char *const *follows;
    /* Pausing stops a mode and resuming starts it again, unless this is set. Either way, the
     * recorder drops samples and detail while paused. */
    bool survives_pause;

    /* Called once, from Agent_OnLoad (where there is no JNI yet) or the first Agent_OnAttach.
     * Only for what a later start needs and what costs nothing. */
    void (*load)(const SondeOptions *options);

    /* Returns 0, or a negative errno and a message. The options last until `stop` returns. */
    int (*start)(JNIEnv *jni, const SondeOptions *options, SondeError *error);
    /* Ends the cost, and gives the recorder all that is left. Also called when the JVM ends, with
     * `exiting`: then there is no need to undo anything that is harmless. */
    void (*stop)(JNIEnv *jni, bool exiting);

    /* Empties buffers into the recorder: ten times a second while any mode runs, on
     * sonde_agent_wake(), and before each flush. */
    void (*drain)(JNIEnv *jni);
    /* Records gauges, differences and states: before each flush, which comes each second and
     * whenever a client asks for what is there. */
    void (*tick)(JNIEnv *jni);
    /* Records what is too large for each second: before the flush for a snapshot or a report. */
    void (*sum_up)(JNIEnv *jni);
    /* The user cleared the statistics. Also called while stopped. */
    void (*reset)(JNIEnv *jni);
} SondeCollector;
