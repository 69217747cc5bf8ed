/* ledger.c: the view of what the process's resident memory consists of. */
#include <sonde/view.h>

#include "gauges.h"

static const struct {
    const char *gauge, *name, *meaning;
} parts[] = {
#define PART(id, ...) {__VA_ARGS__},
#include <sonde/ledger.def>
#undef PART
};

enum {
    PART,
    RESIDENT,
    GROWTH,
    MEANING
};

static const SondeColumn columns[] = {
    [PART] = {"part", "Part", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    [RESIDENT] = {"resident_bytes", "Resident", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
    [GROWTH] = {"growth_bytes", "Growth", SONDE_COLUMN_BYTES},
    [MEANING] = {"meaning", "What It Is", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
};

static void add_part(SondeTable *table, SondeProfile *profile, size_t part, SondeGauge readings)
{
    SondeGauge gauge = sonde_gauge_find(profile, parts[part].gauge);
    int64_t first = sonde_gauge_at(gauge, readings.points->time_ns);
    int64_t last = sonde_gauge_at(gauge, readings.points[readings.n - 1].time_ns);

    /* Without tracking, the JVM's malloc is not unknown but part of another row; and most heaps are
     * mapped once. */
    if (last == SONDE_UNKNOWN &&
        g_strv_contains((const char *[]){"ledger_jvm_bytes", "ledger_repeated_bytes", nullptr},
                        parts[part].gauge))
        return;

    SondeCell *cells = sonde_table_add(table, nullptr)->cells;
    cells[PART].text = parts[part].name;
    cells[MEANING].text = parts[part].meaning;
    cells[RESIDENT].number = last;
    if (readings.n > 1 && first != SONDE_UNKNOWN && last != SONDE_UNKNOWN)
        cells[GROWTH].number = sonde_sum(last, -first);
}

static char *bytes(int64_t value)
{
    return sonde_cell_format(SONDE_COLUMN_BYTES, (SondeCell){value});
}

static void describe_total(GString *text, SondeTable *table)
{
    g_autofree char *total = bytes(sonde_table_total(table, RESIDENT));

    g_string_append_printf(text, "The resident size is %s.", total);
}

static void describe_limit(GString *text, SondeProfile *profile, int64_t time_ns)
{
    int64_t limit = sonde_gauge_at(sonde_gauge_find(profile, "cgroup_limit_bytes"), time_ns);
    g_autofree char *whole = bytes(limit);
    g_autofree char *left =
        bytes(sonde_gauge_at(sonde_gauge_find(profile, "cgroup_free_bytes"), time_ns));

    if (limit == SONDE_UNKNOWN)
        g_string_append(text, " No cgroup limit on memory was found.");
    else
        g_string_append_printf(text, " The container's limit is %s, with %s left.", whole, left);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeTable *table = sonde_table_new("ledger", columns, SONDE_COUNT(columns));
    SondeGauge readings = sonde_gauge_within(sonde_gauge_find(profile, "ledger_unexplained_bytes"),
                                             sonde_query_range(query));
    const char *note = sonde_profile_property(profile, "ledger_note");

    for (size_t part = 0; readings.n && part < SONDE_COUNT(parts); part++)
        add_part(table, profile, part, readings);
    if (readings.n) {
        g_autoptr(GString) text = g_string_new(nullptr);
        describe_total(text, table);
        describe_limit(text, profile, readings.points[readings.n - 1].time_ns);
        sonde_table_set_note(table, "%s%s%s", text->str, note ? " " : "", note ? note : "");
    } else {
        sonde_table_set_note(
            table, "%s",
            note ? note
                 : "The ledger was not read in this time. The agent reads it every few seconds.");
    }
    sonde_table_sort(table, RESIDENT, true);
    return table;
}

const SondeView sonde_ledger_view = {
    .name = "ledger",
    .help = "The whole process's resident memory, by part",
    .live_command = "ledger",
    .run = run,
};
