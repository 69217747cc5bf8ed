#include "call.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sonde/text.h>

#include "flush.h"
#include "history.h"
#include "loop.h"
#include "modes.h"
#include "sonde.pb-c.h"
#include "worker.h"

/* A slow command waits while more than this is queued for its client. */
#define BACKLOG_BYTES (4 << 20)
/* It gives up on a client that takes nothing, since it may hold a forked copy of the heap. */
#define MAX_STALL_MINUTES 5
#define PROGRESS_EVERY_NS (100 * SONDE_MS)
#define MAX_ANSWERS 64

#define COMMAND(name) extern const SondeCommand sonde_##name##_command;
#include "commands.def"
#undef COMMAND

static const SondeCommand *const commands[] = {
#define COMMAND(name) &sonde_##name##_command,
#include "commands.def"
#undef COMMAND
};

struct SondeCall {
    const SondeCommand *command;
    SONDE_ARRAY(char *) arguments;
    Sonde__Property answers[MAX_ANSWERS];
    size_t n_answers;
    SondeError error;
    int err;

    SondeCallSink sink; /* zeroed by sonde_call_cancel() */
    void *data;
    SondeTask at_end;
    void *at_end_data;
    bool follows;
    int64_t progress_ns;
    _Atomic int64_t taken_ns; /* when the client last took a block, or the wait for it began */
    atomic_bool cancelled, congested, stalled;
    SondeCall *next;
};

static SondeCall *open_calls;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t relieved = PTHREAD_COND_INITIALIZER;

const char *const *sonde_call_arguments(const SondeCall *call)
{
    return (const char *const *)call->arguments.items;
}

const char *sonde_call_argument(const SondeCall *call, const char *key)
{
    size_t length = strlen(key);

    for (char *const *item = call->arguments.items; *item; item++)
        if (strncmp(*item, key, length) == 0 && (!(*item)[length] || (*item)[length] == '='))
            return *item + length + ((*item)[length] == '=');
    return nullptr;
}

void sonde_call_answer(SondeCall *call, const char *key, const char *format, ...)
{
    Sonde__Property answer = SONDE__PROPERTY__INIT;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&answer.value, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    sonde_text_clean(answer.value);
    if (call->n_answers < MAX_ANSWERS && (answer.key = strdup(key)))
        call->answers[call->n_answers++] = answer;
    else
        free(answer.value);
}

bool sonde_call_is_cancelled(const SondeCall *call)
{
    return call->cancelled;
}

static void wake_waiter(SondeCall *call)
{
    pthread_mutex_lock(&lock);
    call->congested = false;
    pthread_cond_broadcast(&relieved);
    pthread_mutex_unlock(&lock);
}

void sonde_call_resume(SondeCall *call)
{
    call->taken_ns = sonde_now_ns();
    if (call->congested && call->sink.backlog(call->data) <= BACKLOG_BYTES / 2)
        wake_waiter(call);
}

/* On the agent's thread. */
static int deliver(void *data, SondeBlock *block)
{
    SondeCall *call = data;

    if (call->cancelled || call->sink.send(call->data, block))
        call->cancelled = true;
    else if (call->sink.backlog && call->sink.backlog(call->data) > BACKLOG_BYTES)
        call->congested = true;
    return call->cancelled ? -ECANCELED : 0;
}

typedef struct {
    SondeCall *call;
    SondeBlock *block; /* nullptr for the history */
    int err;
} Delivery;

static void run_delivery(JNIEnv *jni, void *data)
{
    Delivery *delivery = data;

    if (delivery->block) {
        delivery->err = deliver(delivery->call, delivery->block);
    } else {
        sonde_modes_sum_up(jni);
        delivery->err = sonde_history_replay(0, deliver, delivery->call);
    }
}

static int wait_for_client(SondeCall *call)
{
    call->taken_ns = sonde_now_ns();
    pthread_mutex_lock(&lock);
    while (call->congested && !call->cancelled) {
        if (sonde_now_ns() - call->taken_ns > SONDE_SECOND * 60 * MAX_STALL_MINUTES)
            call->cancelled = call->stalled = true;
        else
            pthread_cond_timedwait(&relieved, &lock, &(struct timespec){time(nullptr) + 2});
    }
    pthread_mutex_unlock(&lock);
    return call->stalled ? -ECANCELED : 0;
}

