/* locks.c: the `locks` mode. It puts what waiting threads have told in order, and at each interval
 * looks at the owners of the locks that they wait for. */
#include <stdlib.h>
#include <string.h>

#include "collector.h"
#include "recorder.h"
#include "threads/census.h"
#include "threads/contention.h"
#include "threads/glimpse.h"
#include "threads/java-fields.h"
#include "threads/look.h"
#include "threads/pace.h"
#include "threads/waiting.h"
#include "threads/waits-for.h"
#include "vm/objects.h"
#include "vm/stack.h"

/* A beginning can be read after its end, if a writer that shares its lane is descheduled. */
#define KEEP_LONE_END_NS (500 * SONDE_MS)

typedef struct {
    SondeWaitStart start;
    SondeWho owner;
} Beginning;

typedef struct {
    int64_t time_ns;
    uint64_t thread;
    Beginning *beginning; /* or else it is a sight, or else an end */
    SondeKept *sight;
    bool has_lock;
} Step;

static SONDE_ARRAY(Step) steps;

static void drop(JNIEnv *jni, const Step *step)
{
    if (step->beginning && step->beginning->start.blocker)
        (*jni)->DeleteWeakGlobalRef(jni, step->beginning->start.blocker);
    if (step->beginning)
        sonde_kept_unref(step->beginning->start.stack);
    sonde_kept_unref(step->sight);
    free(step->beginning);
}

static void add_step(JNIEnv *jni, Step step)
{
    if (!SONDE_PUSH(steps, step))
        drop(jni, &step);
}

/* The JVM calls those, so they count as native frames. */
static bool is_in_initializer(const SondeKept *stack)
{
    const SondeDictionary *dictionary = sonde_recorder_dictionary();
    size_t n;
    const uint32_t *frames = sonde_kept_frames(stack, &n);

    for (size_t i = 0; i < n; i++) {
        const SondeMethod *method =
            &dictionary->methods.items[dictionary->frames.items[frames[i]].method];
        if (strcmp(dictionary->strings.items[method->name], "<clinit>") == 0)
            return true;
    }
    return false;
}

static uint32_t pin_cause(const SondeWaitRecord *record, const SondeKept *stack)
{
    const char *cause = is_in_initializer(stack)           ? "class initializer"
                        : record->pin == SONDE_PIN_MONITOR ? "synchronized"
                                                           : "native frame";
    return sonde_dictionary_string(sonde_recorder_dictionary(), cause);
}

static void read_record(const void *bytes, size_t size, void *data)
{
    const SondeWaitRecord *record = bytes;
    JNIEnv *jni = data;
    Step step = {record->time_ns, record->waiter.key,
                 .has_lock = record->kind == SONDE_WAIT_ENDS_WITH_LOCK};
    if (size < sizeof *record) {
        add_step(jni, step);
        return;
    }

    step.beginning = malloc(sizeof *step.beginning);
    if (!step.beginning)
        return;
    SondeKept *whole =
        sonde_kept_new(jni, record->words, (size - sizeof *record) / sizeof(uint64_t));
    *step.beginning = (Beginning){
        {record->waiter, sonde_kept_without_locking(whole), record->lock, record->blocker,
         sonde_lock_label(record->signature), record->pin ? pin_cause(record, whole) : 0,
         /* It was counted as it tried to unmount. */
         .counts = !record->pin || record->kind == SONDE_WAIT_FOR_MONITOR},
        record->owner.who};
    sonde_kept_unref(whole);
    add_step(jni, step);
}

static void take_glimpse(JNIEnv *jni, SondeGlimpse *glimpse)
{
    if (glimpse->stack)
        add_step(jni, (Step){glimpse->time_ns, glimpse->who.key, .sight = glimpse->stack});
}

static int compare_steps(const void *a, const void *b)
{
    int64_t first = ((const Step *)a)->time_ns, second = ((const Step *)b)->time_ns;
    return (first > second) - (first < second);
}

