#include "telemetry/cycles.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "agent.h"
#include "recorder.h"
#include "telemetry/beans.h"
#include "vm/counters.h"
#include "vm/vmstructs.h"

enum {
    MAX_OPENINGS = 256,
    CLOCK_READINGS = 4,
};

/* The beans' clock counts milliseconds, and is matched to ours within about as much. */
#define CLOCK_SLACK_NS (3 * SONDE_MS)

/* A pause that may have begun a cycle. */
typedef struct {
    int64_t time_ns, used_bytes;
    uint32_t cause;
} Opening;

typedef struct {
    const char *const *bean_names;
    jobject bean;
    int64_t number;                 /* of the last cycle that was recorded */
    Opening openings[MAX_OPENINGS]; /* of cycles that have not been recorded */
    size_t n_openings;
    uint32_t cause;
} Track;

static Track tracks[] = {
    {(const char *const[]){"ZGC Major Cycles", "ZGC Cycles", "ZGC", "Shenandoah Cycles", nullptr}},
    {(const char *const[]){"ZGC Minor Cycles", nullptr}},
};
static bool has_looked_for_beans, origin_is_exact;
static int64_t beans_origin_ns = INT64_MAX;
static int64_t n_unlisted;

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
        cycle.is_whole = true;
        sink(&cycle);
    }
    cycle = (SondeCycle){};
    steps = 0;
    return kind == SONDE_PAUSE_FULL ? cause : cycle_cause;
}

static bool find_generations(void)
{
    if (sonde_gc_kind() == SONDE_GC_Z)
        return sonde_agent_java_version() >= 21 && sonde_vm_flag_bool("ZGenerational", true);

    const char *const *mode = sonde_vm_flag("ShenandoahGCMode");
    return sonde_gc_kind() == SONDE_GC_SHENANDOAH && mode && *mode &&
           strcmp(*mode, "generational") == 0;
}

bool sonde_cycles_have_generations(void)
{
    static int answer = -1;

    if (answer < 0)
        answer = find_generations();
    return answer;
}

const char *sonde_cycles_name(bool is_minor)
{
    if (sonde_gc_kind() != SONDE_GC_Z || !sonde_cycles_have_generations())
        return sonde_gc_name();
    return is_minor ? "ZGC Minor" : "ZGC Major";
}

/* ZGC counts a cycle in its first pause. Under Shenandoah, any pause may be the first. */
static bool openings_are_exact(void)
{
    return sonde_gc_kind() == SONDE_GC_Z;
}

uint32_t sonde_cycles_step(const SondePause *pause, bool is_minor, uint32_t cause)
{
    Track *track = &tracks[is_minor];

    if (openings_are_exact() && pause->after.collections == pause->before.collections)
        return track->cause;

    if (track->n_openings < MAX_OPENINGS)
        track->openings[track->n_openings++] =
            (Opening){pause->begin_ns, pause->before.used_bytes, cause};
    return track->cause = cause;
}

/* The beans count from the moment when the JVM was initialized. */
static void find_beans(JNIEnv *jni)
{
    SondeCounter begun_ms = sonde_vm_counter("sun.rt.createVmBeginTime");
    SondeCounter ready_ms = sonde_vm_counter("sun.rt.vmInitDoneTime");

    for (size_t i = 0; i < SONDE_COUNT(tracks); i++)
        tracks[i].bean = sonde_beans_find_collector(jni, tracks[i].bean_names);

    has_looked_for_beans = true;

    /* Any delay between the two clocks makes the result later, so the earliest is the best. */
    for (int i = 0; i < CLOCK_READINGS && begun_ms && ready_ms; i++) {
        int64_t uptime_ms = sonde_beans_uptime_ms(jni), now_ns = sonde_now_ns();
        if (uptime_ms == SONDE_UNKNOWN)
            break;
        int64_t origin_ns = now_ns - (uptime_ms - (*ready_ms - *begun_ms)) * SONDE_MS;
        beans_origin_ns = MIN(beans_origin_ns, origin_ns);
        origin_is_exact = true;
    }
}

/* Without counters, the cycles themselves show where the beans' clock stands. */
static void estimate_origin(const Track *track, const SondeCollection *last)
{
    int64_t latest_ns = sonde_now_ns() - last->end_ms * SONDE_MS;

    if (last->number == track->number + 1)
        beans_origin_ns = track->openings[0].time_ns - last->begin_ms * SONDE_MS;
    beans_origin_ns = MIN(beans_origin_ns, latest_ns);
}

