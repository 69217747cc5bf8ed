#include "telemetry/collections.h"

#include <stdio.h>

#include "recorder.h"
#include "telemetry/beans.h"
#include "telemetry/cycles.h"

static const SondeField pause_fields[] = {
    {"time_ns", SONDE_FIELD_TIME},          {"pause_ns", SONDE_FIELD_NUMBER},
    {"collector", SONDE_FIELD_STRING},      {"cause", SONDE_FIELD_STRING},
    {"before_bytes", SONDE_FIELD_NUMBER},   {"after_bytes", SONDE_FIELD_NUMBER},
    {"promoted_bytes", SONDE_FIELD_NUMBER}, {"to_safepoint_ns", SONDE_FIELD_NUMBER},
};
static const SondeField cycle_fields[] = {
    {"time_ns", SONDE_FIELD_TIME},          {"duration_ns", SONDE_FIELD_NUMBER},
    {"collector", SONDE_FIELD_STRING},      {"cause", SONDE_FIELD_STRING},
    {"before_bytes", SONDE_FIELD_NUMBER},   {"after_bytes", SONDE_FIELD_NUMBER},
    {"promoted_bytes", SONDE_FIELD_NUMBER},
};
static const SondeEventType pause_type = {"gc_pause", SONDE_KEEP_HOUR, pause_fields,
                                          SONDE_COUNT(pause_fields)};
static const SondeEventType cycle_type = {"gc_cycle", SONDE_KEEP_HOUR, cycle_fields,
                                          SONDE_COUNT(cycle_fields)};

static SondeCollections totals = {.after_bytes = SONDE_UNKNOWN};
static int64_t beginnings[256];

static uint32_t intern(const char *text)
{
    return sonde_dictionary_string(sonde_recorder_dictionary(), text);
}

static int64_t growth(int64_t before, int64_t after)
{
    return before == SONDE_UNKNOWN || after == SONDE_UNKNOWN ? SONDE_UNKNOWN : after - before;
}

static void count_collection(int64_t began_ns, int64_t after_bytes)
{
    beginnings[totals.count++ % SONDE_COUNT(beginnings)] = began_ns;
    if (after_bytes != SONDE_UNKNOWN)
        totals.after_bytes = after_bytes;
}

static void record_cycle(const SondeCycle *cycle)
{
    sonde_recorder_event(&cycle_type,
                         (int64_t[]){cycle->begin_ns, cycle->duration_ns, intern(cycle->collector),
                                     cycle->cause, cycle->before_bytes, cycle->after_bytes,
                                     cycle->promoted_bytes});
    if (sonde_gc_kind() != SONDE_GC_G1)
        count_collection(cycle->begin_ns, cycle->after_bytes);
    if (cycle->is_whole && cycle->begin_ns > totals.whole_began_ns)
        totals.whole_began_ns = cycle->begin_ns;
    if (cycle->is_whole && sonde_gc_kind() != SONDE_GC_G1)
        totals.exact_began_ns = totals.whole_began_ns;
}

static void record_pause(const SondePause *pause, const char *collector, uint32_t cause,
                         int64_t promoted_bytes)
{
    sonde_recorder_event(&pause_type, (int64_t[]){pause->begin_ns, pause->end_ns - pause->begin_ns,
                                                  intern(collector), cause,
                                                  pause->before.used_bytes, pause->after.used_bytes,
                                                  promoted_bytes, pause->to_safepoint_ns});
}

/* A pause of a collector that does most of its work in pauses. */
static void record_kind(const SondePause *pause, SondePauseKind kind)
{
    static const char *const kinds[] = {"Young", "Full", "Marking"};
    uint32_t cause = intern(pause->cause);
    char collector[32] = "";

    if (sonde_gc_kind() == SONDE_GC_G1)
        cause = sonde_g1_cycle_step(pause, kind, cause, record_cycle);
    else if (kind == SONDE_PAUSE_CONCURRENT)
        cause = 0;
    if (sonde_gc_name())
        snprintf(collector, sizeof collector, "%s %s", sonde_gc_name(), kinds[kind]);

    /* Where the old generation was collected too, its growth does not tell what was promoted. */
    int64_t promoted = growth(pause->before.old_bytes, pause->after.old_bytes);
    record_pause(pause, collector, cause,
                 kind == SONDE_PAUSE_YOUNG && promoted >= 0 ? promoted : SONDE_UNKNOWN);
    if (kind != SONDE_PAUSE_CONCURRENT)
        count_collection(pause->begin_ns, pause->after.used_bytes);
    if (kind == SONDE_PAUSE_FULL)
        totals.whole_began_ns = totals.exact_began_ns = pause->begin_ns;
}

