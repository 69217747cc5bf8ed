/* telemetry.c: the views of the gauges that the agent always records. */
#include <sonde/view.h>

#include "gauges.h"

#define PPM_PER_PERCENT 1e4

/* Each column but the first is the gauge of its name, or else a share in millionths. */
static const SondeColumn columns[] = {
    {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
    {"cpu_percent", "CPU", SONDE_COLUMN_PERCENT},
    {"system_cpu_percent", "System CPU", SONDE_COLUMN_PERCENT},
    {"heap_used_bytes", "Heap Used", SONDE_COLUMN_BYTES},
    {"heap_allocated_bytes", "Committed", SONDE_COLUMN_BYTES},
    {"heap_limit_bytes", "Limit", SONDE_COLUMN_BYTES},
    {"nonheap_used_bytes", "Non-Heap Used", SONDE_COLUMN_BYTES},
    {"nonheap_allocated_bytes", "Committed", SONDE_COLUMN_BYTES},
    {"nonheap_limit_bytes", "Non-Heap Limit", SONDE_COLUMN_BYTES, SONDE_COLUMN_DETAIL},
    {"resident_bytes", "Resident", SONDE_COLUMN_BYTES},
    {"threads", "Threads", SONDE_COLUMN_COUNT},
    {"daemon_threads", "Daemon Threads", SONDE_COLUMN_COUNT, SONDE_COLUMN_DETAIL},
    {"classes", "Classes", SONDE_COLUMN_COUNT},
};

static SondeGauge gauge_of(SondeProfile *profile, const SondeColumn *column)
{
    if (column->type != SONDE_COLUMN_PERCENT)
        return sonde_gauge_find(profile, column->name);

    g_autofree char *name =
        g_strdup_printf("%.*sppm", (int)(strlen(column->name) - strlen("percent")), column->name);
    return sonde_gauge_find(profile, name);
}

/* The earliest time at which any of the gauges has a point left, or INT64_MAX. */
static int64_t next_time(const SondeGauge *gauges)
{
    int64_t time_ns = INT64_MAX;

    for (size_t i = 1; i < SONDE_COUNT(columns); i++)
        if (gauges[i].n)
            time_ns = MIN(time_ns, gauges[i].points->time_ns);
    return time_ns;
}

static SondeTable *run_telemetry(SondeProfile *profile, const SondeQuery *query,
                                 GCancellable *cancel, GError **error)
{
    SondeTable *table = sonde_table_new("telemetry", columns, SONDE_COUNT(columns));
    SondeGauge gauges[SONDE_COUNT(columns)] = {};

    for (size_t i = 1; i < SONDE_COUNT(columns); i++)
        gauges[i] = sonde_gauge_within(gauge_of(profile, &columns[i]), sonde_query_range(query));

    for (int64_t time_ns; (time_ns = next_time(gauges)) != INT64_MAX;) {
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[0].number = time_ns;
        for (size_t i = 1; i < SONDE_COUNT(columns); i++) {
            if (!gauges[i].n || gauges[i].points->time_ns != time_ns)
                continue;
            if (columns[i].type == SONDE_COLUMN_PERCENT)
                cells[i].real = gauges[i].points->value / PPM_PER_PERCENT;
            else
                cells[i].number = gauges[i].points->value;
            gauges[i] = (SondeGauge){gauges[i].points + 1, gauges[i].n - 1};
        }
    }
    if (!sonde_table_count(table, nullptr))
        sonde_table_set_note(table, "There is no telemetry for this time.");
    return table;
}

enum {
    POOL,
    KIND,
    USED,
    PEAK,
    ALLOCATED,
    LIMIT
};

static const SondeColumn pool_columns[] = {
    [POOL] = {"pool", "Pool", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    [KIND] = {"kind", "Kind", SONDE_COLUMN_TEXT},
    [USED] = {"used_bytes", "Used", SONDE_COLUMN_BYTES},
    [PEAK] = {"peak_bytes", "Peak", SONDE_COLUMN_BYTES},
    [ALLOCATED] = {"allocated_bytes", "Committed", SONDE_COLUMN_BYTES},
    [LIMIT] = {"limit_bytes", "Limit", SONDE_COLUMN_BYTES},
};

/* `parts` are those of a gauge's name, such as "heap_pool", "G1 Old Gen" and "used_bytes". */
static void add_pool(SondeTable *table, SondeProfile *profile, char **parts, SondeGauge used)
{
    SondeCell *cells = sonde_table_add(table, nullptr)->cells;

    cells[POOL].text = sonde_table_text(table, parts[1]);
    cells[KIND].text = strcmp(parts[0], "heap_pool") == 0 ? "heap" : "non-heap";
    for (size_t i = 0; i < used.n; i++)
        cells[PEAK].number = MAX(cells[PEAK].number, used.points[i].value);
    cells[USED].number = sonde_gauge_last(used);
    for (int i = ALLOCATED; i <= LIMIT; i++) {
        g_autofree char *name = g_strjoin(":", parts[0], parts[1], pool_columns[i].name, nullptr);
        cells[i].number =
            sonde_gauge_at(sonde_gauge_find(profile, name), used.points[used.n - 1].time_ns);
    }
}

static SondeTable *run_pools(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                             GError **error)
{
    SondeTable *table = sonde_table_new("pools", pool_columns, SONDE_COUNT(pool_columns));
    size_t n;
    const char *const *names = sonde_profile_gauge_names(profile, &n);

    for (size_t i = 0; i < n; i++) {
        g_auto(GStrv) parts = g_strsplit(names[i], ":", 3);
        SondeGauge used =
            sonde_gauge_within(sonde_gauge_find(profile, names[i]), sonde_query_range(query));
        if (used.n && g_strv_length(parts) == 3 && g_str_has_suffix(parts[0], "heap_pool") &&
            strcmp(parts[2], "used_bytes") == 0)
            add_pool(table, profile, parts, used);
    }
    if (!sonde_table_count(table, nullptr))
        sonde_table_set_note(table, "No memory pool was read in this time.");
    sonde_table_sort(table, USED, true);
    return table;
}

const SondeView sonde_telemetry_view = {
    .name = "telemetry",
    .help = "CPU, memory, threads and classes, second by second",
    .run = run_telemetry,
};

const SondeView sonde_pools_view = {
    .name = "pools",
    .help = "The JVM's memory pools at the end of the time range",
    .run = run_pools,
};
