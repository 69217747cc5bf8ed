/* stack.h: stack traces, in two steps.
 *
 * Capturing follows the physical frames and writes a raw word for each, the top one first.
 * Decoding, on the agent's thread, finds the methods, inlined frames, lines and symbols. Decode in
 * the next `drain`: code and classes that are gone by then show as "[unloaded]". A stack that could
 * not be followed to its root starts at "[broken]", and one that is too deep at "[truncated]". */
#pragma once

#include <jvmti.h>

#include "vm/threads.h"

#define SONDE_MAX_STACK_WORDS 4096
#define SONDE_MAX_STACK_BYTES (SONDE_MAX_STACK_WORDS * sizeof(uint64_t))

/* Call from `start`, before anything else here. It checks the walker against this JVM, once.
 * Returns false where the walker does not work, and stacks come from JVMTI instead. */
bool sonde_stacks_init(JNIEnv *jni);

/* What the check found missing, or nullptr. */
const char *sonde_stacks_obstacle(void);

/* Call at the top of `drain`, before decoding: it notices unloaded classes and libraries. */
void sonde_stacks_refresh(JNIEnv *jni);

/* Gives back what is needed only while a mode is on. */
void sonde_stacks_rest(void);

/* The captures return the number of words, at most `max_words`, which must be 4 or more. */

/* The Java and native frames of the interrupted thread, which is `thread`. Signal-safe; may change
 * errno. Only where the walker works. */
size_t sonde_stack_capture(SondeVmThread *thread, const void *ucontext, uint64_t *words,
                           size_t max_words);

/* The Java frames of the calling thread, from a JVMTI callback or a native method. It needs no
 * observer of threads, and works on every JVM. */
size_t sonde_stack_capture_here(JNIEnv *jni, uint64_t *words, size_t max_words);

/* The Java frames of another thread, which is outside Java code and is kept from ending. The caller
 * must check that it stayed where it was. Only where the walker works. */
size_t sonde_stack_capture_stopped(uintptr_t java_thread, uint64_t *words, size_t max_words);

/* Makes raw words of a stack that JVMTI gave, two for a frame. Any thread. */
size_t sonde_stack_from_jvmti(const jvmtiFrameInfo *frames, size_t n_frames, uint64_t *words,
                              size_t max_words);

bool sonde_stack_is_broken(const uint64_t *words, size_t n_words);

/* The rest is for the agent's thread. */

/* Returns a stack of the recorder's dictionary. */
uint32_t sonde_stack_decode(JNIEnv *jni, const uint64_t *words, size_t n_words);

/* Gives the frames instead, the top one first. Unlike a stack's id, theirs last for good. The array
 * is the decoder's: the caller may change it, until the next decoding. */
size_t sonde_stack_decode_frames(JNIEnv *jni, const uint64_t *words, size_t n_words,
                                 uint32_t **frames);

/* One frame with its line; `location` is -1 where that is unknown. */
uint32_t sonde_frame_from_jvmti(JNIEnv *jni, jmethodID method, jlocation location);