/* Returns false to keep it for the next time. */
static bool take_step(JNIEnv *jni, const Step *step, int64_t horizon_ns)
{
    if (step->time_ns > horizon_ns)
        return false;
    if (step->beginning) {
        sonde_contention_begin(jni, step->time_ns, &step->beginning->start,
                               &step->beginning->owner);
        free(step->beginning);
    } else if (step->sight) {
        sonde_contention_see(jni, step->time_ns, step->thread, step->sight);
        sonde_kept_unref(step->sight);
    } else if (!sonde_contention_end(jni, step->time_ns, step->thread, step->has_lock)) {
        return horizon_ns - step->time_ns > KEEP_LONE_END_NS;
    }
    return true;
}

/* Returns the time up to which all is known. */
static int64_t catch_up(JNIEnv *jni)
{
    int64_t horizon_ns = sonde_now_ns();
    size_t n_left = 0;

    sonde_stacks_refresh(jni);
    sonde_queue_drain(&sonde_waits, read_record, jni);
    sonde_glimpses_take(jni, SONDE_GLIMPSE_LOCKS, take_glimpse);
    if (steps.n > 1)
        qsort(steps.items, steps.n, sizeof *steps.items, compare_steps);
    for (size_t i = 0; i < steps.n; i++) {
        if (!take_step(jni, &steps.items[i], horizon_ns))
            steps.items[n_left++] = steps.items[i];
    }
    steps.n = n_left;

    if (sonde_queue_take_lost(&sonde_waits)) {
        sonde_contention_doubt_all();
        sonde_recorder_property("warning_waits_lost", "Waits for locks came faster than the agent "
                                                      "could store them, and some are missing.");
    }
    return horizon_ns;
}

/* Looking at locks */

/* A monitor does not name an owner that has been unmounted since before anyone waited for it. That
 * is still the one that was `known`. */
static void find_owner(JNIEnv *jni, uint64_t lock, jweak blocker, const SondeWho *known,
                       SondeOwner *owner)
{
    jobject object = blocker ? (*jni)->NewLocalRef(jni, blocker) : nullptr;
    SondeMonitor monitor;

    *owner = (SondeOwner){};
    if (object) {
        sonde_owner_of_lock(jni, object, owner);
        (*jni)->DeleteLocalRef(jni, object);
    } else if (!blocker && sonde_monitor_read(lock, false, &monitor)) {
        sonde_owner_of_monitor(jni, &monitor, owner);
        if (!owner->who.key && sonde_monitor_needs_lock_stacks(&monitor) &&
            sonde_who_is_virtual(known))
            owner->who = *known;
    }
}

/* nullptr if it is running. Then its stack comes later, as a glimpse. */
static SondeKept *stack_of(JNIEnv *jni, const SondeOwner *owner, SondeOwnerField field)
{
    const SondeVmThread *thread = sonde_threads_find(owner->carrier);
    SondeLook look;

    if (!thread) {
        jthread unmounted = sonde_owners_recall(jni, owner->who.key);
        SondeKept *stack = unmounted ? sonde_kept_of_thread(jni, unmounted) : nullptr;
        (*jni)->DeleteLocalRef(jni, unmounted);
        return stack;
    }
    if (!sonde_look_at(jni, thread, &look))
        sonde_glimpse_request_while_held(thread, field);
    else if (look.who.key != owner->who.key)
        sonde_kept_move(&look.stack, nullptr);
    return look.stack;
}

static bool read_owner(JNIEnv *jni, uint64_t lock, jweak blocker, SondeWho *who, SondeKept **stack)
{
    SondeOwnerField field = {blocker, blocker
                                          ? (uintptr_t)sonde_object_offset(sonde_java_owner_field())
                                          : sonde_monitor_owner_address(lock)};
    SondeOwner owner, later;

    find_owner(jni, lock, blocker, who, &owner);
    *who = owner.who;
    *stack = owner.who.key ? stack_of(jni, &owner, field) : nullptr;
    if (!*stack)
        return true;

    /* It may have let go meanwhile, and stopped somewhere else. */
    find_owner(jni, lock, blocker, who, &later);
    if (later.who.key != owner.who.key)
        sonde_kept_move(stack, nullptr);
    return *stack != nullptr;
}

