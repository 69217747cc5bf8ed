#include "threads/parked.h"

#include <pthread.h>
#include <sys/param.h>

#include <sonde/clock.h>

#include "recorder.h"
#include "threads/census.h"
#include "threads/kept.h"
#include "threads/pace.h"
#include "threads/who.h"
#include "vm/stack.h"

#define MIN_PERIOD_NS (50 * SONDE_MS)
/* A census holds for this long if the heap has no room for the next, as before a collection. */
#define GRACE_NS (500 * SONDE_MS)

enum {
    MAX_EXAMINED = 1000,
    REST_PER_CENSUS = 30 /* times the CPU time that the last one took */
};

typedef struct {
    SondeKept *stack;
    int64_t threads;
} Group;

typedef struct {
    SondeCrowds crowds;
    unsigned run;
    bool is_taken;
} Result;

static SONDE_ARRAY(Group) groups; /* the last census, which holds until the next */
static _Atomic int64_t period_ns;
static int64_t recorded_ns, taken_ns;
static bool is_new;

/* The worker ends with the mode, since the JVM's exit would wait for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uv_cond_t run_changed;
static atomic_uint run;
static bool has_worker, can_rest;

static void record(int64_t now_ns)
{
    uint32_t label = sonde_dictionary_string(sonde_recorder_dictionary(), SONDE_PARKED_LABEL);

    for (const Group *group = groups.items; group < groups.items + groups.n; group++)
        sonde_recorder_sample(SONDE_MEASURE_WALL,
                              &(SondeSample){recorded_ns, group->threads * (now_ns - recorded_ns),
                                             is_new ? group->threads : 0, sonde_who_parked_id(),
                                             sonde_kept_id(group->stack), label});
    recorded_ns = now_ns;
    is_new = false;
}

static void forget(void)
{
    while (groups.n > 0)
        sonde_kept_unref(groups.items[--groups.n].stack);
}

static void take_result(JNIEnv *jni, void *data)
{
    const Result *result = data;
    if (result->run != run || (!result->is_taken && sonde_now_ns() - taken_ns < GRACE_NS))
        return;

    if (result->is_taken)
        taken_ns = sonde_now_ns();
    else if (!sonde_agent_is_ending())
        sonde_recorder_property(
            "warning_wall_parked",
            "Parked virtual threads are missing from the time in which the heap was nearly full.");
    record(sonde_now_ns());
    forget();
    sonde_stacks_refresh(jni);
    for (size_t i = 0; i < result->crowds.n; i++) {
        const SondeCrowd *crowd = &result->crowds.items[i];
        Group group = {sonde_kept_from_jvmti(jni, crowd->frames, crowd->n_frames), crowd->threads};
        if (!SONDE_PUSH(groups, group))
            sonde_kept_unref(group.stack);
    }
    is_new = true;
}

static bool is_over(void *result)
{
    return ((const Result *)result)->run != run;
}

static void rest(Result *result, int64_t duration_ns)
{
    int64_t end_ns = sonde_now_ns() + duration_ns;

    pthread_mutex_lock(&lock);
    for (int64_t left_ns; !is_over(result) && (left_ns = end_ns - sonde_now_ns()) > 0;)
        uv_cond_timedwait(&run_changed, &lock, left_ns);
    pthread_mutex_unlock(&lock);
}

static void take_censuses(JNIEnv *jni, void *own_run)
{
    Result result = {.run = (uintptr_t)own_run};

    /* The first is slow because it loads classes. */
    for (bool is_first = true; !is_over(&result); is_first = false) {
        int64_t before_ns = sonde_own_cpu_ns();
        result.is_taken = sonde_census_crowds(jni, MAX_EXAMINED, is_over, &result, &result.crowds);
        int64_t cost_ns = is_first ? 0 : sonde_own_cpu_ns() - before_ns;
        if (!is_over(&result))
            sonde_agent_run(take_result, &result);
        sonde_crowds_clear(&result.crowds);
        rest(&result, MAX(period_ns, cost_ns * REST_PER_CENSUS));
    }
}

void sonde_parked_notice(JNIEnv *jni)
{
    if (can_rest && !has_worker && sonde_census_applies(jni) && sonde_census_has_room(jni))
        has_worker = !sonde_agent_spawn(jni, "Sonde census", take_censuses, (void *)(uintptr_t)run);
}

void sonde_parked_start(JNIEnv *jni, int64_t interval_ns)
{
    can_rest = can_rest || uv_cond_init(&run_changed) == 0;
    period_ns = MAX(interval_ns, MIN_PERIOD_NS);
    sonde_parked_notice(jni);
}

void sonde_parked_settle(void)
{
    record(sonde_now_ns());
}

void sonde_parked_stop(void)
{
    sonde_parked_settle();
    forget();
    has_worker = false;

    pthread_mutex_lock(&lock);
    run++;
    if (can_rest)
        uv_cond_broadcast(&run_changed);
    pthread_mutex_unlock(&lock);
}
