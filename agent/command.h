/* command.h: what clients can ask of the agent. commands.def lists the commands. */
#pragma once

#include <jni.h>

#include <sonde/block.h>

/* One run of a command. The reply goes out when `run` returns. */
typedef struct SondeCall SondeCall;

typedef struct {
    const char *name;
    /* A slow command runs on a thread of its own, one call of it at a time, and reaches the
     * recorder through sonde_agent_run(). The others run on the agent's thread. */
    bool slow;
    /* Returns 0, or a negative errno and a message. */
    int (*run)(JNIEnv *jni, SondeCall *call, SondeError *error);
} SondeCommand;

const char *const *sonde_call_arguments(const SondeCall *call); /* ends with nullptr */
/* The value of "KEY=VALUE", "" for a bare "KEY", or nullptr. */
const char *sonde_call_argument(const SondeCall *call, const char *key);

void sonde_call_answer(SondeCall *call, const char *key, const char *format, ...)
    SONDE_PRINTF(3, 4);
void sonde_call_progress(SondeCall *call, const char *stage, uint64_t done, uint64_t total);

/* Sends a block and drops the caller's reference; nullptr gives -ENOMEM. A slow command waits here
 * for a slow client. Returns -ECANCELED once the client has gone. */
int sonde_call_send(SondeCall *call, SondeBlock *block);

/* Flushes the recorder and sends the whole history, which makes a performance snapshot. */
int sonde_call_send_history(SondeCall *call);

/* Whether the client has gone, or the JVM is ending. */
bool sonde_call_is_cancelled(const SondeCall *call);

/* Where a call's results go: a client, or a file that the agent writes by itself.
 * The functions run on the agent's thread. */
typedef struct {
    /* Returns 0, or a negative errno that cancels the call. */
    int (*send)(void *data, SondeBlock *block);
    /* Bytes not yet written; call sonde_call_resume() when they get fewer. May be nullptr. */
    size_t (*backlog)(void *data);
    /* The last call. `reply` is a Control block, or nullptr without memory; `error` is nullptr on
     * success. */
    void (*finish)(void *data, SondeBlock *reply, const char *error);
} SondeCallSink;

/* Starts a command, on the agent's thread. Returns nullptr if it has finished already; otherwise
 * the call, which lasts until `finish` or sonde_call_cancel(). */
SondeCall *sonde_call_start(const char *command, const char *const *arguments, size_t n_arguments,
                            const SondeCallSink *sink, void *data);
void sonde_call_resume(SondeCall *call);
/* The sink is not called again. */
void sonde_call_cancel(SondeCall *call);
