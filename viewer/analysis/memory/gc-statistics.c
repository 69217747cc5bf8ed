#include "gc-statistics.h"

#include <math.h>

#include <sonde/view.h>

#include "allocation-rate.h"
#include "collections.h"
#include "gauges.h"

#define MIN_STEP_NS (SONDE_SECOND / 2)
#define MAX_FIRST_STEP_NS (3 * SONDE_SECOND)

static int by_duration(const void *a, const void *b)
{
    const SondeGc *first = a, *second = b;
    return (first->duration_ns > second->duration_ns) - (first->duration_ns < second->duration_ns);
}

/* By nearest rank, so that it is a pause that happened. */
static int64_t percentile(const GArray *sorted, size_t percent)
{
    return sorted->len
               ? g_array_index(sorted, SondeGc, (sorted->len * percent + 99) / 100 - 1).duration_ns
               : SONDE_UNKNOWN;
}

/* Adds what is known; the sum is unknown while nothing is. */
static int64_t add_known(int64_t sum, int64_t value)
{
    return value == SONDE_UNKNOWN ? sum : sum == SONDE_UNKNOWN ? value : sonde_sum(sum, value);
}

/* What some collections come to. */
typedef struct {
    int64_t duration_ns, promoted_bytes;
    unsigned n_telling, n_silent; /* of what they promoted */
} Sum;

static void add_collection(Sum *sum, const SondeGc *gc)
{
    const char *name = gc->collector ? gc->collector : "";

    sum->duration_ns = add_known(sum->duration_ns, gc->duration_ns);
    sum->promoted_bytes = add_known(sum->promoted_bytes, gc->promoted_bytes);
    if (gc->promoted_bytes != SONDE_UNKNOWN)
        sum->n_telling++;
    else if (!g_str_has_suffix(name, "Full") && !g_str_has_suffix(name, "Marking") &&
             !g_str_has_suffix(name, "Major"))
        sum->n_silent++;
}

static Sum sum_up(const GArray *collections)
{
    Sum sum = {};

    for (unsigned i = 0; i < collections->len; i++)
        add_collection(&sum, &g_array_index(collections, SondeGc, i));
    return sum;
}

/* A collector promotes in its cycles or in its pauses. */
static const GArray *promoters(const GArray *pauses, const GArray *cycles)
{
    return sum_up(cycles).n_telling ? cycles : pauses;
}

static int64_t promoted(Sum sum)
{
    return sum.n_silent > sum.n_telling ? SONDE_UNKNOWN : sum.promoted_bytes;
}

static int64_t per_second(int64_t amount, double span_ns)
{
    return amount == SONDE_UNKNOWN ? amount : sonde_round(amount * (SONDE_SECOND / span_ns));
}

static SondeGauge gauge_within(SondeProfile *profile, const char *name, SondeRange range)
{
    return sonde_gauge_within(sonde_gauge_find(profile, name), range);
}

/* The JVM's totals start at 0, so one reading gives the mean since then. */
static int64_t mean_time_to_safepoint(SondeProfile *profile, SondeRange range)
{
    SondeGauge ns = gauge_within(profile, "to_safepoint_total_ns", range);
    SondeGauge n = gauge_within(profile, "safepoints", range);
    bool from_start = range.begin_ns == INT64_MIN;

    if (!ns.n || !n.n)
        return SONDE_UNKNOWN;
    return sonde_round(((double)sonde_gauge_last(ns) - (from_start ? 0 : ns.points->value)) /
                       ((double)sonde_gauge_last(n) - (from_start ? 0 : n.points->value)));
}

SondeGcStatistics sonde_gc_statistics(SondeProfile *profile, SondeRange range)
{
    g_autoptr(GArray) pauses = sonde_gc_pauses(profile, range);
    g_autoptr(GArray) cycles = sonde_gc_cycles(profile, range);
    g_autoptr(GArray) allocated = sonde_allocation_stretches(profile);
    Sum promotion = sum_up(promoters(pauses, cycles));
    SondeRange observed = sonde_gc_observed(profile, range);
    double span_ns = (double)observed.end_ns - observed.begin_ns;

    g_array_sort(pauses, by_duration);
    SondeGcStatistics result = {
        .pauses = pauses->len,
        .cycles = cycles->len,
        .median_ns = percentile(pauses, 50),
        .p90_ns = percentile(pauses, 90),
        .p99_ns = percentile(pauses, 99),
        .longest_ns = percentile(pauses, 100),
        .allocated_per_second = sonde_allocation_rate(allocated, observed),
        .promoted_per_second =
            promotion.n_telling ? per_second(promoted(promotion), span_ns) : SONDE_UNKNOWN,
        .to_safepoint_mean_ns = mean_time_to_safepoint(profile, range),
        .to_safepoint_longest_ns = SONDE_UNKNOWN,
    };
    for (unsigned i = 0; i < pauses->len; i++) {
        const SondeGc *pause = &g_array_index(pauses, SondeGc, i);
        result.paused_ns = add_known(result.paused_ns, pause->duration_ns);
        result.full_pauses += pause->collector && g_str_has_suffix(pause->collector, "Full");
        result.to_safepoint_longest_ns =
            MAX(result.to_safepoint_longest_ns, pause->to_safepoint_ns);
    }
    result.paused_percent = span_ns > 0 ? MIN(100, 100.0 * result.paused_ns / span_ns) : NAN;
    return result;
}

