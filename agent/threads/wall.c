/* wall.c: the `wall` mode, which looks at every thread at each interval.
 *
 * A thread whose CPU clock has not moved is where it was, so it costs one reading of that clock. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "collector.h"
#include "recorder.h"
#include "threads/pace.h"
#include "threads/parked.h"
#include "threads/stretches.h"
#include "vm/stack.h"
#include "vm/tasks.h"

enum {
    CREDIT_INTERVALS = 10
};

/* What a round reads of an idle thread, packed together. */
typedef struct {
    _Atomic uint64_t key; /* 0 for a free place */
    int64_t cpu_ns;
    clockid_t clock;
    uint32_t idle_rounds;
    bool is_begun, is_still;
    atomic_bool has_ended;
} Pulse;

typedef struct {
    /* The observer writes these, before `key` and before `has_ended`. */
    int64_t began_ns, ended_ns, final_cpu_ns;

    int64_t recorded_cpu_ns, delay_ns;
    /* What the kernel has counted and no sighting has been given for yet. */
    int64_t cpu_credit_ns, delay_credit_ns;
    SondeStretches stretches;
} Watch;

static const SondeField cpu_fields[] = {
    {"time_ns", SONDE_FIELD_TIME},
    {"duration_ns", SONDE_FIELD_NUMBER},
    {"thread", SONDE_FIELD_THREAD},
    {"cpu_ns", SONDE_FIELD_NUMBER},
};
static const SondeEventType cpu_type = {"thread_cpu", SONDE_KEEP_DETAIL, cpu_fields,
                                        SONDE_COUNT(cpu_fields)};

static Pulse pulses[SONDE_MAX_THREADS];
static Watch watches[SONDE_MAX_THREADS];
static int64_t round_ns, step_ns, settled_ns, started_ns, n_rounds;
static atomic_bool is_started;
static pid_t own_tid;

static void on_began(SondeVmThread *thread)
{
    Pulse *pulse = &pulses[thread->index];
    Watch *watch = &watches[thread->index];
    int64_t cpu_ns = sonde_thread_cpu_ns(thread);
    if (cpu_ns == SONDE_UNKNOWN)
        return;

    /* A new thread has run for a little while already. */
    bool is_new = is_started && thread->is_new;
    watch->began_ns = MAX(sonde_now_ns() - (is_new ? cpu_ns : 0), started_ns);
    watch->recorded_cpu_ns = pulse->cpu_ns = is_new ? 0 : cpu_ns;
    pulse->clock = sonde_thread_cpu_clock(thread);
    pulse->has_ended = false;
    pulse->key = thread->key;
}

static void on_ended(SondeVmThread *thread)
{
    watches[thread->index].final_cpu_ns = sonde_thread_cpu_ns(thread);
    watches[thread->index].ended_ns = sonde_now_ns();
    pulses[thread->index].has_ended = true;
}

static const SondeThreadObserver observer = {on_began, on_ended};

static int64_t add_credit(int64_t credit_ns, int64_t more_ns)
{
    return MAX(MIN(credit_ns + more_ns, CREDIT_INTERVALS * step_ns), -CREDIT_INTERVALS * step_ns);
}

/* To ask whether a thread is on a CPU just now would often find the agent in its place. So the
 * sightings are shared out as the kernel's counts of running and of waiting for a CPU say. */
static SondeState running_or_runnable(const SondeVmThread *thread, Watch *watch, int64_t used_ns)
{
    bool is_delayed = used_ns == 0;
    if (used_ns > 0 && watch->cpu_credit_ns < step_ns / 2) {
        int64_t delay_ns = sonde_task_delay_ns(thread->tid);
        if (delay_ns != SONDE_UNKNOWN && watch->delay_ns != SONDE_UNKNOWN)
            watch->delay_credit_ns = add_credit(watch->delay_credit_ns, delay_ns - watch->delay_ns);
        watch->delay_ns = delay_ns;
        is_delayed = delay_ns == SONDE_UNKNOWN || watch->delay_credit_ns > step_ns / 2;
    }
    int64_t *credit_ns = is_delayed ? &watch->delay_credit_ns : &watch->cpu_credit_ns;
    *credit_ns = add_credit(*credit_ns, -step_ns);
    return is_delayed ? SONDE_STATE_RUNNABLE : SONDE_STATE_RUNNING;
}

