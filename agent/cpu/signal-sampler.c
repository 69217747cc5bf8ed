/* A sample weighs the CPU time that its thread has used since the last one, by the thread's own
 * clock. So a thread's total is right however late or rarely the signals come.
 *
 * Every thread starts with a timer. A busy one moves to a perf event, where those are allowed. */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "cpu/sampler.h"
#include "cpu/trigger.h"
#include "recorder.h"
#include "threads/who.h"
#include "vm/queue.h"
#include "vm/signals.h"
#include "vm/stack.h"

/* However slow a walk is, the thread gets this long for its own work. */
#define MIN_PAUSE_NS (50 * SONDE_US)

enum {
    MAX_KERNEL_WORDS = 128,
    MAX_PERF_EVENTS = 1024,
    SAMPLES_BEFORE_PERF = 4
};

typedef struct {
    /* The thread's handler holds this, or whoever changes the trigger. */
    alignas(64) atomic_bool is_held;
    bool is_sampled;
    SondeTrigger trigger;
    int64_t charged_ns, resumed_ns;
    /* CPU time that no record tells of. The agent's thread takes it. */
    _Atomic int64_t lost_ns, n_lost, unsampled_ns, tail_ns;

    /* These belong to the agent's thread. */
    uint64_t key;
    SondeSample last;
    uint32_t generation, n_samples;
} Account;

typedef struct {
    uint64_t thread;
    int64_t time_ns, weight_ns;
    SondeWho who; /* the thread, or the virtual one that it carried */
    uint64_t words[];
} Record;

static Account accounts[SONDE_MAX_THREADS];
static SondeQueue queue;
static SondeSampling sampling;
static int signal_number;
static atomic_bool has_debts;
static atomic_int n_perf_events, timer_error;
static int max_perf_events;
static bool has_used_perf;

/* On the sampled thread. Signal-safe. */

static void take_sample(SondeVmThread *thread, Account *account, const void *ucontext)
{
    int64_t time_ns = sonde_now_ns();
    if (!account->is_sampled || time_ns - account->resumed_ns < MIN_PAUSE_NS)
        return;
    int64_t cpu_ns = sonde_thread_cpu_ns(thread);
    if (cpu_ns <= account->charged_ns)
        return;
    int64_t weight_ns = cpu_ns - account->charged_ns;
    account->charged_ns = cpu_ns;

    SondeWrite write;
    Record *record = sonde_queue_begin(&queue, sizeof *record + SONDE_MAX_STACK_BYTES, &write);
    if (!record) {
        account->lost_ns += weight_ns;
        account->n_lost++;
        has_debts = true;
        return;
    }
    *record = (Record){thread->key, time_ns, weight_ns, {thread->key}};
    sonde_who_is_mounted(sonde_own_java_thread(thread), &record->who);
    size_t n = sonde_trigger_kernel_frames(&account->trigger, record->words, MAX_KERNEL_WORDS);
    n += sonde_stack_capture(thread, ucontext, record->words + n, SONDE_MAX_STACK_WORDS - n);
    sonde_queue_commit(&write, sizeof *record + n * sizeof *record->words);
    account->resumed_ns = sonde_now_ns();
}

static void on_signal(int signo, siginfo_t *info, void *ucontext)
{
    int saved_errno = errno;
    SondeVmThread *thread = sonde_threads_current();
    Account *account = thread ? &accounts[thread->index] : nullptr;

    if (account && !atomic_exchange_explicit(&account->is_held, true, memory_order_acquire)) {
        take_sample(thread, account, ucontext);
        atomic_store_explicit(&account->is_held, false, memory_order_release);
    }
    errno = saved_errno;
}

/* Triggers */

static Account *hold(const SondeVmThread *thread)
{
    Account *account = &accounts[thread->index];
    while (atomic_exchange(&account->is_held, true))
        sched_yield();
    return account;
}

static void replace_trigger(Account *account, SondeTrigger trigger)
{
    n_perf_events +=
        (trigger.kind == SONDE_TRIGGER_PERF) - (account->trigger.kind == SONDE_TRIGGER_PERF);
    sonde_trigger_close(&account->trigger);
    account->trigger = trigger;
}

static void give_timer(const SondeVmThread *thread, Account *account)
{
    SondeTrigger timer = {SONDE_TRIGGER_NONE};
    int err = sonde_trigger_open_timer(&timer, thread->tid, signal_number, sampling.interval_ns);
    if (err == -EAGAIN || err == -ENOMEM || err == -EPERM || err == -ENOSYS)
        timer_error = -err;
    replace_trigger(account, timer);
}

static void give_perf_event(const SondeVmThread *thread)
{
    SondeTrigger event;
    if (n_perf_events >= max_perf_events)
        return;
    int err = sonde_trigger_open_perf(&event, thread->tid, signal_number, sampling.interval_ns);
    if (err) {
        max_perf_events = err == -ESRCH ? max_perf_events : n_perf_events;
        return;
    }

    Account *account = hold(thread);
    if (account->is_sampled)
        replace_trigger(account, event);
    else
        sonde_trigger_close(&event);
    account->is_held = false;
    has_used_perf = true;
}

static void on_began(SondeVmThread *thread)
{
    int64_t cpu_ns = sonde_thread_cpu_ns(thread);
    if (cpu_ns == SONDE_UNKNOWN)
        return;

    Account *account = hold(thread);
    account->is_sampled = true;
    /* A Java thread is announced as it starts; others are found a while later. */
    account->charged_ns = thread->is_new && thread->object && cpu_ns < SONDE_MS ? 0 : cpu_ns;
    if (thread->is_new && !thread->object) {
        account->unsampled_ns += cpu_ns;
        has_debts = true;
    }
    give_timer(thread, account);
    account->is_held = false;
}