static int send_and_wait(SondeCall *call, SondeBlock *block)
{
    Delivery delivery = {call, block, -ECANCELED};

    sonde_agent_run(run_delivery, &delivery);
    return !delivery.err && call->command->slow ? wait_for_client(call) : delivery.err;
}

int sonde_call_send(SondeCall *call, SondeBlock *block)
{
    int err = block ? send_and_wait(call, block) : -ENOMEM;
    sonde_block_unref(block);
    return err;
}

int sonde_call_send_history(SondeCall *call)
{
    return send_and_wait(call, nullptr);
}

void sonde_call_progress(SondeCall *call, const char *stage, uint64_t done, uint64_t total)
{
    if (done && sonde_now_ns() - call->progress_ns < PROGRESS_EVERY_NS)
        return;
    call->progress_ns = sonde_now_ns();

    Sonde__Progress progress = SONDE__PROGRESS__INIT;
    progress.stage = (char *)stage;
    progress.done = done;
    progress.total = total;
    Sonde__Control message = SONDE__CONTROL__INIT;
    message.kind_case = SONDE__CONTROL__KIND_PROGRESS;
    message.progress = &progress;
    sonde_call_send(call, sonde_block_pack(SONDE_BLOCK_CONTROL, &message.base, false));
}

static int follow(SondeCall *call)
{
    call->follows = sonde_history_follow(deliver, call);
    return call->follows ? 0 : -ENOMEM;
}

int sonde_call_follow(SondeCall *call, uint64_t after)
{
    int err = sonde_history_replay(after, deliver, call);
    return err ? err : follow(call);
}

int sonde_call_follow_from_now(SondeCall *call)
{
    sonde_modes_flush(sonde_agent_jni());
    sonde_recorder_end_chunk();
    int err = sonde_history_replay_present(deliver, call);
    return err ? err : follow(call);
}

void sonde_call_at_end(SondeCall *call, SondeTask task, void *data)
{
    call->at_end = task;
    call->at_end_data = data;
}

static void reply(SondeCall *call)
{
    Sonde__Property *answers[MAX_ANSWERS];
    for (size_t i = 0; i < call->n_answers; i++)
        answers[i] = &call->answers[i];
    if (call->err && call->stalled)
        sonde_fail(&call->error, 0,
                   "The agent gave up, as the client had read nothing for %d minutes. The "
                   "application runs on.",
                   MAX_STALL_MINUTES);
    if (call->err && !*call->error.text)
        sonde_fail(&call->error, 0, "The agent failed: %s.", strerror(-call->err));
    sonde_text_clean(call->error.text);

    Sonde__Reply body = SONDE__REPLY__INIT;
    body.error = call->err ? call->error.text : "";
    body.answers = answers;
    body.n_answers = call->n_answers;
    Sonde__Control message = SONDE__CONTROL__INIT;
    message.kind_case = SONDE__CONTROL__KIND_REPLY;
    message.reply = &body;

    SondeBlock *block = sonde_block_pack(SONDE_BLOCK_CONTROL, &message.base, false);
    call->sink.finish(call->data, block, call->err ? call->error.text : nullptr);
    sonde_block_unref(block);
}

static void finish(JNIEnv *jni, void *data)
{
    SondeCall *call = data;

    for (SondeCall **link = &open_calls; *link; link = &(*link)->next)
        if (*link == call) {
            *link = call->next;
            break;
        }
    if (call->at_end)
        sonde_loop_call(sonde_agent_jni(), call->at_end, call->at_end_data);
    sonde_history_unfollow(deliver, call);
    if (call->sink.finish)
        reply(call);

    for (size_t i = 0; i < call->arguments.n; i++)
        free(call->arguments.items[i]);
    for (size_t i = 0; i < call->n_answers; i++) {
        free(call->answers[i].key);
        free(call->answers[i].value);
    }
    free(call->arguments.items);
    free(call);
}

static void run(JNIEnv *jni, void *data)
{
    SondeCall *call = data;
    call->err = call->command->run(jni, call, &call->error);
}

static void run_slow(JNIEnv *jni, void *call)
{
    sonde_loop_call(jni, run, call);
}

