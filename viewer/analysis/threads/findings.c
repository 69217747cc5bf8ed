/* findings.c: the checks for what makes threads wait. */
#include <sonde/findings.h>

#include "memory/gauges.h"

#define LEAST_WAITERS 0.1 /* on average */
#define LEAST_WAIT_NS (200 * SONDE_MS)
#define STORM_PER_SECOND 1000
#define LEAST_THROTTLED_SHARE 0.05
#define LEAST_THROTTLED_PERIODS 5

static SondeCell cell(SondeTable *table, const SondeRow *row, const char *column)
{
    return row->cells[sonde_table_find_column(table, column)];
}

static const SondeRow *first_row(SondeTable *table)
{
    return table && sonde_table_count(table, NULL) ? sonde_table_row(table, NULL, 0) : NULL;
}

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

void sonde_check_deadlock(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    SondeTable *table = sonde_findings_view_of(findings, "deadlocks");
    const SondeRow *row = first_row(table);
    unsigned n_stuck = 0;
    if (!row)
        return;

    for (unsigned i = sonde_table_count(table, NULL); i-- > 0;) {
        if (cell(table, sonde_table_row(table, NULL, i), "ended_ns").number == SONDE_UNKNOWN) {
            row = sonde_table_row(table, NULL, i);
            n_stuck++;
        }
    }
    SondeFinding finding = {
        .name = "deadlock",
        .subject = cell(table, row, "thread").text,
        .severity = n_stuck ? SONDE_SEVERITY_CRITICAL : SONDE_SEVERITY_WARNING,
        .text = n_stuck > 1 ? sonde_findings_printf(findings, "%u threads are deadlocked.", n_stuck)
                : n_stuck   ? "A thread waits for a lock that it holds itself."
                            : "Threads were deadlocked until one was interrupted.",
        .evidence = sonde_findings_printf(
            findings, "Since %s, “%s” waits in %s for a %s that “%s” holds.",
            sonde_findings_figure(findings, SONDE_COLUMN_TIME, cell(table, row, "time_ns").number),
            cell(table, row, "thread").text,
            or_else(cell(table, row, "method").text, "unknown code"),
            or_else(cell(table, row, "class").text, "lock"), cell(table, row, "owner").text),
        .view = "deadlocks",
        .page = "threads/deadlocks",
    };
    sonde_findings_add(findings, &finding);
}

/* The time from the first of a measure's samples to the last: the mode may have been off for most
 * of the recording. */
static int64_t recorded_ns(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query,
                           SondeMeasure measure)
{
    SondeRange span = {INT64_MAX, 0};
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, measure, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (sonde_range_holds(sonde_query_range(query), sample->time_ns))
            span = (SondeRange){MIN(span.begin_ns, MAX(sample->time_ns, 0)),
                                MAX(span.end_ns, sample->time_ns)};
    }
    int64_t least_ns = MIN(10 * SONDE_SECOND, sonde_findings_duration(findings));
    return MAX(MAX(span.end_ns - span.begin_ns, least_ns), SONDE_SECOND);
}

static const char *main_holder(SondeFindings *findings, const char *class)
{
    SondeTable *table = sonde_findings_view_of(findings, "blame");

    for (unsigned i = 0; table && i < sonde_table_count(table, NULL); i++) {
        const SondeRow *row = sonde_table_row(table, NULL, i);
        const char *method = cell(table, row, "method").text;
        if (g_strcmp0(cell(table, row, "class").text, class) == 0 && method && *method != '[')
            return method;
    }
    return NULL;
}