static bool goes_on(JNIEnv *jni, uint64_t waiter, uint64_t lock)
{
    const SondeVmThread *thread = sonde_threads_find(waiter);
    jthread object = thread && thread->object ? (*jni)->NewLocalRef(jni, thread->object) : nullptr;
    if (!object)
        return false;

    jobject blocker = sonde_java_blocker(jni, object);
    bool is_waiting =
        blocker ? sonde_lock_number(blocker) == lock
                : sonde_java_status(jni, object) & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
    (*jni)->DeleteLocalRef(jni, blocker);
    (*jni)->DeleteLocalRef(jni, object);
    return is_waiting;
}

static void run_round(JNIEnv *jni)
{
    int64_t time_ns = catch_up(jni);

    sonde_contention_verify(jni, time_ns, goes_on);
    sonde_contention_poll(jni, time_ns, read_owner);
}

/* Waits are timed exactly whatever the pace, which only decides how often owners' stacks are seen.
 */
static SondePace pace = {run_round, 25 * SONDE_MS};

/* Whoever starts the mode on an application that has stalled wants the waits that are under way. */
static void adopt_wait(JNIEnv *jni, const SondeWaiter *waiter, int64_t time_ns)
{
    const SondeVmThread *thread =
        sonde_threads_find_tid(sonde_java_thread_tid(waiter->java_thread));
    jobject blocker = waiter->is_on_lock ? sonde_java_blocker(jni, waiter->object) : nullptr;
    SondeLook look;

    if (thread && (blocker || waiter->monitor) && sonde_look_at(jni, thread, &look)) {
        SondeWaitStart start = {look.who,
                                sonde_kept_without_locking(look.stack),
                                blocker ? sonde_lock_number(blocker) : waiter->monitor,
                                blocker ? (*jni)->NewWeakGlobalRef(jni, blocker) : nullptr,
                                sonde_waiter_lock_class(jni, waiter),
                                .counts = true,
                                .is_doubtful = true};
        sonde_contention_begin(jni, time_ns, &start, &(SondeWho){});
        sonde_kept_unref(look.stack);
    }
    (*jni)->DeleteLocalRef(jni, blocker);
}

static void adopt_waits(JNIEnv *jni, int64_t time_ns)
{
    SondeWaitsFor graph;

    if (!sonde_waits_for_init(jni) || !sonde_waits_for_open(jni, 0, &graph))
        return;
    for (size_t i = 0; i < graph.threads.n; i++) {
        if (graph.threads.items[i].monitor || graph.threads.items[i].is_on_lock)
            adopt_wait(jni, &graph.threads.items[i], time_ns);
    }
    sonde_waits_for_close(jni, &graph);
}

/* The collector */

static void discard_steps(JNIEnv *jni)
{
    sonde_queue_drain(&sonde_waits, read_record, jni);
    while (steps.n > 0)
        drop(jni, &steps.items[--steps.n]);
    free(steps.items);
    memset(&steps, 0, sizeof steps);
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    int err = sonde_looks_start(jni, error);
    if (err)
        return err;

    discard_steps(jni);
    sonde_census_applies(jni);
    int64_t time_ns = sonde_now_ns();
    err = sonde_waiting_start(jni, error);
    if (err) {
        sonde_looks_stop(jni);
        return err;
    }
    adopt_waits(jni, time_ns);
    run_round(jni);
    sonde_pace_start(&pace, options);
    return 0;
}

static void stop(JNIEnv *jni, bool exiting)
{
    sonde_pace_stop(&pace);
    int64_t time_ns = catch_up(jni);
    sonde_waiting_stop();
    sonde_contention_clear(jni, time_ns);
    discard_steps(jni);
    sonde_glimpses_cancel(SONDE_GLIMPSE_LOCKS);
    sonde_owners_forget(jni);
    sonde_looks_stop(jni);
}

static void drain(JNIEnv *jni)
{
    sonde_threads_refresh(jni);
    sonde_census_applies(jni);
    catch_up(jni);
}

static void tick(JNIEnv *jni)
{
    sonde_contention_settle(jni, catch_up(jni));
}

const SondeCollector sonde_locks_collector = {
    .name = "locks",
    .start = start,
    .stop = stop,
    .drain = drain,
    .tick = tick,
};
