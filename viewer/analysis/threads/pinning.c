/* pinning.c: where virtual threads waited without giving up their carriers, and why. */
#include <sonde/frames.h>

#include "notes.h"
#include "sums.h"

enum {
    CAUSE,
    METHOD,
    PINNED = METHOD + 3,
    COUNT,
    STACK
};

static const SondeColumn columns[] = {
    {"cause", "Cause", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    SONDE_FRAME_COLUMNS("Waiting In", 0),
    {"pinned_ns", "Time Pinned", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE},
    {"count", "Waits", SONDE_COLUMN_COUNT},
    {"stack", "Stack", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
};

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "pinning");
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *amounts = sonde_events_column(events, "pinned_ns", SONDE_FIELD_NUMBER);
    const int64_t *counts = sonde_events_column(events, "count", SONDE_FIELD_NUMBER);
    const int64_t *causes = sonde_events_column(events, "cause", SONDE_FIELD_STRING);
    const int64_t *threads = sonde_events_column(events, "thread", SONDE_FIELD_THREAD);
    const int64_t *stacks = sonde_events_column(events, "stack", SONDE_FIELD_STACK);
    g_autofree bool *passes = sonde_query_threads(query, profile);
    g_autofree uint32_t *alike = sonde_stacks_alike(dictionary);
    SondeSums sums = {sonde_table_new("pinning", columns, G_N_ELEMENTS(columns))};

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        bool is_new;
        if (!passes[threads[i]] || !sonde_range_holds(sonde_query_range(query), times[i]))
            continue;
        SondeRow *row =
            sonde_sums_row(&sums, (SondeSumKey){{causes[i], alike[stacks[i]]}}, &is_new);
        if (is_new) {
            row->tag = stacks[i];
            row->cells[CAUSE].text = sonde_string_or_null(dictionary, causes[i]);
            sonde_frame_cells(dictionary, sonde_application_frame(dictionary, stacks[i]),
                              &row->cells[METHOD]);
            row->cells[STACK].text = sonde_frames_text(sums.table, dictionary, stacks[i]);
        }
        sonde_cell_add(&row->cells[PINNED], MAX(amounts[i], 0));
        sonde_cell_add(&row->cells[COUNT], MAX(counts[i], 0));
    }
    if (sonde_table_count(sums.table, nullptr) == 0)
        sonde_note_empty(sums.table, profile, "locks", "No virtual thread was pinned here.");
    sonde_note_eviction(sums.table, profile, "which say nothing of pinning");
    return sonde_sums_finish(&sums, PINNED);
}

const SondeView sonde_pinning_view = {
    .name = "pinning",
    .help = "Virtual threads that kept their carriers while they waited",
    .run = run,
};
