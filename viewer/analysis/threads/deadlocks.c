/* deadlocks.c: each thread of each cycle, in the order in which they wait for each other. */
#include <sonde/frames.h>

#include "sums.h"

enum {
    CYCLE,
    PLACE,
    THREAD,
    CLASS,
    OWNER,
    METHOD,
    TIME = METHOD + 3,
    ENDED,
    STACK
};

static const SondeColumn columns[] = {
    {"cycle", "Cycle", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
    {"place", "Place in the Cycle", SONDE_COLUMN_INTEGER, SONDE_COLUMN_DETAIL},
    {"thread", "Thread", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"class", "Waits For", SONDE_COLUMN_CLASS},
    {"owner", "Held By", SONDE_COLUMN_TEXT},
    SONDE_FRAME_COLUMNS("Waiting In", 0),
    {"time_ns", "Found", SONDE_COLUMN_TIME},
    {"ended_ns", "Ended", SONDE_COLUMN_TIME},
    {"stack", "Stack", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
};

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "deadlock");
    const int64_t *cycles = sonde_events_column(events, "cycle", SONDE_FIELD_NUMBER);
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, "duration_ns", SONDE_FIELD_NUMBER);
    const int64_t *threads = sonde_events_column(events, "thread", SONDE_FIELD_STRING);
    const int64_t *owners = sonde_events_column(events, "owner", SONDE_FIELD_STRING);
    const int64_t *classes = sonde_events_column(events, "class", SONDE_FIELD_STRING);
    const int64_t *stacks = sonde_events_column(events, "stack", SONDE_FIELD_STACK);
    SondeRange range = sonde_query_range(query);
    SondeTable *table = sonde_table_new("deadlocks", columns, G_N_ELEMENTS(columns));

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        int64_t ended_ns = durations[i] < 0 ? SONDE_UNKNOWN : sonde_sum(times[i], durations[i]);
        if (times[i] >= range.end_ns || (ended_ns != SONDE_UNKNOWN && ended_ns <= range.begin_ns))
            continue;
        SondeRow *row = sonde_table_add(table, nullptr);
        row->tag = stacks[i];
        row->cells[CYCLE].number = cycles[i];
        const SondeRow *before =
            row->index ? sonde_table_row(table, nullptr, row->index - 1) : nullptr;
        row->cells[PLACE].number = before && before->cells[CYCLE].number == cycles[i]
                                       ? before->cells[PLACE].number + 1
                                       : 1;
        row->cells[THREAD].text = dictionary->strings.items[threads[i]];
        row->cells[CLASS].text = sonde_string_or_null(dictionary, classes[i]);
        row->cells[OWNER].text = dictionary->strings.items[owners[i]];
        sonde_frame_cells(dictionary, sonde_application_frame(dictionary, stacks[i]),
                          &row->cells[METHOD]);
        row->cells[TIME].number = times[i];
        row->cells[ENDED].number = ended_ns;
        row->cells[STACK].text = sonde_frames_text(table, dictionary, stacks[i]);
    }
    if (sonde_table_count(table, nullptr) == 0)
        sonde_table_set_note(table, "No deadlock was found.");
    return table;
}

const SondeView sonde_deadlocks_view = {
    .name = "deadlocks",
    .help = "Threads that wait for each other's locks",
    .run = run,
};
