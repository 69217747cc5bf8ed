/* findings.c: the checks for what makes threads wait. */
#include <sonde/findings.h>
#include <sonde/text.h>

#include "memory/gauges.h"
#include "sums.h"
#include "waits.h"

#define LEAST_WAITERS 0.1 /* on average */
#define LEAST_ROUTINE_WAITERS 2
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
    return table && sonde_table_count(table, nullptr) ? sonde_table_row(table, nullptr, 0)
                                                      : nullptr;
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

    for (unsigned i = sonde_table_count(table, nullptr); i-- > 0;) {
        if (cell(table, sonde_table_row(table, nullptr, i), "ended_ns").number == SONDE_UNKNOWN) {
            row = sonde_table_row(table, nullptr, i);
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

    for (unsigned i = 0; table && i < sonde_table_count(table, nullptr); i++) {
        const SondeRow *row = sonde_table_row(table, nullptr, i);
        const char *method = cell(table, row, "method").text;
        if (g_strcmp0(cell(table, row, "class").text, class) == 0 && method && *method != '[')
            return method;
    }
    return nullptr;
}

/* Every server has these waits, which grow whenever the owner must wait for a CPU: for a class that
 * another thread is loading, and for the lock around a selector's wake-up call. */
static bool is_routine(const SondeDictionary *dictionary, uint32_t stack)
{
    static const char *const places[] = {"*ClassLoader*.loadClass*", "sun.nio.ch.*Selector*.wakeup",
                                         "sun.nio.ch.*Selector*.clearInterrupt",
                                         "sun.nio.ch.*Selector*.doSelect"};
    SondeFrame top = dictionary->frames.items[dictionary->stacks.items[stack].frame];

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (sonde_pattern_matches(places[i], dictionary->methods.items[top.method].full_name))
            return true;
    }
    return false;
}

/* Returns the time waited for the class of locks that has the most. Routine waits count only where
 * they add up to a queue. */
static int64_t longest_wait_ns(SondeProfile *profile, const SondeQuery *query, int64_t duration_ns,
                               const char **class)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autoptr(GArray) pieces = sonde_pieces_select(profile, query);
    g_autofree struct {
        int64_t all_ns, routine_ns;
    } *sums = g_malloc0_n(dictionary->strings.n, sizeof *sums);
    int64_t longest_ns = 0;

    for (unsigned i = 0; i < pieces->len; i++) {
        const SondePiece *piece = &g_array_index(pieces, SondePiece, i);
        sums[piece->class].all_ns = sonde_sum(sums[piece->class].all_ns, piece->wait_ns);
        if (is_routine(dictionary, piece->stack))
            sums[piece->class].routine_ns =
                sonde_sum(sums[piece->class].routine_ns, piece->wait_ns);
    }
    for (uint32_t i = 0; i < dictionary->strings.n; i++) {
        bool is_queue = (double)sums[i].routine_ns / (double)duration_ns >= LEAST_ROUTINE_WAITERS;
        int64_t wait_ns = sums[i].all_ns - (is_queue ? 0 : sums[i].routine_ns);
        if (wait_ns > longest_ns) {
            longest_ns = wait_ns;
            *class = sonde_string_or_null(dictionary, i);
        }
    }
    return longest_ns;
}

void sonde_check_hot_lock(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    const char *class = nullptr;
    int64_t duration_ns = recorded_ns(findings, profile, query, SONDE_MEASURE_LOCKS);
    int64_t wait_ns = longest_wait_ns(profile, query, duration_ns, &class);
    double waiters = (double)wait_ns / (double)duration_ns;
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
