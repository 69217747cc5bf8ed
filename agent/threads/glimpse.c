#include "threads/glimpse.h"

#include <errno.h>

#include "cpu/trigger.h"
#include "recorder.h"
#include "vm/objects.h"
#include "vm/peek.h"
#include "vm/signals.h"
#include "vm/stack.h"

#define NEVER_AGAIN_NS (1000000 * SONDE_SECOND)

typedef struct {
    atomic_uint users; /* a bit for each that is waiting */
    uint64_t key;
    SondeTrigger timer;
    SondeOwnerField field;
} Request;

typedef struct {
    int64_t time_ns;
    uint64_t thread;
    SondeWho who;
    uint64_t words[];
} Record;

static Request requests[SONDE_MAX_THREADS];
static SondeQueue queues[SONDE_N_GLIMPSE_USERS];
static int signal_number;

/* Signal-safe. */
static void write_record(SondeQueue *queue, SondeVmThread *thread, const void *ucontext)
{
    SondeWrite write;
    Record *record = sonde_queue_begin(queue, sizeof *record + SONDE_MAX_STACK_BYTES, &write);
    if (!record)
        return;
    *record = (Record){sonde_now_ns(), thread->key, {thread->key}};
    sonde_who_is_mounted(sonde_own_java_thread(thread), &record->who);
    size_t n = sonde_stack_capture(thread, ucontext, record->words, SONDE_MAX_STACK_WORDS);
    sonde_queue_commit(&write, sizeof *record + n * sizeof *record->words);
}

/* The reference may have been deleted meanwhile. Signal-safe. */
static bool is_held(SondeOwnerField field)
{
    enum {
        HANDLE_TAG_BITS = 3
    };
    if (!field.object)
        return sonde_peek_word(field.offset, 0) != 0;
    uintptr_t word = sonde_peek_word((uintptr_t)field.object & ~(uintptr_t)HANDLE_TAG_BITS, 0);
    return sonde_object_follow(sonde_object_of_word(word), (int)field.offset) != 0;
}

static void on_signal(int signo, siginfo_t *info, void *ucontext)
{
    int saved_errno = errno;
    SondeVmThread *thread = sonde_threads_current();
    unsigned users = thread ? atomic_exchange(&requests[thread->index].users, 0) : 0;

    for (unsigned user = 0; user < SONDE_N_GLIMPSE_USERS; user++) {
        if (users & 1U << user &&
            (user != SONDE_GLIMPSE_LOCKS || is_held(requests[thread->index].field)))
            write_record(&queues[user], thread, ucontext);
    }
    errno = saved_errno;
}

static void withdraw(Request *request)
{
    request->users = 0;
    sonde_trigger_close(&request->timer);
    request->timer = (SondeTrigger){SONDE_TRIGGER_NONE};
}

/* Another profiler, or the application, may take the signal for itself at any time. */
static bool has_signal(void)
{
    if (signal_number > 0 && sonde_signal_is_held(signal_number, on_signal))
        return true;
    for (uint32_t i = 0; signal_number > 0 && i < sonde_threads_limit(); i++)
        withdraw(&requests[i]);
    signal_number = sonde_signal_claim(on_signal);
    return signal_number > 0;
}

void sonde_glimpse_request(SondeGlimpseUser user, const SondeVmThread *thread)
{
    Request *request = &requests[thread->index];
    if (request->key != thread->key)
        withdraw(request);
    request->key = thread->key;
    if (sonde_stacks_obstacle() || atomic_fetch_or(&request->users, 1U << user))
        return;

    sonde_trigger_close(&request->timer);
    request->timer = (SondeTrigger){SONDE_TRIGGER_NONE};
    if (has_signal() &&
        !sonde_trigger_open_timer(&request->timer, thread->tid, signal_number, NEVER_AGAIN_NS))
        return;
    request->users = 0;
    if (sonde_thread_cpu_ns(thread) != SONDE_UNKNOWN && !thread->has_ended)
        sonde_recorder_property("warning_running_stacks",
                                "Some running threads are under “[not sampled]”, as there was no "
                                "signal or timer left for them. See `ulimit -i`.");
}

void sonde_glimpse_request_while_held(const SondeVmThread *thread, SondeOwnerField field)
{
    requests[thread->index].field = field;
    sonde_glimpse_request(SONDE_GLIMPSE_LOCKS, thread);
}

typedef struct {
    JNIEnv *jni;
    void (*take)(JNIEnv *jni, SondeGlimpse *glimpse);
} Reader;

static void read_record(const void *bytes, size_t size, void *data)
{
    const Reader *reader = data;
    const Record *record = bytes;
    Request *request = &requests[record->thread % SONDE_MAX_THREADS];
    if (!request->users)
        withdraw(request);

    SondeGlimpse glimpse = {
        record->time_ns, record->thread, record->who,
        sonde_kept_new(reader->jni, record->words, (size - sizeof *record) / sizeof(uint64_t))};
    reader->take(reader->jni, &glimpse);
}

void sonde_glimpses_take(JNIEnv *jni, SondeGlimpseUser user,
                         void (*take)(JNIEnv *jni, SondeGlimpse *glimpse))
{
    sonde_queue_drain(&queues[user], read_record, &(Reader){jni, take});
}

void sonde_glimpses_cancel(SondeGlimpseUser user)
{
    for (uint32_t i = 0; i < sonde_threads_limit(); i++) {
        requests[i].users &= ~(1U << user);
        if (!requests[i].users)
            withdraw(&requests[i]);
    }
    sonde_queue_drain(&queues[user], nullptr, nullptr);
}
