/* dump.c: the command that records every thread's stack, state and lock at one moment. */
#include <errno.h>
#include <stdlib.h>

#include "agent.h"
#include "command.h"
#include "modes.h"
#include "recorder.h"
#include "threads/census.h"
#include "threads/kept.h"
#include "threads/waits-for.h"
#include "vm/stack.h"
#include "vm/tasks.h"

enum {
    MAX_NAMED_VIRTUAL = 1000,
    MAX_FRAMES = SONDE_MAX_STACK_WORDS / 2 + 1
};

static const SondeField fields[] = {
    {"time_ns", SONDE_FIELD_TIME}, {"thread", SONDE_FIELD_STRING}, {"threads", SONDE_FIELD_NUMBER},
    {"state", SONDE_FIELD_STRING}, {"class", SONDE_FIELD_STRING},  {"owner", SONDE_FIELD_STRING},
    {"stack", SONDE_FIELD_STACK},
};
static const SondeEventType dump_type = {"thread_dump", SONDE_KEEP_LATEST, fields,
                                         SONDE_COUNT(fields)};

typedef struct {
    SondeCrowds crowds;
    bool has_crowds, has_census, is_recorded;
} Dump;

static uint32_t string(const char *text)
{
    return sonde_dictionary_string(sonde_recorder_dictionary(), text);
}

/* To Java, a thread that is asleep in a system call is runnable. */
static SondeState state_of(const SondeWaiter *waiter, SondeKept *stack, jint bits)
{
    SondeState state = sonde_kept_state_given(stack, bits);
    if (state != SONDE_STATE_RUNNABLE || !waiter->java_thread)
        return state;
    if (sonde_kept_state(stack) == SONDE_STATE_WAITING)
        return SONDE_STATE_WAITING;
    return bits & JVMTI_THREAD_STATE_IN_NATIVE &&
                   sonde_task_is_asleep(sonde_java_thread_tid(waiter->java_thread))
               ? SONDE_STATE_IO
               : SONDE_STATE_RUNNING;
}

static void record_thread(JNIEnv *jni, const SondeWaitsFor *graph, const SondeWaiter *waiter,
                          const jvmtiStackInfo *info, int64_t time_ns)
{
    SondeKept *stack = sonde_kept_from_jvmti(jni, info->frame_buffer, info->frame_count);
    SondeState state = state_of(waiter, stack, info->state);
    bool is_blocked = state == SONDE_STATE_BLOCKED || (waiter->is_on_lock && waiter->owner >= 0);
    const SondeWaiter *owner =
        is_blocked && waiter->owner >= 0 ? &graph->threads.items[waiter->owner] : nullptr;

    sonde_recorder_event(
        &dump_type,
        (int64_t[]){time_ns, sonde_waiter_name(jni, waiter), 1, string(sonde_state_names[state]),
                    is_blocked ? sonde_waiter_lock_class(jni, waiter) : 0,
                    owner ? sonde_waiter_name(jni, owner) : 0, sonde_kept_id(stack)});
    sonde_kept_unref(stack);
}

/* One safepoint gives all the stacks. */
static bool record_threads(JNIEnv *jni, const SondeWaitsFor *graph, int64_t time_ns)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jint n = (jint)graph->threads.n;
    jthread *objects = calloc(n, sizeof(jthread));
    jvmtiStackInfo *infos;

    for (jint i = 0; objects && i < n; i++)
        objects[i] = graph->threads.items[i].object;
    bool ok = objects && !(*jvmti)->GetThreadListStackTraces(jvmti, n, objects, MAX_FRAMES, &infos);
    free(objects);
    if (!ok)
        return false;

    for (jint i = 0; i < n; i++) {
        if (infos[i].state & JVMTI_THREAD_STATE_ALIVE)
            record_thread(jni, graph, &graph->threads.items[i], &infos[i], time_ns);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)infos);
    return true;
}

static void record_crowd(JNIEnv *jni, const SondeCrowd *crowd, int64_t time_ns)
{
    SondeKept *stack = sonde_kept_from_jvmti(jni, crowd->frames, crowd->n_frames);
    const char *state = sonde_state_names[sonde_kept_state_given(stack, crowd->state)];

    sonde_recorder_event(&dump_type,
                         (int64_t[]){time_ns, string("[virtual threads]"), crowd->threads,
                                     string(state), 0, 0, sonde_kept_id(stack)});
    sonde_kept_unref(stack);
}

/* Without room, it may not even be known whether there are any. */
static void warn_of_missing(JNIEnv *jni, bool has_virtual)
{
    bool are_missing = !has_virtual && sonde_agent_java_version() >= 21 &&
                       (sonde_census_applies(jni) || !sonde_census_has_room(jni));

    sonde_recorder_property(
        "warning_dump", "%s",
        are_missing
            ? "The thread dump leaves out virtual threads, because the heap was nearly full."
            : "");
}

/* Records nothing if there are too many virtual threads to name, until they come as crowds. */
static void record_dump(JNIEnv *jni, void *data)
{
    Dump *dump = data;
    int64_t time_ns = sonde_now_ns();
    SondeWaitsFor graph;

    sonde_stacks_init(jni);
    if (!sonde_waits_for_init(jni) ||
        !sonde_waits_for_open(jni, dump->has_crowds ? 0 : MAX_NAMED_VIRTUAL, &graph))
        return;
    dump->has_crowds |= graph.lacks_virtual;
    dump->is_recorded = !graph.lacks_virtual && record_threads(jni, &graph, time_ns);
    for (size_t i = 0; dump->is_recorded && i < dump->crowds.n; i++)
        record_crowd(jni, &dump->crowds.items[i], time_ns);
    if (dump->is_recorded)
        warn_of_missing(jni, graph.has_virtual || dump->has_census);
    sonde_waits_for_close(jni, &graph);
}

static void record_and_flush(JNIEnv *jni, void *data)
{
    record_dump(jni, data);
    sonde_modes_flush(jni);
}

static bool is_cancelled(void *call)
{
    return sonde_call_is_cancelled(call);
}

static int run(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    Dump dump = {};

    sonde_agent_run(record_and_flush, &dump);
    if (dump.has_crowds) {
        dump.has_census = sonde_census_crowds(jni, SIZE_MAX, is_cancelled, call, &dump.crowds);
        if (!is_cancelled(call))
            sonde_agent_run(record_and_flush, &dump);
        sonde_crowds_clear(&dump.crowds);
    }
    return dump.is_recorded ? 0 : sonde_fail(error, -EIO, "The JVM did not give its threads.");
}

const SondeCommand sonde_dump_command = {.name = "dump", .slow = true, .run = run};