static size_t count_openings_before(const Track *track, int64_t time_ns)
{
    size_t n = 0;

    while (n < track->n_openings && track->openings[n].time_ns < time_ns)
        n++;
    return n;
}

/* The opening that lies nearest to that time. Not all of them are earlier. */
static size_t find_opening(const Track *track, int64_t time_ns)
{
    size_t i = count_openings_before(track, time_ns - CLOCK_SLACK_NS);

    while (i + 1 < track->n_openings && llabs(track->openings[i + 1].time_ns - time_ns) <
                                            llabs(track->openings[i].time_ns - time_ns))
        i++;
    return i;
}

/* With generations, only a cycle that was asked for takes the young and the old as one. */
static bool is_whole(uint32_t cause)
{
    return !sonde_cycles_have_generations() ||
           (cause && sonde_cause_is_request(sonde_recorder_dictionary()->strings.items[cause]));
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
        .is_whole = is_whole(track->openings[i].cause),
    };
}

static void forget_openings(Track *track, size_t n)
{
    track->n_openings -= n;
    memmove(track->openings, track->openings + n, track->n_openings * sizeof(Opening));
}

/* Of cycles that came and went between two looks, only the beginning is known. */
static void record_missed(Track *track, size_t n_openings, int64_t n_cycles, SondeCycleSink sink)
{
    int64_t n = MIN(n_cycles, (int64_t)(openings_are_exact() ? n_openings : MIN(n_openings, 1)));

    for (int64_t i = 0; i < n; i++) {
        SondeCycle cycle = cycle_at(track, i);
        sink(&cycle);
    }
    if (n < n_cycles && (track->number > 0 || !sonde_agent_was_attached())) {
        n_unlisted += n_cycles - n;
        sonde_recorder_property("warning_cycles",
                                "%lld concurrent GC cycles came too fast to be listed. Their "
                                "pauses are.",
                                (long long)n_unlisted);
    }
    track->number += MAX(n, 0);
}

static void record_last(Track *track, const SondeCollection *last, SondeCycleSink sink)
{
    if (!origin_is_exact)
        estimate_origin(track, last);
    int64_t begin_ns = beans_origin_ns + last->begin_ms * SONDE_MS;
    int64_t end_ns = beans_origin_ns + last->end_ms * SONDE_MS;

    if (count_openings_before(track, begin_ns - CLOCK_SLACK_NS) == track->n_openings)
        return; /* its pauses are still on their way */
    /* A cycle that began before the agent came has no opening. */
    if (track->openings[0].time_ns <= end_ns + CLOCK_SLACK_NS) {
        size_t i = find_opening(track, begin_ns);
        record_missed(track, i, last->number - track->number - 1, sink);

        SondeCycle cycle = cycle_at(track, i);
        cycle.duration_ns = end_ns - begin_ns;
        if (last->before_bytes != SONDE_UNKNOWN)
            cycle.before_bytes = last->before_bytes;
        /* Before JDK 17, ZGC's bean ends a cycle at its last pause, when most is still to be freed.
         */
        if (sonde_gc_kind() != SONDE_GC_Z || sonde_agent_java_version() >= 17)
            cycle.after_bytes = last->after_bytes;
        if (last->old_growth_bytes >= 0)
            cycle.promoted_bytes = last->old_growth_bytes;
        sink(&cycle);

        /* A major cycle of ZGC may mark the young generation twice. */
        forget_openings(track, MAX(count_openings_before(track, end_ns - CLOCK_SLACK_NS), i + 1));
    }
    track->number = last->number;
}

void sonde_cycles_poll(JNIEnv *jni, SondeCycleSink sink)
{
    if (!tracks[0].n_openings && !tracks[1].n_openings)
        return;
    bool ready = sonde_beans_ready(jni);
    if (ready && !has_looked_for_beans)
        find_beans(jni);

    for (Track *track = tracks; track < tracks + SONDE_COUNT(tracks); track++) {
        SondeCollection last;
        if (ready && track->n_openings &&
            sonde_beans_last_collection(jni, track->bean, track->number, &last))
            record_last(track, &last, sink);
        /* With no bean to ask, later openings show that the earlier cycles are over. */
        size_t kept = ready && track->bean ? MAX_OPENINGS / 2 : openings_are_exact() ? 2 : 16;
        if (track->n_openings > kept) {
            size_t n = track->n_openings - kept;
            record_missed(track, n, openings_are_exact() ? n : 0, sink);
            forget_openings(track, n);
        }
    }
}