static int prepare(SondeCall *call, const char *name, const char *const *arguments, size_t n)
{
    for (size_t i = 0; i < SONDE_COUNT(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            call->command = commands[i];
    if (!call->command)
        return sonde_fail(&call->error, -ENOTSUP, "The agent, version %s, has no command “%s”.",
                          SONDE_VERSION, name);

    for (SondeCall *other = open_calls; other; other = other->next)
        if (other->command == call->command && call->command->slow)
            return sonde_fail(&call->error, -EBUSY,
                              "The agent is still busy with an earlier “%s”. Try again later.",
                              name);

    if (!SONDE_RESERVE(call->arguments, n + 1))
        return -ENOMEM;
    while (call->arguments.n < n) {
        if (!(call->arguments.items[call->arguments.n] = strdup(arguments[call->arguments.n])))
            return -ENOMEM;
        call->arguments.n++;
    }
    return 0;
}

SondeCall *sonde_call_start(const char *command, const char *const *arguments, size_t n_arguments,
                            const SondeCallSink *sink, void *data)
{
    JNIEnv *jni = sonde_agent_jni();
    SondeCall *call = calloc(1, sizeof *call);
    if (!call) {
        sink->finish(data, nullptr, "Out of memory.");
        return nullptr;
    }
    call->sink = *sink;
    call->data = data;

    call->err = prepare(call, command, arguments, n_arguments);
    bool is_open = false;
    if (!call->err && call->command->slow) {
        is_open = sonde_worker_run(jni, run_slow, finish, call) == 0;
        if (!is_open)
            call->err = sonde_fail(&call->error, -ENOMEM,
                                   "The JVM could not start a thread for this: its heap is full, "
                                   "or it may have no more threads.");
    } else if (!call->err) {
        sonde_loop_call(jni, run, call);
        is_open = call->follows && !call->err;
    }

    if (!is_open) {
        finish(jni, call);
        return nullptr;
    }
    call->next = open_calls;
    return open_calls = call;
}

typedef struct {
    const SondeWaitingCall *request;
    SondeCall *call; /* while a slow command is the waiter's to run */
    SondeError *error;
    int err;
} Waiter;

static int drop_block(void *data, SondeBlock *block)
{
    return 0;
}

static void finish_waited(JNIEnv *jni, void *data)
{
    Waiter *waiter = data;
    SondeCall *call = waiter->call;

    waiter->call = nullptr;
    waiter->err = call->err
                      ? sonde_fail(waiter->error, call->err, "%s",
                                   *call->error.text ? call->error.text : strerror(-call->err))
                      : 0;
    finish(jni, call);
}

static void begin_waited(JNIEnv *jni, void *data)
{
    Waiter *waiter = data;
    const SondeWaitingCall *request = waiter->request;
    SondeCall *call = waiter->call = calloc(1, sizeof *call);
    if (!call) {
        waiter->err = sonde_fail(waiter->error, -ENOMEM, "Out of memory.");
        return;
    }

    call->sink.send = request->send ? request->send : drop_block;
    call->data = request->data;
    call->err = prepare(call, request->command, request->arguments, request->n_arguments);
    if (!call->err && call->command->slow) {
        call->next = open_calls;
        open_calls = call;
        return;
    }
    if (!call->err)
        run(jni, call);
    finish_waited(jni, waiter);
}

int sonde_call_wait(JNIEnv *jni, const SondeWaitingCall *request, SondeError *error)
{
    Waiter waiter = {request, nullptr, error, sonde_fail(error, -ECANCELED, "The JVM is ending.")};

    if (sonde_agent_run(begin_waited, &waiter) && waiter.call) {
        sonde_loop_call(jni, run, waiter.call);
        sonde_agent_run(finish_waited, &waiter);
    }
    return waiter.err;
}

void sonde_call_end(SondeCall *call)
{
    if (call->follows)
        finish(nullptr, call);
}

void sonde_call_cancel(SondeCall *call)
{
    call->sink = (SondeCallSink){};
    call->cancelled = true;
    wake_waiter(call);
    sonde_call_end(call);
}

void sonde_calls_end(void)
{
    for (SondeCall *call = open_calls, *next; call; call = next) {
        next = call->next;
        call->cancelled = true;
        wake_waiter(call);
        sonde_call_end(call);
    }
}
