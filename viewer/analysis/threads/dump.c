/* dump.c: the last thread dump, with the threads that stand in one place as one row. */
#include <sonde/frames.h>
#include <sonde/text.h>

#include "sums.h"

enum {
    METHOD,
    THREADS = METHOD + 3,
    STATE,
    THREAD,
    CLASS,
    OWNER,
    NAMES,
    TIME
};

static const SondeColumn columns[] = {
    SONDE_FRAME_COLUMNS("Method", SONDE_COLUMN_KEY),
    {"threads", "Threads", SONDE_COLUMN_COUNT},
    {"state", "State", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"thread", "First Thread", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"class", "Waits For", SONDE_COLUMN_CLASS},
    {"owner", "Held By", SONDE_COLUMN_TEXT},
    {"names", "Names", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_DETAIL},
};

static bool is_wanted(const SondeQuery *query, const char *name)
{
    const char *const *patterns = sonde_query_get_all(query, "thread");
    bool passes = !*patterns;

    for (; *patterns && !passes; patterns++)
        passes = sonde_pattern_matches(*patterns, name);
    return passes;
}

static void expand(SondeTable *table, SondeRow *row, void *dictionary)
{
    sonde_frames_add(table, row, METHOD, dictionary, row->tag);
}

static void free_names(void *names)
{
    g_string_free(names, TRUE);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "thread_dump");
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *threads = sonde_events_column(events, "thread", SONDE_FIELD_STRING);
    const int64_t *counts = sonde_events_column(events, "threads", SONDE_FIELD_NUMBER);
    const int64_t *states = sonde_events_column(events, "state", SONDE_FIELD_STRING);
    const int64_t *classes = sonde_events_column(events, "class", SONDE_FIELD_STRING);
    const int64_t *owners = sonde_events_column(events, "owner", SONDE_FIELD_STRING);
    const int64_t *stacks = sonde_events_column(events, "stack", SONDE_FIELD_STACK);
    SondeSums sums = {sonde_table_new("dump", columns, G_N_ELEMENTS(columns))};
    GPtrArray *names = g_ptr_array_new_with_free_func(free_names);
    bool is_flat = sonde_query_get(query, "flat"), is_new;

    sonde_table_keep(sums.table, names, (GDestroyNotify)g_ptr_array_unref);
    if (!is_flat)
        sonde_table_set_tree(sums.table, expand, (void *)dictionary, nullptr);
    for (size_t i = 0; i < sonde_events_count(events); i++) {
        const char *name = dictionary->strings.items[threads[i]];
        if (!is_wanted(query, name))
            continue;
        SondeRow *row = sonde_sums_row(
            &sums, (SondeSumKey){{stacks[i], states[i], classes[i], owners[i]}}, &is_new);
        if (is_new) {
            row->tag = stacks[i];
            sonde_frame_cells(dictionary, sonde_application_frame(dictionary, stacks[i]),
                              &row->cells[METHOD]);
            row->cells[STATE].text = sonde_string_or_null(dictionary, states[i]);
            row->cells[THREAD].text = name;
            row->cells[CLASS].text = sonde_string_or_null(dictionary, classes[i]);
            row->cells[OWNER].text = sonde_string_or_null(dictionary, owners[i]);
            row->cells[TIME].number = times[i];
            g_ptr_array_add(names, g_string_new(nullptr));
        }
        if (is_new && stacks[i] && !is_flat)
            sonde_table_defer(sums.table, row, stacks[i]);
        GString *list = names->pdata[row->index];
        g_string_append_printf(list, "%s%s", is_new ? "" : "\n", name);
        row->cells[NAMES].text = list->str;
        sonde_cell_add(&row->cells[THREADS], MAX(counts[i], 0));
    }
    if (sonde_events_count(events) == 0)
        sonde_table_set_note(sums.table,
                             "No thread dump was taken. Only a running application can give one.");
    return sonde_sums_finish(&sums, THREADS);
}

static const SondeViewOption options[] = {
    {"flat", nullptr, "Leave out the stacks"},
    {nullptr},
};

const SondeView sonde_dump_view = {
    .name = "dump",
    .help = "A thread dump, with identical stacks grouped",
    .options = options,
    .live_command = "dump",
    .run = run,
};
