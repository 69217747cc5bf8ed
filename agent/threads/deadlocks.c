/* deadlocks.c: looks for cycles among waiting threads, each second and with no mode on.
 *
 * Threads run on while they are read, so a cycle may be made of waits that never overlapped. It
 * counts only if it reads the same again and again while none of its threads uses any CPU time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "collector.h"
#include "recorder.h"
#include "threads/java-fields.h"
#include "threads/kept.h"
#include "threads/waits-for.h"
#include "vm/stack.h"
#include "vm/tasks.h"

enum {
    MAX_VIRTUAL_THREADS = 10000,
    REST_PER_CENSUS = 200, /* times what the last search with virtual threads took */
    MAX_KEPT_THREADS = 1000,
    READINGS = 5,
    ATTEMPTS = 3
};

typedef struct {
    uint32_t thread, owner, class;
    SondeKept *stack;
} Member;

typedef struct {
    uint64_t identity;
    int64_t found_ns, ended_ns;          /* the end is 0 while it lasts */
    bool is_seen, was_seen, has_virtual; /* in this search, and in the last */
    size_t first_member, n_members;
} Deadlock;

static const SondeField fields[] = {
    {"cycle", SONDE_FIELD_NUMBER},       {"time_ns", SONDE_FIELD_TIME},
    {"duration_ns", SONDE_FIELD_NUMBER}, {"thread", SONDE_FIELD_STRING},
    {"owner", SONDE_FIELD_STRING},       {"class", SONDE_FIELD_STRING},
    {"stack", SONDE_FIELD_STACK},
};
static const SondeEventType deadlock_type = {"deadlock", SONDE_KEEP_LATEST, fields,
                                             SONDE_COUNT(fields)};

static SONDE_ARRAY(Deadlock) deadlocks;
static SONDE_ARRAY(Member) members;
static int64_t census_due_ns;
static bool has_changed;

/* A wait with a timeout ends by itself. */
static int awaited_by(const SondeWaitsFor *graph, int place)
{
    const SondeWaiter *waiter = &graph->threads.items[place];
    return waiter->state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT ? -1 : waiter->owner;
}

typedef SONDE_ARRAY(int) Cycle;

static uint64_t identity_of(const SondeWaitsFor *graph, const Cycle *cycle)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < cycle->n; i++)
        sum += sonde_hash(&graph->threads.items[cycle->items[i]].id, sizeof(int64_t));
    return sum;
}

static int64_t cpu_time_of(const SondeWaitsFor *graph, const Cycle *cycle)
{
    int64_t sum_ns = 0;
    for (size_t i = 0; i < cycle->n; i++) {
        pid_t tid = sonde_java_thread_tid(graph->threads.items[cycle->items[i]].java_thread);
        struct timespec time;
        if (tid && clock_gettime(sonde_task_cpu_clock(tid), &time) == 0)
            sum_ns += time.tv_sec * SONDE_SECOND + time.tv_nsec;
    }
    return sum_ns;
}

static bool reads_the_same(JNIEnv *jni, SondeWaitsFor *graph, const Cycle *cycle)
{
    for (size_t i = 0; i < READINGS * cycle->n; i++) {
        int place = cycle->items[i % cycle->n];
        sonde_waits_for_read(jni, graph, place);
        if (awaited_by(graph, place) != cycle->items[(i + 1) % cycle->n])
            return false;
    }
    return true;
}

/* HotSpot wakes one waiter of each monitor now and then, so it may take another attempt. */
static bool is_real(JNIEnv *jni, SondeWaitsFor *graph, const Cycle *cycle)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int64_t before_ns = cpu_time_of(graph, cycle);
        if (!reads_the_same(jni, graph, cycle))
            return false;
        if (cpu_time_of(graph, cycle) == before_ns)
            return true;
    }
    return false;
}

static void keep(JNIEnv *jni, const SondeWaitsFor *graph, const Cycle *cycle)
{
    Deadlock deadlock = {identity_of(graph, cycle), sonde_now_ns(), .is_seen = true,
                         .first_member = members.n, .n_members = cycle->n};
    if (!SONDE_RESERVE(members, members.n + cycle->n) || !SONDE_RESERVE(deadlocks, deadlocks.n + 1))
        return;

    sonde_stacks_init(jni);
    for (size_t i = 0; i < cycle->n; i++) {
        const SondeWaiter *waiter = &graph->threads.items[cycle->items[i]];
        members.items[members.n++] = (Member){
            sonde_waiter_name(jni, waiter),
            sonde_waiter_name(jni, &graph->threads.items[waiter->owner]),
            sonde_waiter_lock_class(jni, waiter),
            sonde_kept_of_thread(jni, waiter->object),
        };
        deadlock.has_virtual |= waiter->is_virtual;
    }
    deadlocks.items[deadlocks.n++] = deadlock;
    has_changed = true;
}

static void examine(JNIEnv *jni, SondeWaitsFor *graph, const Cycle *cycle)
{
    uint64_t identity = identity_of(graph, cycle);
    for (Deadlock *known = deadlocks.items; known < deadlocks.items + deadlocks.n; known++) {
        if (known->identity == identity && !known->ended_ns) {
            known->is_seen = true;
            return;
        }
    }
    if (!is_real(jni, graph, cycle))
        return;
    if (members.n < MAX_KEPT_THREADS)
        keep(jni, graph, cycle);
    else
        sonde_recorder_property("warning_deadlocks",
                                "More than %d threads have deadlocked. The rest are not listed.",
                                MAX_KEPT_THREADS);
}

