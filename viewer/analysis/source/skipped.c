/* skipped.c: the view of what was to be instrumented and was not. */
#include <sonde/view.h>

enum {
    CLASS,
    METHOD,
    SIGNATURE,
    PART,
    FIRST_LINE,
    LAST_LINE,
    REASON
};

static const SondeColumn columns[] = {
    [CLASS] = {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    [METHOD] = {"method", "Method", SONDE_COLUMN_METHOD, SONDE_COLUMN_KEY},
    [SIGNATURE] = {"signature", "Signature", SONDE_COLUMN_TEXT,
                   SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    [PART] = {"part", "Part", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    [FIRST_LINE] = {"first_line", "Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
    [LAST_LINE] = {"last_line", "Last Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_DETAIL},
    [REASON] = {"reason", "Reason", SONDE_COLUMN_TEXT},
};

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "skipped");
    const int64_t *class = sonde_events_column(events, "class", SONDE_FIELD_STRING);
    const int64_t *method = sonde_events_column(events, "method", SONDE_FIELD_METHOD);
    const int64_t *part = sonde_events_column(events, "part", SONDE_FIELD_STRING);
    const int64_t *first = sonde_events_column(events, "first_line", SONDE_FIELD_NUMBER);
    const int64_t *last = sonde_events_column(events, "last_line", SONDE_FIELD_NUMBER);
    const int64_t *reason = sonde_events_column(events, "reason", SONDE_FIELD_STRING);
    const char *const *texts = dictionary->strings.items;
    SondeTable *table = sonde_table_new("skipped", columns, G_N_ELEMENTS(columns));

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[CLASS].text = texts[class[i]];
        cells[PART].text = texts[part[i]];
        cells[FIRST_LINE].number = first[i];
        cells[LAST_LINE].number = last[i];
        cells[REASON].text = texts[reason[i]];
        if (method[i]) {
            cells[METHOD].text = dictionary->methods.items[method[i]].full_name;
            cells[SIGNATURE].text = texts[dictionary->methods.items[method[i]].signature];
        }
    }

    if (!sonde_events_count(events))
        sonde_table_set_note(table, "Nothing that was to be instrumented was skipped.");
    sonde_table_sort(table, CLASS, false);
    return table;
}

const SondeView sonde_skipped_view = {
    .name = "skipped",
    .help = "The classes, methods and lines that could not be instrumented, and why",
    .run = run,
};