static void count_idle_rounds(Pulse *pulse, Watch *watch)
{
    watch->stretches.open.sightings += pulse->idle_rounds;
    pulse->idle_rounds = 0;
}

static void examine(JNIEnv *jni, uint32_t index, int64_t cpu_ns)
{
    Pulse *pulse = &pulses[index];
    Watch *watch = &watches[index];
    const SondeVmThread *thread = sonde_threads_find(pulse->key);
    int64_t used_ns = cpu_ns - pulse->cpu_ns;
    SondeLook look;

    count_idle_rounds(pulse, watch);
    pulse->cpu_ns = cpu_ns;
    watch->cpu_credit_ns = add_credit(watch->cpu_credit_ns, used_ns);
    if (thread->tid == own_tid && watch->cpu_credit_ns < step_ns / 2) {
        /* The thread that looks would always find itself running. */
        look = (SondeLook){SONDE_STATE_WAITING, sonde_kept_note(jni, SONDE_NOTE_NO_JAVA_FRAMES)};
        pulse->is_still = true;
    } else {
        pulse->is_still = sonde_look_at(jni, thread, &look);
    }
    if (pulse->is_still) {
        sonde_stretches_see_still(jni, &watch->stretches, round_ns, &look);
        return;
    }
    sonde_stretches_see_active(jni, &watch->stretches, round_ns,
                               running_or_runnable(thread, watch, used_ns));
    sonde_glimpse_request(SONDE_GLIMPSE_WALL, thread);
}

static void settle(JNIEnv *jni, uint32_t index, int64_t time_ns)
{
    Pulse *pulse = &pulses[index];
    Watch *watch = &watches[index];
    int64_t begin_ns = MAX(settled_ns, watch->began_ns);

    count_idle_rounds(pulse, watch);
    sonde_stretches_settle(jni, &watch->stretches, time_ns);
    if (pulse->cpu_ns > watch->recorded_cpu_ns)
        sonde_recorder_event(&cpu_type, (int64_t[]){begin_ns, MAX(time_ns - begin_ns, 1),
                                                    sonde_threads_id(jni, pulse->key),
                                                    pulse->cpu_ns - watch->recorded_cpu_ns});
    watch->recorded_cpu_ns = pulse->cpu_ns;
}

/* Of a thread that came and went between two rounds, only the times are known. */
static void imagine_life(JNIEnv *jni, Watch *watch, int64_t cpu_ns)
{
    int64_t stopped_ns = MIN(watch->began_ns + cpu_ns, watch->ended_ns);
    SondeLook running = {SONDE_STATE_RUNNING}, waiting = {SONDE_STATE_WAITING};

    sonde_stretches_see_still(jni, &watch->stretches, watch->began_ns, &running);
    watch->stretches.open.sightings = 0;
    sonde_stretches_see_still(jni, &watch->stretches, stopped_ns, &waiting);
    watch->stretches.open.sightings = 0;
}

static void finish(JNIEnv *jni, uint32_t index)
{
    Pulse *pulse = &pulses[index];
    Watch *watch = &watches[index];

    pulse->cpu_ns = MAX(pulse->cpu_ns, watch->final_cpu_ns);
    if (watch->stretches.open.state == SONDE_STATE_NONE)
        imagine_life(jni, watch, pulse->cpu_ns - watch->recorded_cpu_ns);
    settle(jni, index, watch->ended_ns);
    sonde_stretches_clear(&watch->stretches);
    pulse->is_begun = pulse->is_still = false;
    pulse->key = 0;
}

static void begin(Pulse *pulse, Watch *watch)
{
    sonde_stretches_begin(&watch->stretches, pulse->key, watch->began_ns);
    watch->cpu_credit_ns = watch->delay_credit_ns = 0;
    watch->delay_ns = SONDE_UNKNOWN;
    pulse->is_begun = true;
}

