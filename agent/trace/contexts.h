/* contexts.h: the threads that have trees.
 *
 * A platform thread keeps its context until it ends. Virtual threads come by the million, so one
 * takes over the context and the tree of another that has ended, and all are reported together. */
#pragma once

#include "trace/arena.h"

/* These are for the agent's thread. Opening starts a generation, and closing waits for the threads
 * that are in C and empties the arena. */
int sonde_contexts_open(JNIEnv *jni, size_t max_bytes);
void sonde_contexts_close(JNIEnv *jni);

/* Frees the context of a platform thread that has ended, and its tree. */
void sonde_contexts_release(SondeTraceContext *context);

/* Contexts run from the arena's first up to this one; not all are `in_use`. Any thread. */
SondeTraceContext *sonde_contexts_end(void);

/* Calls that went unrecorded, because their thread could not be given a context. */
int64_t sonde_contexts_lost_calls(void);

/* For the probe: the calling thread's context, or 0. */
SondeRef sonde_contexts_attach(JNIEnv *jni, jobject thread, int64_t tid, bool is_virtual);

/* A thread brackets its changes with these. Beginning fails once the generation is over. */
static inline bool sonde_context_begin_change(SondeTraceContext *context, uint32_t generation)
{
    atomic_fetch_or(&context->sequence, 1);
    if (generation && sonde_arena->generation == generation)
        return true;
    atomic_fetch_and(&context->sequence, ~1u);
    return false;
}

static inline void sonde_context_end_change(SondeTraceContext *context)
{
    SONDE_ADD(context->sequence, 1);
}

/* What another thread can know of a context's time. */
typedef struct {
    SondeRef current, anchor;
    int64_t anchor_clocked_ns; /* with the time that is still running */
} SondeContextGlimpse;

/* False if the thread was changing it. */
bool sonde_context_glimpse(SondeTraceContext *context, int64_t now_ns,
                           SondeContextGlimpse *glimpse);
