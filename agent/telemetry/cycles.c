#include "telemetry/cycles.h"

#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "telemetry/beans.h"
#include "vm/counters.h"
#include "vm/vmstructs.h"

enum {
    MAX_OPENINGS = 256
};

/* The beans' clock counts milliseconds, and is matched to ours within about as much. */
#define CLOCK_SLACK_NS (3 * SONDE_MS)

/* A pause that began a marking. */
typedef struct {
    int64_t time_ns, used_bytes;
    uint32_t cause;
} Opening;

typedef struct {
    const char *const *bean_names;
    jobject bean;
    int64_t number;  /* of the last cycle that was recorded */
    Opening openings[MAX_OPENINGS]; /* of cycles that have not been recorded */
    size_t n_openings;
    uint32_t cause;
} Track;

static Track tracks[] = {
    {(const char *const[]){"ZGC Major Cycles", "ZGC Cycles", "ZGC", "Shenandoah Cycles", NULL}},
    {(const char *const[]){"ZGC Minor Cycles", NULL}},
};
static int64_t beans_origin_ns = SONDE_UNKNOWN;

uint32_t sonde_g1_cycle_step(const SondePause *pause, SondePauseKind kind, uint32_t cause,
                             SondeCycleSink sink)
{
    static SondeCycle cycle;
    static int steps;

    if (kind == SONDE_PAUSE_YOUNG) {
        if (pause->starts_g1_marking && steps == 0)
            cycle = (SondeCycle){pause->end_ns, 0, "G1 Marking", cause, pause->after.used_bytes};
        return cause;
    }

    /* Remark and Cleanup; JDK 8 does not tell of the second. A full collection cuts it short. */
    uint32_t cycle_cause = cycle.cause;
    if (kind == SONDE_PAUSE_CONCURRENT && ++steps < (sonde_agent_java_version() == 8 ? 1 : 2))
        return cycle_cause;
    if (cycle.begin_ns && (kind == SONDE_PAUSE_CONCURRENT || steps > 0)) {
        cycle.duration_ns = pause->end_ns - cycle.begin_ns;
        cycle.after_bytes = pause->after.used_bytes;
        cycle.promoted_bytes = SONDE_UNKNOWN;
        sink(&cycle);
    }
    cycle = (SondeCycle){0};
    steps = 0;
    return kind == SONDE_PAUSE_FULL ? cause : cycle_cause;
}

const char *sonde_cycles_name(bool is_minor)
{
    static int has_generations = -1;

    if (has_generations < 0)
        has_generations = sonde_gc_kind() == SONDE_GC_Z && sonde_agent_java_version() >= 21 &&
                          sonde_vm_flag_bool("ZGenerational", true);
    return !has_generations ? sonde_gc_name() : is_minor ? "ZGC Minor" : "ZGC Major";
}

uint32_t sonde_cycles_step(const SondePause *pause, bool is_minor, uint32_t cause)
{
    static int64_t collections = SONDE_UNKNOWN;
    Track *track = &tracks[is_minor];

    /* ZGC counts a cycle in its first pause, and Shenandoah just before that. */
    bool opens = pause->after.collections != collections;
    collections = pause->after.collections;
    if (!opens)
        return track->cause;

    if (track->n_openings < MAX_OPENINGS)
        track->openings[track->n_openings++] =
            (Opening){pause->begin_ns, pause->before.used_bytes, cause};
    return track->cause = cause;
}

/* The beans count from the end of the JVM's start-up; without counters, from its beginning. */
static void find_beans(JNIEnv *jni)
{
    SondeCounter begun_ms = sonde_vm_counter("sun.rt.createVmBeginTime");
    SondeCounter ready_ms = sonde_vm_counter("sun.rt.createVmEndTime");

    for (size_t i = 0; i < SONDE_COUNT(tracks); i++)
        tracks[i].bean = sonde_beans_find_collector(jni, tracks[i].bean_names);

    int64_t uptime_ms = sonde_beans_uptime_ms(jni);
    beans_origin_ns = uptime_ms == SONDE_UNKNOWN ? 0 : sonde_now_ns() - uptime_ms * SONDE_MS;
    if (begun_ms && ready_ms)
        beans_origin_ns += (*ready_ms - *begun_ms) * SONDE_MS;
}