static void find_cycles(JNIEnv *jni, SondeWaitsFor *graph)
{
    int *reached_from = calloc(graph->threads.n, sizeof(int)); /* the start, plus 1 */
    Cycle cycle = {};

    for (int start = 0; reached_from && start < (int)graph->threads.n; start++) {
        int place = start;
        for (; place >= 0 && !reached_from[place]; place = awaited_by(graph, place))
            reached_from[place] = start + 1;
        if (place < 0 || reached_from[place] != start + 1 ||
            !SONDE_RESERVE(cycle, graph->threads.n))
            continue;

        cycle.n = 0;
        do {
            cycle.items[cycle.n++] = place;
            place = awaited_by(graph, place);
        } while (place != cycle.items[0]);
        examine(jni, graph, &cycle);
    }
    free(cycle.items);
    free(reached_from);
}

/* An interrupt can end a deadlock of java.util.concurrent locks. A collection can hide an unmounted
 * thread's locks from one search. */
static void notice_ends(bool saw_all_virtual)
{
    for (Deadlock *known = deadlocks.items; known < deadlocks.items + deadlocks.n; known++) {
        bool is_gone = !known->has_virtual || (saw_all_virtual && !known->was_seen);
        if (!known->is_seen && !known->ended_ns && is_gone) {
            known->ended_ns = sonde_now_ns();
            has_changed = true;
        }
        known->was_seen = known->is_seen || (known->was_seen && !saw_all_virtual);
        known->is_seen = false;
    }
}

static void record(void)
{
    for (size_t i = 0; i < deadlocks.n; i++) {
        const Deadlock *known = &deadlocks.items[i];
        int64_t duration_ns = known->ended_ns ? known->ended_ns - known->found_ns : SONDE_UNKNOWN;
        for (size_t j = 0; j < known->n_members; j++) {
            const Member *member = &members.items[known->first_member + j];
            sonde_recorder_event(&deadlock_type,
                                 (int64_t[]){(int64_t)i + 1, known->found_ns, duration_ns,
                                             member->thread, member->owner, member->class,
                                             sonde_kept_id(member->stack)});
        }
    }
    has_changed = false;
}

/* Without its virtual thread, a carrier would be taken for the one that waits. */
static void drop_carriers(JNIEnv *jni, SondeWaitsFor *graph)
{
    for (size_t i = 0; i < graph->threads.n; i++) {
        SondeWaiter *waiter = &graph->threads.items[i];
        char signature[64];
        if (waiter->owner < 0)
            continue;
        sonde_java_signature(jni, waiter->object, signature, sizeof signature);
        if (strcmp(signature, "Ljdk/internal/misc/CarrierThread;") == 0)
            waiter->owner = -1;
    }
}

static void tick(JNIEnv *jni)
{
    int64_t start_ns = sonde_now_ns();
    SondeWaitsFor graph;
    if (!sonde_waits_for_open(jni, start_ns >= census_due_ns ? MAX_VIRTUAL_THREADS : 0, &graph))
        return;

    /* A few cost nothing, though the first listing is slow as it loads classes. */
    if (graph.n_virtual > MAX_VIRTUAL_THREADS / 20)
        census_due_ns = start_ns + (sonde_now_ns() - start_ns) * REST_PER_CENSUS;
    if (!graph.has_virtual)
        drop_carriers(jni, &graph);
    find_cycles(jni, &graph);
    notice_ends(graph.has_virtual && !graph.lacks_virtual);
    if (graph.lacks_virtual)
        sonde_recorder_property("warning_deadlocks",
                                "Only %d of the virtual threads were searched for deadlocks.",
                                MAX_VIRTUAL_THREADS);
    sonde_waits_for_close(jni, &graph);
    if (has_changed)
        record();
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    if (!sonde_waits_for_init(jni))
        return sonde_fail(error, -ENOTSUP,
                          "Deadlocks cannot be found on this JVM, whose threads are laid out in a "
                          "way that Sonde does not know.");
    has_changed = deadlocks.n > 0;
    return 0;
}

/* A reset empties the recorder's list, but ends no deadlock. */
static void reset(JNIEnv *jni)
{
    size_t n_kept = 0;

    members.n = 0;
    for (size_t i = 0; i < deadlocks.n; i++) {
        Deadlock known = deadlocks.items[i];
        const Member *first = &members.items[known.first_member];
        if (known.ended_ns) {
            for (size_t j = 0; j < known.n_members; j++)
                sonde_kept_unref(first[j].stack);
            continue;
        }
        memmove(&members.items[members.n], first, known.n_members * sizeof *first);
        known.first_member = members.n;
        members.n += known.n_members;
        deadlocks.items[n_kept++] = known;
    }
    deadlocks.n = n_kept;
    has_changed = n_kept > 0;
}

const SondeCollector sonde_deadlocks_collector = {
    .name = "deadlocks",
    .always_on = true,
    .start = start,
    .tick = tick,
    .reset = reset,
};