void sonde_check_hot_lock(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    g_autoptr(SondeQuery) by_class = sonde_query_copy(query);
    sonde_query_set(by_class, "by", "class");
    g_autoptr(SondeTable) table =
        sonde_view_run(sonde_view_find("locks", NULL), profile, by_class, NULL, NULL);
    const SondeRow *row = first_row(table);
    if (!row)
        return;

    const char *class = cell(table, row, "class").text;
    int64_t wait_ns = cell(table, row, "wait_ns").number;
    double waiters =
        (double)wait_ns / (double)recorded_ns(findings, profile, query, SONDE_MEASURE_LOCKS);
    if (wait_ns < LEAST_WAIT_NS || waiters < LEAST_WAITERS)
        return;

    const char *holder = main_holder(findings, class);
    SondeFinding finding = {
        .name = "hot-lock",
        .subject = class,
        .severity = SONDE_SEVERITY_WARNING,
        .text = sonde_findings_printf(findings, "Threads queue for a lock of the class %s.",
                                      or_else(class, "(unknown)")),
        .evidence = sonde_findings_printf(
            findings, "They waited %s in all, which is %.1f threads at any time.%s",
            sonde_findings_figure(findings, SONDE_COLUMN_DURATION, wait_ns), waiters,
            holder ? sonde_findings_printf(findings, " Its owners were mostly in %s.", holder)
                   : ""),
        .view = "lock-stacks",
        .page = "threads/locks",
        .method = holder,
    };
    sonde_findings_add(findings, &finding);
}

void sonde_check_exception_storm(SondeFindings *findings, SondeProfile *profile,
                                 const SondeQuery *query)
{
    SondeTable *table = sonde_findings_view_of(findings, "exceptions");
    const SondeRow *row = first_row(table);
    if (!row)
        return;

    int64_t all = sonde_table_total(table, sonde_table_find_column(table, "count"));
    double rate = (double)all * SONDE_SECOND /
                  (double)recorded_ns(findings, profile, query, SONDE_MEASURE_EXCEPTIONS);
    if (rate < STORM_PER_SECOND)
        return;

    const char *class = cell(table, row, "class").text, *method = cell(table, row, "method").text;
    SondeFinding finding = {
        .name = "exception-storm",
        .subject = class,
        .severity = SONDE_SEVERITY_WARNING,
        .text = sonde_findings_printf(
            findings, "The application creates %s exceptions a second.",
            sonde_findings_figure(findings, SONDE_COLUMN_COUNT, sonde_round(rate))),
        .evidence = sonde_findings_printf(
            findings, "%s of %s are %s from %s.",
            sonde_findings_figure(findings, SONDE_COLUMN_COUNT, cell(table, row, "count").number),
            sonde_findings_figure(findings, SONDE_COLUMN_COUNT, all),
            or_else(class, "of no known class"), or_else(method, "unknown code")),
        .view = "exceptions",
        .page = "threads/exceptions",
        .method = method,
    };
    sonde_findings_add(findings, &finding);
}

static double growth(SondeProfile *profile, const SondeQuery *query, const char *name)
{
    SondeGauge gauge =
        sonde_gauge_within(sonde_gauge_find(profile, name), sonde_query_range(query));
    return gauge.n ? (double)sonde_gauge_last(gauge) - (double)gauge.points[0].value : 0;
}

void sonde_check_throttling(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    double periods = growth(profile, query, "cpu_periods");
    double throttled = growth(profile, query, "throttled_periods");
    if (throttled < LEAST_THROTTLED_PERIODS || throttled < LEAST_THROTTLED_SHARE * periods ||
        throttled > periods)
        return;

    SondeFinding finding = {
        .name = "throttling",
        .severity = SONDE_SEVERITY_WARNING,
        .text = "The container's CPU quota stops the application's threads.",
        .evidence = sonde_findings_printf(
            findings,
            "It ran out in %.0f%% of the scheduler's periods, and CPUs were withheld for %s in "
            "all.",
            100 * throttled / periods,
            sonde_findings_figure(findings, SONDE_COLUMN_DURATION,
                                  sonde_round(growth(profile, query, "throttled_ns")))),
        .view = "threads",
        .page = "threads/timeline",
    };
    sonde_findings_add(findings, &finding);
}