static const SondeColumn summary_columns[] = {
    {"pauses", "Pauses", SONDE_COLUMN_COUNT},
    {"full_pauses", "Full", SONDE_COLUMN_COUNT},
    {"cycles", "Cycles", SONDE_COLUMN_COUNT},
    {"paused_ns", "Paused", SONDE_COLUMN_DURATION},
    {"paused_percent", "Of the Time", SONDE_COLUMN_PERCENT},
    {"p50_ns", "Median", SONDE_COLUMN_DURATION},
    {"p90_ns", "90th", SONDE_COLUMN_DURATION},
    {"p99_ns", "99th", SONDE_COLUMN_DURATION},
    {"max_ns", "Longest", SONDE_COLUMN_DURATION},
    {"allocated_bytes_per_second", "Allocated/s", SONDE_COLUMN_BYTES},
    {"promoted_bytes_per_second", "Promoted/s", SONDE_COLUMN_BYTES},
    {"to_safepoint_mean_ns", "To Safepoint", SONDE_COLUMN_DURATION},
    {"to_safepoint_max_ns", "At Worst", SONDE_COLUMN_DURATION},
};

static SondeTable *run_summary(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    SondeTable *table =
        sonde_table_new("gc-summary", summary_columns, SONDE_COUNT(summary_columns));

    if (!sonde_profile_events(profile, "gc_pause") &&
        !sonde_gauge_find(profile, "heap_used_bytes").n) {
        sonde_table_set_note(table, "This file has no record of garbage collection.");
        return table;
    }

    SondeGcStatistics gc = sonde_gc_statistics(profile, sonde_query_range(query));
    const SondeCell cells[SONDE_COUNT(summary_columns)] = {
        {gc.pauses},
        {gc.full_pauses},
        {gc.cycles},
        {gc.paused_ns},
        {.real = gc.paused_percent},
        {gc.median_ns},
        {gc.p90_ns},
        {gc.p99_ns},
        {gc.longest_ns},
        {gc.allocated_per_second},
        {gc.promoted_per_second},
        {gc.to_safepoint_mean_ns},
        {gc.to_safepoint_longest_ns},
    };
    memcpy(sonde_table_add(table, nullptr)->cells, cells, sizeof cells);
    return table;
}

enum {
    TIME,
    PAUSED,
    ALLOCATED,
    PROMOTED
};

static const SondeColumn rate_columns[] = {
    [TIME] = {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
    [PAUSED] = {"paused_percent", "Paused", SONDE_COLUMN_PERCENT},
    [ALLOCATED] = {"allocated_bytes_per_second", "Allocated/s", SONDE_COLUMN_BYTES},
    [PROMOTED] = {"promoted_bytes_per_second", "Promoted/s", SONDE_COLUMN_BYTES},
};

typedef struct {
    const GArray *collections;
    unsigned next;
} Cursor;

/* Sums up the collections that begin before that time, and moves past them. */
static Sum take_until(Cursor *cursor, int64_t end_ns)
{
    Sum sum = {};

    for (; cursor->next < cursor->collections->len; cursor->next++) {
        const SondeGc *gc = &g_array_index(cursor->collections, SondeGc, cursor->next);
        if (gc->time_ns >= end_ns)
            break;
        add_collection(&sum, gc);
    }
    return sum;
}

/* The time before the first tick counts too, as far as there can be a record of it. */
static int64_t first_step_ns(SondeProfile *profile, SondeRange range, SondeGauge ticks)
{
    return ticks.n ? MAX(sonde_gc_observed(profile, range).begin_ns,
                         sonde_sum(ticks.points->time_ns, -MAX_FIRST_STEP_NS))
                   : 0;
}

static SondeTable *run_rates(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                             GError **error)
{
    SondeTable *table = sonde_table_new("gc-rates", rate_columns, SONDE_COUNT(rate_columns));
    SondeGauge ticks = gauge_within(profile, "heap_used_bytes", sonde_query_range(query));
    g_autoptr(GArray) allocated = sonde_allocation_stretches(profile);
    SondeRange step = {first_step_ns(profile, sonde_query_range(query), ticks), INT64_MAX};
    g_autoptr(GArray) pauses = sonde_gc_pauses(profile, step);
    g_autoptr(GArray) cycles = sonde_gc_cycles(profile, step);
    Cursor pause_cursor = {pauses}, promoter_cursor = {promoters(pauses, cycles)};
    bool promotes = sum_up(promoter_cursor.collections).n_telling;

    for (size_t i = 0; i < ticks.n; i++) {
        step.end_ns = ticks.points[i].time_ns;
        double span_ns = (double)step.end_ns - step.begin_ns;
        if (span_ns < MIN_STEP_NS)
            continue;

        Sum paused = take_until(&pause_cursor, step.end_ns);
        Sum promotion = take_until(&promoter_cursor, step.end_ns);
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[TIME].number = step.end_ns;
        cells[PAUSED].real = MIN(100, 100.0 * paused.duration_ns / span_ns);
        cells[ALLOCATED].number = sonde_allocation_rate(allocated, step);
        if (promotes)
            cells[PROMOTED].number = per_second(promoted(promotion), span_ns);
        step.begin_ns = step.end_ns;
    }
    if (!sonde_table_count(table, nullptr))
        sonde_table_set_note(table, "Rates need a second of telemetry.");
    return table;
}

const SondeView sonde_gc_summary_view = {
    .name = "gc-summary",
    .help = "Pause percentiles, share of time in GC, rates and time to safepoint",
    .run = run_summary,
};

const SondeView sonde_gc_rates_view = {
    .name = "gc-rates",
    .help = "Time paused, allocation and promotion, second by second",
    .run = run_rates,
};
