/* look.h: what another thread is doing, seen without disturbing it.
 *
 * A thread that is blocked or in a system call is never signalled, so no wait of the application
 * ends early: its stack stands still, and is walked from outside. For one that runs, see glimpse.h.
 */
#pragma once

#include "threads/kept.h"
#include "threads/who.h"

/* Each user starts and stops once, on the agent's thread. */
int sonde_looks_start(JNIEnv *jni, SondeError *error);
void sonde_looks_stop(JNIEnv *jni);

/* Keeps a Java thread from ending, so that its JavaThread and its stack stay mapped, and returns
 * the JavaThread. Gives 0, with nothing to release, if it is ending or has no Java frames. Release
 * it at once, and call nothing that may wait meanwhile. Any thread. */
uintptr_t sonde_look_hold(const SondeVmThread *thread);
void sonde_look_release(const SondeVmThread *thread);

typedef struct {
    SondeState state;
    SondeKept *stack; /* a reference */
    SondeWho who;     /* the thread, or the virtual one that it carries */
} SondeLook;

/* Returns false if the thread runs or waits for a CPU. Only for the agent's thread. */
bool sonde_look_at(JNIEnv *jni, const SondeVmThread *thread, SondeLook *look);
