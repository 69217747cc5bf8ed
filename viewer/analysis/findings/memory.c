/* memory.c: findings about garbage collection, leaks and the process's size. */
#include <sonde/findings.h>

#include "memory/gauges.h"
#include "memory/gc-statistics.h"
#include "memory/look-up.h"
#include "time-left.h"

#define LEAST_GC_SPAN_NS (3 * SONDE_SECOND)
#define LEAST_PAUSES 5
#define MUCH_PAUSED_PERCENT 10
#define CRIPPLING_PAUSED_PERCENT 50
#define LONG_PAUSE_NS SONDE_SECOND
#define NEARLY_FULL 0.9
#define SOON_NS (3600 * SONDE_SECOND)

static const char *bytes(SondeFindings *findings, int64_t value)
{
    return sonde_findings_figure(findings, SONDE_COLUMN_BYTES, value);
}

static const char *duration(SondeFindings *findings, int64_t value)
{
    return sonde_findings_figure(findings, SONDE_COLUMN_DURATION, value);
}

static SondeGauge gauge_in(SondeProfile *profile, const char *name, const SondeQuery *query)
{
    return sonde_gauge_within(sonde_gauge_find(profile, name), sonde_query_range(query));
}

void sonde_check_gc_pressure(SondeFindings *findings, SondeProfile *profile,
                             const SondeQuery *query)
{
    SondeGcStatistics gc = sonde_gc_statistics(profile, sonde_query_range(query));
    bool is_much = gc.pauses >= LEAST_PAUSES && gc.paused_percent >= MUCH_PAUSED_PERCENT &&
                   sonde_findings_duration(findings) >= LEAST_GC_SPAN_NS;

    if (!is_much && gc.longest_ns < LONG_PAUSE_NS)
        return;
    SondeFinding finding = {
        .name = is_much ? "gc-pressure" : "long-gc-pause",
        .severity = is_much && gc.paused_percent >= CRIPPLING_PAUSED_PERCENT
                        ? SONDE_SEVERITY_CRITICAL
                        : SONDE_SEVERITY_WARNING,
        .text = is_much
                    ? sonde_findings_printf(
                          findings, "Garbage collection stops the application %.0f%% of the time.",
                          gc.paused_percent)
                    : sonde_findings_printf(findings,
                                            "A garbage collection stopped the application for %s.",
                                            duration(findings, gc.longest_ns)),
        .evidence = sonde_findings_printf(
            findings, "%" G_GINT64_FORMAT " pauses, %" G_GINT64_FORMAT " of them full, took %s.%s",
            gc.pauses, gc.full_pauses, duration(findings, gc.paused_ns),
            gc.allocated_per_second == SONDE_UNKNOWN
                ? ""
                : sonde_findings_printf(findings, " The application allocates %s a second.",
                                        bytes(findings, gc.allocated_per_second))),
        .view = "gc-summary",
        .page = "gc",
    };
    sonde_findings_add(findings, &finding);
}

void sonde_check_full_heap(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    int64_t limit = sonde_gauge_last(gauge_in(profile, "heap_limit_bytes", query));
    int64_t used = sonde_gauge_last(gauge_in(profile, "heap_after_gc_bytes", query));

    if (limit <= 0 || used < NEARLY_FULL * limit)
        return;
    SondeFinding finding = {
        .name = "full-heap",
        .severity = SONDE_SEVERITY_CRITICAL,
        .text = "The heap is about to run out.",
        .evidence = sonde_findings_printf(findings, "The last collection left %s of its %s in use.",
                                          bytes(findings, used), bytes(findings, limit)),
        .view = "gc",
        .page = "gc",
    };
    sonde_findings_add(findings, &finding);
}

void sonde_check_leak(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree SondeCensus *census = sonde_census_read(profile);
    g_autoptr(GArray) leaks = sonde_verdict_leaks(census);
    g_autoptr(GPtrArray) holdings =
        sonde_leaks_look_up(profile, query, census, leaks, nullptr, nullptr);

    if (!leaks->len)
        return;
    const SondeLeak *leak = &g_array_index(leaks, SondeLeak, 0);
    int64_t left_ns = sonde_verdict_time_left(profile, leaks);
    g_autofree char *sentence = sonde_verdict_sentence(dictionary, leak);
    g_autofree char *outlook = sonde_time_left_sentence(left_ns);
    SondeFinding finding = {
        .name = "leak",
        .subject = dictionary->strings.items[leak->site->class],
        .severity = leak->is_confirmed && left_ns != SONDE_UNKNOWN && left_ns < SOON_NS
                        ? SONDE_SEVERITY_CRITICAL
                        : SONDE_SEVERITY_WARNING,
        .text = sentence,
        .evidence = sonde_findings_printf(
            findings, "%s of them %s alive.%s%s", bytes(findings, leak->site->live_bytes),
            leak->is_confirmed ? "are" : "seem", outlook ? " " : "", outlook ? outlook : ""),
        .view = "leaks",
        .page = "memory/leaks",
        .method =
            dictionary->methods.items[dictionary->frames.items[leak->site->owner].method].full_name,
    };
    sonde_findings_add(findings, &finding);
}

static const char *name_largest_parts(SondeFindings *findings)
{
    SondeTable *ledger = sonde_findings_view_of(findings, "ledger");

    if (!ledger || sonde_table_count(ledger, nullptr) < 3)
        return "";
    int part = sonde_table_find_column(ledger, "part");
    int size = sonde_table_find_column(ledger, "resident_bytes");
    const SondeCell *largest[3];
    for (unsigned i = 0, n = 0; i < 3; i++) {
        largest[n] = sonde_table_row(ledger, nullptr, i)->cells;
        n += strcmp(largest[n][part].text, "heap counted again") != 0;
    }

    const SondeCell *first = largest[0], *second = largest[1];
    return sonde_findings_printf(findings, " This process's largest parts: %s, %s; %s, %s.",
                                 first[part].text, bytes(findings, first[size].number),
                                 second[part].text, bytes(findings, second[size].number));
}

void sonde_check_full_container(SondeFindings *findings, SondeProfile *profile,
                                const SondeQuery *query)
{
    int64_t limit = sonde_gauge_last(gauge_in(profile, "cgroup_limit_bytes", query));
    int64_t free_bytes = sonde_gauge_last(gauge_in(profile, "cgroup_free_bytes", query));

    if (limit <= 0 || free_bytes == SONDE_UNKNOWN || free_bytes > (1 - NEARLY_FULL) * limit)
        return;
    SondeFinding finding = {
        .name = "full-container",
        .severity = SONDE_SEVERITY_CRITICAL,
        .text = "The container is near its memory limit, at which the kernel kills a process.",
        .evidence =
            sonde_findings_printf(findings, "%s of its %s are left.%s", bytes(findings, free_bytes),
                                  bytes(findings, limit), name_largest_parts(findings)),
        .view = "ledger",
        .page = "memory/ledger",
    };
    sonde_findings_add(findings, &finding);
}