static void take_glimpse(JNIEnv *jni, SondeGlimpse *glimpse)
{
    SondeStretches *stretches = &watches[glimpse->thread % SONDE_MAX_THREADS].stretches;
    const SondeVmThread *thread = sonde_threads_find(glimpse->thread);

    if (thread && stretches->key == glimpse->thread)
        sonde_stretches_glimpse(jni, stretches,
                                thread->has_ended ? MIN(thread->ended_ns, round_ns) : round_ns,
                                glimpse);
    else
        sonde_kept_unref(glimpse->stack);
}

static void run_round(JNIEnv *jni)
{
    int64_t now_ns = sonde_now_ns();
    step_ns = now_ns - round_ns;
    round_ns = now_ns;
    n_rounds++;
    own_tid = sonde_task_self();

    sonde_stacks_refresh(jni);
    sonde_glimpses_take(jni, SONDE_GLIMPSE_WALL, take_glimpse);
    for (uint32_t i = 0, n = sonde_threads_limit(); i < n; i++) {
        Pulse *pulse = &pulses[i];
        struct timespec time;
        if (!pulse->key)
            continue;
        if (!pulse->is_begun)
            begin(pulse, &watches[i]);

        if (pulse->has_ended) {
            finish(jni, i);
        } else if (clock_gettime(pulse->clock, &time) == 0) {
            int64_t cpu_ns = time.tv_sec * SONDE_SECOND + time.tv_nsec;
            if (pulse->is_still && cpu_ns == pulse->cpu_ns)
                pulse->idle_rounds++;
            else
                examine(jni, i, cpu_ns);
        }
    }
}

static SondePace pace = {run_round, 10 * SONDE_MS};

/* The registry gives an ended thread's place to another after a few refreshes. */
static void drain(JNIEnv *jni)
{
    if (sonde_now_ns() - round_ns > SONDE_SECOND / 2) {
        for (uint32_t i = 0; i < sonde_threads_limit(); i++) {
            if (!pulses[i].key || !pulses[i].has_ended)
                continue;
            if (!pulses[i].is_begun)
                begin(&pulses[i], &watches[i]);
            finish(jni, i);
        }
    }
    sonde_threads_refresh(jni);
    sonde_parked_notice(jni);
}

static void tick(JNIEnv *jni)
{
    int64_t now_ns = sonde_now_ns();

    for (uint32_t i = 0; i < sonde_threads_limit(); i++) {
        if (pulses[i].is_begun && !pulses[i].has_ended)
            settle(jni, i, now_ns);
    }
    settled_ns = now_ns;
    sonde_parked_settle();
    if (n_rounds > 10)
        sonde_recorder_property(
            "wall_interval_ns", "%" PRId64,
            roundup((round_ns - started_ns) / (n_rounds - 1) - SONDE_MS / 2, SONDE_MS));
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    int err = sonde_looks_start(jni, error);
    if (err)
        return err;

    started_ns = settled_ns = round_ns = sonde_now_ns();
    n_rounds = 0;
    err = sonde_threads_observe(jni, &observer);
    if (err) {
        sonde_looks_stop(jni);
        return sonde_fail(error, err, "Threads cannot be watched: %s.", strerror(-err));
    }
    is_started = true;
    sonde_pace_start(&pace, options);
    run_round(jni);
    sonde_parked_start(jni, pace.interval_ns);
    return 0;
}

static void stop(JNIEnv *jni, bool exiting)
{
    sonde_pace_stop(&pace);
    sonde_parked_stop();
    is_started = false;
    sonde_threads_unobserve(jni, &observer);
    run_round(jni);
    sonde_glimpses_cancel(SONDE_GLIMPSE_WALL);
    sonde_looks_stop(jni);
}

const SondeCollector sonde_wall_collector = {
    .name = "wall",
    .start = start,
    .stop = stop,
    .drain = drain,
    .tick = tick,
};
