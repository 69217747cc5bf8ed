/* gc.c: the views that list garbage collections. */
#include <sonde/view.h>

#include "collections.h"

enum {
    TIME,
    DURATION,
    COLLECTOR,
    CAUSE,
    BEFORE,
    AFTER,
    PROMOTED,
    TO_SAFEPOINT,
    N_COLUMNS
};

static const SondeColumn pause_columns[N_COLUMNS] = {
    [TIME] = {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
    [DURATION] = {"pause_ns", "Pause", SONDE_COLUMN_DURATION},
    [COLLECTOR] = {"collector", "Collector", SONDE_COLUMN_TEXT},
    [CAUSE] = {"cause", "Cause", SONDE_COLUMN_TEXT},
    [BEFORE] = {"before_bytes", "Before", SONDE_COLUMN_BYTES},
    [AFTER] = {"after_bytes", "After", SONDE_COLUMN_BYTES},
    [PROMOTED] = {"promoted_bytes", "Promoted", SONDE_COLUMN_BYTES},
    [TO_SAFEPOINT] = {"to_safepoint_ns", "To Safepoint", SONDE_COLUMN_DURATION},
};

static void fill(SondeTable *table, const GArray *collections)
{
    unsigned n_columns;

    sonde_table_columns(table, &n_columns);
    for (unsigned i = 0; i < collections->len; i++) {
        const SondeGc *gc = &g_array_index(collections, SondeGc, i);
        const SondeCell cells[N_COLUMNS] = {
            {gc->time_ns},      {gc->duration_ns}, {.text = gc->collector}, {.text = gc->cause},
            {gc->before_bytes}, {gc->after_bytes}, {gc->promoted_bytes},    {gc->to_safepoint_ns},
        };
        memcpy(sonde_table_add(table, nullptr)->cells, cells, n_columns * sizeof(SondeCell));
    }
}

static SondeTable *run_pauses(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                              GError **error)
{
    SondeTable *table = sonde_table_new("gc", pause_columns, N_COLUMNS);
    g_autoptr(GArray) pauses = sonde_gc_pauses(profile, sonde_query_range(query));

    fill(table, pauses);
    if (!pauses->len)
        sonde_table_set_note(table, "No garbage collection was recorded in this time.");
    return table;
}

static SondeTable *run_cycles(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                              GError **error)
{
    SondeColumn columns[TO_SAFEPOINT];
    g_autoptr(GArray) cycles = sonde_gc_cycles(profile, sonde_query_range(query));

    memcpy(columns, pause_columns, sizeof columns);
    columns[DURATION] = (SondeColumn){"duration_ns", "Duration", SONDE_COLUMN_DURATION};

    SondeTable *table = sonde_table_new("gc-cycles", columns, SONDE_COUNT(columns));
    fill(table, cycles);
    if (!cycles->len)
        sonde_table_set_note(table, "No concurrent cycle ended in this time. G1, ZGC and "
                                    "Shenandoah have them; Serial and Parallel do not.");
    return table;
}

const SondeView sonde_gc_view = {
    .name = "gc",
    .help = "Every GC pause, with its collector, cause and sizes",
    .run = run_pauses,
};

const SondeView sonde_gc_cycles_view = {
    .name = "gc-cycles",
    .help = "Every concurrent GC cycle, with its cause and sizes",
    .run = run_cycles,
};
