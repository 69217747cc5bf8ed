/* totals.c: the views of the JIT as a whole: over time, and its code cache. */
#include <sonde/jit.h>

#include "memory/gauges.h"

static void warn_if_full(SondeTable *table, SondeProfile *profile, SondeRange range)
{
    g_autofree char *warning = sonde_code_cache_warning(profile, range);

    if (warning)
        sonde_table_set_note(table, "%s", warning);
}

static SondeTable *run_cache(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                             GError **error)
{
    static const SondeColumn columns[] = {
        {"segment", "Segment", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
        {"used_bytes", "Used", SONDE_COLUMN_BYTES},
        {"peak_bytes", "Peak", SONDE_COLUMN_BYTES},
        {"limit_bytes", "Limit", SONDE_COLUMN_BYTES},
    };
    SondeTable *table = sonde_table_new("code-cache", columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) segments = sonde_code_segments(profile, sonde_query_range(query));

    for (unsigned i = 0; i < segments->len; i++) {
        const SondeCodeSegment *segment = &g_array_index(segments, SondeCodeSegment, i);
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[0].text = sonde_table_text(table, segment->name);
        cells[1].number = segment->used_bytes;
        cells[2].number = segment->peak_bytes;
        cells[3].number = segment->limit_bytes;
    }
    if (!segments->len)
        sonde_table_set_note(table, "The code cache was not recorded.");
    warn_if_full(table, profile, sonde_query_range(query));
    sonde_table_sort(table, 1, true);
    return table;
}

static const SondeColumn over_time[] = {
    {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
    {"compile_ns", "Compile Time", SONDE_COLUMN_DURATION},
    {"compilations", "Compilations", SONDE_COLUMN_COUNT},
    {"osr_compilations", "On Stack", SONDE_COLUMN_COUNT},
    {"failed_compilations", "Failed", SONDE_COLUMN_COUNT},
};

static SondeTable *run_compiler(SondeProfile *profile, const SondeQuery *query,
                                GCancellable *cancel, GError **error)
{
    SondeTable *table = sonde_table_new("compiler", over_time, G_N_ELEMENTS(over_time));
    SondeGauge gauges[G_N_ELEMENTS(over_time)];

    for (unsigned column = 1; column < G_N_ELEMENTS(over_time); column++) {
        g_autofree char *name = g_strconcat("jit_", over_time[column].name, nullptr);
        gauges[column] =
            sonde_gauge_within(sonde_gauge_find(profile, name), sonde_query_range(query));
    }
    for (size_t i = 0; i < gauges[1].n; i++) {
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[0].number = gauges[1].points[i].time_ns;
        for (unsigned column = 1; column < G_N_ELEMENTS(over_time); column++)
            cells[column].number = sonde_gauge_at(gauges[column], cells[0].number);
    }
    if (!sonde_table_count(table, nullptr))
        sonde_table_set_note(table, "The compilers' counters were not recorded here. A JVM with "
                                    "-Xint or -XX:-UsePerfData has none.");
    warn_if_full(table, profile, sonde_query_range(query));
    return table;
}

const SondeView sonde_code_cache_view = {
    .name = "code-cache",
    .help = "Each segment of the code cache against its limit",
    .run = run_cache,
};

const SondeView sonde_compiler_view = {
    .name = "compiler",
    .help = "The JIT's totals since the JVM's start, second by second",
    .run = run_compiler,
};
