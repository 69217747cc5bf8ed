#include "telemetry/pauses.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "agent.h"
#include "vm/counters.h"
#include "vm/vmstructs.h"

enum {
    RING_SLOTS = 1024,
    G1_WINDOW_WORDS = 64,
    COUNT_BITS = 20,
};

static jvmtiEnv *jvmti;
static bool is_listening;

static struct {
    SondeCounter runs[SONDE_N_PAUSE_KINDS], ns[SONDE_N_PAUSE_KINDS];
    SondeCounter safepoints, sync_ns;
    const char *cause, *last_cause;
} counters;

/* The JVM's one VM thread writes, and the agent's thread reads. */
static SondePause ring[RING_SLOTS];
static atomic_uint head, tail;
static _Atomic uint64_t lost;
static atomic_bool checking;

/* The safepoints that are accounted for, as read_safepoints() gives them. */
static _Atomic uint64_t seen_safepoints;

/* The other module that listens. Its end is called from ours, so that the pause includes it. */
static _Atomic jvmtiEventGarbageCollectionStart guest_begins;
static _Atomic jvmtiEventGarbageCollectionFinish guest_ends;

/* The VM thread's own. */
static SondePause current;
static jvmtiEnv *guest; /* if it has heard of this pause's beginning */
static const volatile uint32_t *g1_window;
static uint32_t g1_before[G1_WINDOW_WORDS];

/* The JVM's total time to safepoint, with their number in the low bits. Both may wrap. */
static uint64_t read_safepoints(void)
{
    return counters.safepoints && counters.sync_ns
               ? ((uint64_t)*counters.sync_ns << COUNT_BITS) + *counters.safepoints
               : 0;
}

/* The total tells of this safepoint if all others are accounted for. */
static int64_t take_time_to_safepoint(void)
{
    uint64_t now = read_safepoints(), added = now - atomic_exchange(&seen_safepoints, now);

    return added % (1 << COUNT_BITS) == 1 ? (int64_t)(added >> COUNT_BITS) : SONDE_UNKNOWN;
}

void sonde_pauses_pass_safepoints(JNIEnv *jni)
{
    uint64_t seen = seen_safepoints, now = read_safepoints();

    /* This call waits for a safepoint that has been counted, but not yet timed. */
    (*jni)->IsSameObject(jni, nullptr, nullptr);
    if (now == read_safepoints())
        atomic_compare_exchange_strong(&seen_safepoints, &seen, now);
}

/* G1 counts the marking cycles that it has started and completed in two adjacent fields. They are
 * not exported, but lie shortly after one that is, and no other pair there goes from (n, n) to
 * (n + 1, n). */
static bool g1_started_marking(void)
{
    for (int i = 0; g1_window && i + 1 < G1_WINDOW_WORDS; i++) {
        uint32_t n = g1_before[i];
        if (g1_before[i + 1] == n && g1_window[i] == n + 1 && g1_window[i + 1] == n)
            return true;
    }
    return false;
}

static void JNICALL on_pause_begin(jvmtiEnv *env)
{
    current = (SondePause){.begin_ns = sonde_now_ns()};
    current.before = sonde_occupancy_read();
    current.to_safepoint_ns = take_time_to_safepoint();
    for (int i = 0; i < SONDE_N_PAUSE_KINDS; i++) {
        current.kinds[i].total_runs = sonde_counter_read(counters.runs[i]);
        current.kinds[i].ns = sonde_counter_read(counters.ns[i]);
    }
    for (int i = 0; g1_window && i < G1_WINDOW_WORDS; i++)
        g1_before[i] = g1_window[i];
}

/* The JVM calls this after on_pause_begin(), whose environment is the older. */
static void JNICALL on_guest_begin(jvmtiEnv *env)
{
    guest = env;
    guest_begins(env);
}

static void count_runs(SondePause *pause)
{
    for (int i = 0; i < SONDE_N_PAUSE_KINDS; i++) {
        if (!counters.runs[i] || !counters.ns[i])
            continue;
        pause->kinds[i].runs = *counters.runs[i] - pause->kinds[i].total_runs;
        pause->kinds[i].total_runs += pause->kinds[i].runs;
        pause->kinds[i].ns = *counters.ns[i] - pause->kinds[i].ns;
    }
}

/* A collection that stops the world has put the cause back by now; a concurrent one has not. */
static void read_cause(SondePause *pause)
{
    if (counters.cause && counters.last_cause)
        snprintf(pause->cause, sizeof pause->cause, "%s",
                 strcmp(counters.cause, "No GC") != 0 ? counters.cause : counters.last_cause);
    if (checking && sonde_cause_is_request(pause->cause))
        snprintf(pause->cause, sizeof pause->cause, SONDE_CHECK_CAUSE);
}