static size_t count_openings_before(const Track *track, int64_t time_ns)
{
    size_t n = 0;

    while (n < track->n_openings && track->openings[n].time_ns < time_ns)
        n++;
    return n;
}

/* The opening that lies nearest to that time. There is at least one. */
static size_t find_opening(const Track *track, int64_t time_ns)
{
    size_t i = count_openings_before(track, time_ns - CLOCK_SLACK_NS);

    if (i == track->n_openings)
        return i - 1;
    while (i + 1 < track->n_openings && llabs(track->openings[i + 1].time_ns - time_ns) <
                                            llabs(track->openings[i].time_ns - time_ns))
        i++;
    return i;
}

static SondeCycle cycle_at(const Track *track, size_t i)
{
    return (SondeCycle){
        .begin_ns = track->openings[i].time_ns,
        .duration_ns = SONDE_UNKNOWN,
        .collector = sonde_cycles_name(track != tracks),
        .cause = track->openings[i].cause,
        .before_bytes = track->openings[i].used_bytes,
        .after_bytes = SONDE_UNKNOWN,
        .promoted_bytes = SONDE_UNKNOWN,
    };
}

static void forget_openings(Track *track, size_t n)
{
    track->n_openings -= n;
    memmove(track->openings, track->openings + n, track->n_openings * sizeof(Opening));
}

/* Of cycles that came and went between two looks, only the beginning is known. */
static void record_missed(Track *track, size_t n_openings, int64_t at_most, SondeCycleSink sink)
{
    for (size_t i = 0; i < n_openings && (int64_t)i < at_most; i++) {
        SondeCycle cycle = cycle_at(track, i);
        sink(&cycle);
        track->number++;
    }
}

static void record_last(Track *track, const SondeCollection *last, SondeCycleSink sink)
{
    int64_t begin_ns = beans_origin_ns + last->begin_ms * SONDE_MS;
    int64_t duration_ns = (last->end_ms - last->begin_ms) * SONDE_MS;

    /* A cycle that began before the agent came has no opening. */
    if (track->openings[0].time_ns <= begin_ns + duration_ns + CLOCK_SLACK_NS) {
        size_t i = find_opening(track, begin_ns);
        record_missed(track, i, last->number - track->number - 1, sink);

        SondeCycle cycle = cycle_at(track, i);
        cycle.duration_ns = duration_ns;
        cycle.after_bytes = last->after_bytes;
        if (last->old_growth_bytes >= 0)
            cycle.promoted_bytes = last->old_growth_bytes;
        sink(&cycle);

        /* A major cycle of ZGC may mark the young generation twice. */
        size_t within = count_openings_before(track, begin_ns + duration_ns - CLOCK_SLACK_NS);
        forget_openings(track, within > i ? within : i + 1);
    }
    track->number = last->number;
}

void sonde_cycles_poll(JNIEnv *jni, SondeCycleSink sink)
{
    if (!tracks[0].n_openings && !tracks[1].n_openings)
        return;
    bool ready = sonde_beans_ready(jni);
    if (ready && beans_origin_ns == SONDE_UNKNOWN)
        find_beans(jni);

    for (Track *track = tracks; track < tracks + SONDE_COUNT(tracks); track++) {
        SondeCollection last;
        if (ready && track->n_openings &&
            sonde_beans_last_collection(jni, track->bean, track->number, &last))
            record_last(track, &last, sink);
        /* With no bean to ask, later openings show that the earlier cycles are over. */
        size_t kept = sonde_agent_is_ending() ? 1 : 2;
        if (track->n_openings > kept && !(ready && track->bean)) {
            record_missed(track, track->n_openings - kept, INT64_MAX, sink);
            forget_openings(track, track->n_openings - kept);
        }
    }
}
