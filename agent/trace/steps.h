/* steps.h: the probe's rare steps: growing the tree, and reading the clock.
 *
 * They are behind the native methods of Probe.java, and run on the application's threads. */
#pragma once

#include "trace/arena.h"

/* `known` is the site's node under the current one, or 0. Returns the call's token. */
int64_t sonde_step_enter(JNIEnv *jni, SondeTraceContext *context, SondeRef known, uint32_t site);
void sonde_step_exit(int64_t token, bool abandons);
void sonde_step_line(int64_t token, int nth, int visits);

/* What one of these steps costs; it is left out of each span between two. */
void sonde_steps_set_cost(int64_t ns);

/* Whether the node is a constructor that is in super() or this(). */
bool sonde_step_is_delegating(SondeRef node);

/* No handler may cover a call of super(), so when one that is not traced throws, its caller's node
 * stays current. This tells whether that has befallen `node`, by the thread's real stack below its
 * top `skipped` frames. `thread` is nullptr for the calling one. */
bool sonde_step_is_stranded(JNIEnv *jni, jobject thread, SondeRef node, int skipped);