static void on_ended(SondeVmThread *thread)
{
    Account *account = hold(thread);
    replace_trigger(account, (SondeTrigger){SONDE_TRIGGER_NONE});
    int64_t cpu_ns = sonde_thread_cpu_ns(thread);
    if (account->is_sampled && cpu_ns > account->charged_ns) {
        account->tail_ns += cpu_ns - account->charged_ns;
        has_debts = true;
    }
    account->is_sampled = false;
    account->is_held = false;
}

static const SondeThreadObserver observer = {on_began, on_ended};

/* The agent's thread */

static void read_record(const void *bytes, size_t size, void *jni)
{
    const Record *record = bytes;
    SondeSample sample = {record->time_ns, record->weight_ns,
                          .thread = sonde_who_id(jni, &record->who)};
    sonde_cpu_record(jni, &sample, record->words, (size - sizeof *record) / sizeof *record->words);

    const SondeVmThread *thread = sonde_threads_find(record->thread);
    if (!thread)
        return;
    Account *account = &accounts[thread->index];
    account->n_samples = account->key == thread->key ? account->n_samples + 1 : 1;
    account->key = thread->key;
    if (sample.time_ns > account->last.time_ns) {
        account->last = sample;
        account->generation = sonde_recorder_generation();
    }
    if (account->n_samples % SAMPLES_BEFORE_PERF == 0 && !thread->has_ended &&
        account->trigger.kind == SONDE_TRIGGER_TIMER)
        give_perf_event(thread);
}

/* The last sample also stands for the time after it, up to about as much as it weighed itself. */
static int64_t extend_last_sample(Account *account, uint64_t key, int64_t tail_ns)
{
    if (!tail_ns || account->key != key || account->generation != sonde_recorder_generation())
        return 0;

    SondeSample sample = account->last;
    sample.weight = MIN(tail_ns, sample.weight + 2 * sonde_trigger_tick_ns());
    sample.count = 0;
    sonde_recorder_sample(SONDE_MEASURE_CPU, &sample);
    account->generation = 0;
    return sample.weight;
}

static void settle(JNIEnv *jni, Account *account, uint64_t key)
{
    SondeSample sample = {sonde_now_ns(), .thread = sonde_threads_id(jni, key)};

    sample.count = atomic_exchange(&account->n_lost, 0);
    sample.weight = atomic_exchange(&account->lost_ns, 0);
    if (sample.count || sample.weight)
        sonde_cpu_record_lost(sample);

    int64_t tail_ns = atomic_exchange(&account->tail_ns, 0);
    sample.count = 0;
    sample.weight = atomic_exchange(&account->unsampled_ns, 0) + tail_ns -
                    extend_last_sample(account, key, tail_ns);
    if (sample.weight)
        sonde_cpu_record_unsampled(sample);
}

static void read_queue(JNIEnv *jni)
{
    sonde_stacks_refresh(jni);
    sonde_queue_drain(&queue, read_record, jni);
    if (!atomic_exchange(&has_debts, false))
        return;
    for (uint32_t i = 0; i < sonde_threads_limit(); i++) {
        Account *account = &accounts[i];
        if (account->n_lost || account->lost_ns || account->unsampled_ns || account->tail_ns)
            settle(jni, account, sonde_threads_key_at(i));
    }
}

/* Another profiler, or the application, has taken the signal for itself. */
static void move_to_free_signal(JNIEnv *jni)
{
    sonde_threads_unobserve(jni, &observer);
    signal_number = sonde_signal_claim(on_signal);
    if (signal_number < 0 || sonde_threads_observe(jni, &observer))
        sonde_recorder_property("warning_cpu_signal",
                                "CPU sampling ended early: no signal was left for it.");
}

static void drain(JNIEnv *jni)
{
    if (signal_number > 0 && !sonde_signal_is_held(signal_number, on_signal))
        move_to_free_signal(jni);
    sonde_threads_refresh(jni);
    read_queue(jni);

    int err = atomic_exchange(&timer_error, 0);
    if (err)
        sonde_recorder_property("warning_cpu_timers",
                                "Some threads were not sampled, as they got no timer: %s. Their "
                                "time is under “[not sampled]”. See `ulimit -i`.",
                                strerror(err));
}

/* Descriptors are the application's first. */
static int perf_budget(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (int)MIN(limit.rlim_cur / 64, MAX_PERF_EVENTS)
                                                 : 0;
}

static int start(JNIEnv *jni, SondeSampling wanted, SondeError *error)
{
    signal_number = sonde_signal_claim(on_signal);
    if (signal_number < 0)
        return sonde_fail(error, signal_number,
                          "No signal is free for CPU sampling. Use sampler=jvmti.");
    sonde_who_init(jni);
    sampling = wanted;
    max_perf_events = sampling.may_use_perf ? perf_budget() : 0;
    has_used_perf = false;
    int err = sonde_threads_observe(jni, &observer);
    return err ? sonde_fail(error, err, "The JVM does not report its threads: %s.", strerror(-err))
               : 0;
}

static void stop(JNIEnv *jni, bool exiting)
{
    max_perf_events = 0;
    sonde_threads_unobserve(jni, &observer);
    read_queue(jni);
}

static const char *describe(void)
{
    return has_used_perf ? "stack walker, perf events" : "stack walker, CPU timers";
}

const SondeSampler sonde_signal_sampler = {start, stop, drain, describe};
