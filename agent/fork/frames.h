/* frames.h: the stack traces of a snapshot, named through the agent's dictionary. For the child. */
#pragma once

#include <jvmti.h>

#include <sonde/graph.h>

/* A frame in which the JVM reported a reference. */
typedef struct {
    uint32_t thread, depth;
    jmethodID method; /* may be nullptr */
    int32_t location; /* -1 if it is unknown */
} SondeSeenFrame;

/* Threads come in the order of their numbers, and their frames from the top. */
void sonde_frames_note(const SondeSeenFrame *frame);

/* Writes a thread's stack as the trace with the thread's number. Take the threads in order. */
void sonde_frames_write(SondeGraphWriter *writer, uint32_t number, uintptr_t thread);
