/* call.h: the side of command calls that the agent's core uses. */
#pragma once

#include "agent.h"
#include "command.h"

/* Sends the history after a sequence, and keeps the call open for every later flush. */
int sonde_call_follow(SondeCall *call, uint64_t after);

/* The same with none of the history. */
int sonde_call_follow_from_now(SondeCall *call);

/* Runs the task just before the call finishes, for whatever reason. */
void sonde_call_at_end(SondeCall *call, SondeTask task, void *data);

/* Finishes a call that follows, as its client has asked. Other calls run on. */
void sonde_call_end(SondeCall *call);

typedef struct {
    const char *command;
    const char *const *arguments;
    size_t n_arguments;
    int (*send)(void *data, SondeBlock *block); /* as in SondeCallSink; may be nullptr */
    void *data;
} SondeWaitingCall;

/* Runs a command that does not follow, and waits for it. For any Java thread but the agent's. A
 * slow command runs on the caller's thread, since a JVM that is out of memory cannot make one. */
int sonde_call_wait(JNIEnv *jni, const SondeWaitingCall *request, SondeError *error);

/* Cancels slow calls and finishes those that follow, as the recording ends. */
void sonde_calls_end(void);
