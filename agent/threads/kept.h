/* kept.h: stacks that outlast the recorder's chunks, as the stack of a thread that waits must.
 *
 * Equal raw stacks are decoded once and shared. Only for the agent's thread. */
#pragma once

#include <jvmti.h>

#include <sonde/states.h>

#include "vm/raw.h"

typedef struct SondeKept SondeKept;

/* These return a reference, or nullptr without memory. Every function accepts nullptr. */
SondeKept *sonde_kept_new(JNIEnv *jni, const uint64_t *words, size_t n_words);
SondeKept *sonde_kept_note(JNIEnv *jni, SondeNote note);
SondeKept *sonde_kept_from_jvmti(JNIEnv *jni, const jvmtiFrameInfo *frames, size_t n_frames);
/* Asks JVMTI, which stops that thread for a moment if it is running. */
SondeKept *sonde_kept_of_thread(JNIEnv *jni, jthread thread);

/* The stack of a caller: `n` frames down, or the one that asked the JDK for a lock. */
SondeKept *sonde_kept_without_top(SondeKept *kept, size_t n);
SondeKept *sonde_kept_without_locking(SondeKept *kept);

SondeKept *sonde_kept_ref(SondeKept *kept);
void sonde_kept_unref(SondeKept *kept);
/* Puts a reference in a place, and drops the one that was there. */
void sonde_kept_move(SondeKept **place, SondeKept *kept);

/* A stack of the recorder's dictionary. */
uint32_t sonde_kept_id(SondeKept *kept);

/* The top one first. */
const uint32_t *sonde_kept_frames(const SondeKept *kept, size_t *n);

/* What a thread that has stopped here is doing, going by the methods at the top: BLOCKED on a
 * java.util.concurrent lock, WAITING, SLEEPING, or NONE if they do not tell. */
SondeState sonde_kept_state(SondeKept *kept);

/* Frees the stacks that nobody refers to. */
void sonde_kept_sweep(void);

/* The state of a thread with this stack and these JVMTI_THREAD_STATE_* bits. */
SondeState sonde_kept_state_given(SondeKept *kept, jint bits);