/* The heap's use between a young collection and the full one that followed it in the same pause. */
static int64_t used_between(JNIEnv *jni, const SondePause *pause)
{
    static const char *const names[] = {"Copy", "PS Scavenge", "ParNew", "G1 Young Generation",
                                        nullptr};
    static jobject bean;
    int64_t number = pause->kinds[SONDE_PAUSE_YOUNG].total_runs;
    SondeCollection young;

    if (!sonde_beans_ready(jni))
        return SONDE_UNKNOWN;
    if (!bean)
        bean = sonde_beans_find_collector(jni, names);
    return sonde_beans_last_collection(jni, bean, number - 1, &young) && young.number == number
               ? young.after_bytes
               : SONDE_UNKNOWN;
}

static void record_young_then_full(JNIEnv *jni, const SondePause *pause)
{
    SondePause young = *pause, full = *pause;

    young.end_ns = full.begin_ns = pause->begin_ns + pause->kinds[SONDE_PAUSE_YOUNG].ns;
    young.after.used_bytes = full.before.used_bytes = used_between(jni, pause);
    young.after.old_bytes = full.to_safepoint_ns = SONDE_UNKNOWN;
    record_kind(&young, SONDE_PAUSE_YOUNG);
    record_kind(&full, SONDE_PAUSE_FULL);
}

static SondePauseKind kind_of(const SondePause *pause)
{
    if (pause->kinds[SONDE_PAUSE_YOUNG].total_runs != SONDE_UNKNOWN)
        return pause->kinds[SONDE_PAUSE_FULL].runs    ? SONDE_PAUSE_FULL
               : pause->kinds[SONDE_PAUSE_YOUNG].runs ? SONDE_PAUSE_YOUNG
                                                      : SONDE_PAUSE_CONCURRENT;

    /* The JVM keeps no performance counters. */
    if (growth(pause->before.full_collections, pause->after.full_collections) > 0)
        return SONDE_PAUSE_FULL;
    if (pause->before.young_print && pause->before.young_print == pause->after.young_print)
        return SONDE_PAUSE_CONCURRENT;
    return growth(pause->before.collections, pause->after.collections) == 0 ? SONDE_PAUSE_CONCURRENT
                                                                            : SONDE_PAUSE_YOUNG;
}

static void record_stopping(JNIEnv *jni, const SondePause *pause)
{
    bool young = pause->kinds[SONDE_PAUSE_YOUNG].runs, full = pause->kinds[SONDE_PAUSE_FULL].runs;
    bool has_cycles = sonde_gc_kind() == SONDE_GC_G1 || sonde_gc_kind() == SONDE_GC_CMS;
    SondePauseKind kind = kind_of(pause);

    if (young && full)
        record_young_then_full(jni, pause);
    else if (kind != SONDE_PAUSE_CONCURRENT ||
             has_cycles) /* or else the JVM thought better of it */
        record_kind(pause, kind);
}

static void record_concurrent(const SondePause *pause)
{
    bool is_minor = sonde_gc_kind() == SONDE_GC_Z && pause->kinds[SONDE_PAUSE_YOUNG].runs;
    bool is_counted = pause->kinds[SONDE_PAUSE_CONCURRENT].total_runs != SONDE_UNKNOWN;

    record_pause(pause, is_counted ? sonde_cycles_name(is_minor) : sonde_gc_name(),
                 sonde_cycles_step(pause, is_minor, intern(pause->cause)), SONDE_UNKNOWN);
}

void sonde_collections_drain(JNIEnv *jni)
{
    SondeGcKind gc = sonde_gc_kind();
    bool is_concurrent = gc == SONDE_GC_Z || gc == SONDE_GC_SHENANDOAH;
    SondePause pause;

    sonde_pauses_pass_safepoints(jni);
    if (is_concurrent || gc == SONDE_GC_CMS)
        totals.reclaimed_bytes = SONDE_UNKNOWN;
    while (sonde_pauses_take(&pause) && (*jni)->PushLocalFrame(jni, 64) == JNI_OK) {
        int64_t reclaimed = growth(pause.after.used_bytes, pause.before.used_bytes);
        if (totals.reclaimed_bytes != SONDE_UNKNOWN)
            totals.reclaimed_bytes =
                reclaimed == SONDE_UNKNOWN ? reclaimed : totals.reclaimed_bytes + reclaimed;
        totals.pauses++;
        if (is_concurrent)
            record_concurrent(&pause);
        else
            record_stopping(jni, &pause);
        (*jni)->PopLocalFrame(jni, nullptr);
    }
    if (is_concurrent)
        sonde_cycles_poll(jni, record_cycle);
    if (sonde_pauses_lost())
        sonde_recorder_property("warning_pauses", "%llu GC pauses came too fast to be recorded.",
                                (unsigned long long)sonde_pauses_lost());
}

const SondeCollections *sonde_collections(void)
{
    return &totals;
}

int64_t sonde_collection_began_ns(int back)
{
    return back < totals.count ? beginnings[(totals.count - 1 - back) % SONDE_COUNT(beginnings)]
                               : 0;
}

uint32_t sonde_collections_since(int64_t time_ns)
{
    int n = 0;

    while (n < (int)SONDE_COUNT(beginnings) && sonde_collection_began_ns(n) > time_ns)
        n++;
    return n;
}