static bool needs_prompt_look(const SondePause *pause)
{
    return sonde_gc_kind() == SONDE_GC_Z || sonde_gc_kind() == SONDE_GC_SHENANDOAH ||
           pause->kinds[SONDE_PAUSE_FULL].runs > 0;
}

static void JNICALL on_pause_end(jvmtiEnv *env)
{
    unsigned at = atomic_load_explicit(&head, memory_order_relaxed);
    unsigned waiting = at - atomic_load_explicit(&tail, memory_order_acquire);

    if (guest)
        guest_ends(guest);
    guest = nullptr;
    if (!current.begin_ns)
        return;
    current.after = sonde_occupancy_read();
    current.starts_g1_marking = g1_started_marking();
    count_runs(&current);
    read_cause(&current);
    /* The JVM's beans remember only the last collection of each kind. Waking may cost this thread
     * its CPU, so it is timed too; the agent's thread waits for the pause's end before it looks. */
    if (waiting > RING_SLOTS / 4 || needs_prompt_look(&current))
        sonde_agent_wake();
    current.end_ns = sonde_now_ns();

    if (waiting == RING_SLOTS) {
        lost++;
    } else {
        ring[at % RING_SLOTS] = current;
        atomic_store_explicit(&head, at + 1, memory_order_release);
    }
    current.begin_ns = 0;
}

static void find_counters(void)
{
    for (int i = 0; i < SONDE_N_PAUSE_KINDS; i++) {
        counters.runs[i] = sonde_vm_counter("sun.gc.collector.%d.invocations", i);
        counters.ns[i] = sonde_vm_counter("sun.gc.collector.%d.time", i);
    }
    counters.safepoints = sonde_vm_counter("sun.rt.safepoints");
    counters.sync_ns = sonde_vm_counter("sun.rt.safepointSyncTime");
    counters.cause = sonde_vm_counter_text("sun.gc.cause");
    counters.last_cause = sonde_vm_counter_text("sun.gc.lastCause");
    seen_safepoints = read_safepoints();

    int offset = sonde_vm_offset("G1CollectedHeap::_monitoring_support G1CollectedHeap::_g1mm");
    if (sonde_gc_kind() == SONDE_GC_G1 && sonde_collected_heap() && offset >= 0 &&
        offset + (int)sizeof g1_before <= sonde_vm_type_size("G1CollectedHeap"))
        g1_window = (const uint32_t *)(sonde_collected_heap() + offset);
}

static bool set_event(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event)
{
    return (*env)->SetEventNotificationMode(env, mode, event, nullptr) == JVMTI_ERROR_NONE;
}

static bool listen_with(jvmtiEnv *env, jvmtiEventGarbageCollectionStart begins,
                        jvmtiEventGarbageCollectionFinish ends)
{
    static const jvmtiCapabilities wanted = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = begins,
                                     .GarbageCollectionFinish = ends};

    return env && !(*env)->AddCapabilities(env, &wanted) &&
           !(*env)->SetEventCallbacks(env, &callbacks, sizeof callbacks) &&
           set_event(env, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START) &&
           (!ends || set_event(env, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH));
}

bool sonde_pauses_listen(jvmtiEnv *env, jvmtiEventGarbageCollectionStart begins,
                         jvmtiEventGarbageCollectionFinish ends)
{
    guest_begins = begins;
    guest_ends = ends;
    return is_listening && listen_with(env, on_guest_begin, nullptr);
}

void sonde_pauses_ignore(jvmtiEnv *env)
{
    if (env) {
        set_event(env, JVMTI_DISABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
        set_event(env, JVMTI_DISABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START);
    }
}

int sonde_pauses_start(void)
{
    if (!jvmti) {
        sonde_occupancy_init();
        find_counters();
        jvmti = sonde_agent_new_jvmti();
    }
    is_listening = listen_with(jvmti, on_pause_begin, on_pause_end);
    return is_listening ? 0 : -ENOTSUP;
}

void sonde_pauses_stop(void)
{
    sonde_pauses_ignore(jvmti);
    is_listening = false;
}

bool sonde_pauses_take(SondePause *pause)
{
    unsigned at = atomic_load_explicit(&tail, memory_order_relaxed);

    if (at == atomic_load_explicit(&head, memory_order_acquire))
        return false;
    *pause = ring[at % RING_SLOTS];
    atomic_store_explicit(&tail, at + 1, memory_order_release);
    return true;
}

uint64_t sonde_pauses_lost(void)
{
    return lost;
}

void sonde_pauses_set_checking(bool is_checking)
{
    checking = is_checking;
}

bool sonde_cause_is_request(const char *cause)
{
    return strstr(cause, "System.gc") || strstr(cause, "ForceGarbageCollection") ||
           strstr(cause, "Diagnostic Command") || strcmp(cause, SONDE_CHECK_CAUSE) == 0;
}
