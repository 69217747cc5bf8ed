#include <sonde/markers.h>

#include <sonde/text.h>
#include <sonde/view.h>

#include "notes.h"

#define NAMES_IN_AN_ERROR 10

static int by_beginning(const void *left, const void *right)
{
    int64_t a = ((const SondeMarker *)left)->range.begin_ns;
    int64_t b = ((const SondeMarker *)right)->range.begin_ns;
    return (a > b) - (a < b);
}

static int64_t length_ns(SondeRange range)
{
    return sonde_sum(range.end_ns, -MAX(range.begin_ns, -INT64_MAX));
}

GArray *sonde_markers(SondeProfile *profile)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "marker");
    const int64_t *begins = sonde_events_column(events, "begin", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, "duration_ns", SONDE_FIELD_NUMBER);
    const int64_t *names = sonde_events_column(events, "name", SONDE_FIELD_STRING);
    const int64_t *threads = sonde_events_column(events, "thread", SONDE_FIELD_STRING);
    GArray *markers = g_array_new(FALSE, FALSE, sizeof(SondeMarker));

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        SondeMarker marker = {dictionary->strings.items[names[i]],
                              dictionary->strings.items[threads[i]],
                              {begins[i], sonde_sum(begins[i], MAX(durations[i], 0))}};
        g_array_append_val(markers, marker);
    }
    g_array_sort(markers, by_beginning);
    return markers;
}

static void refuse(const GArray *markers, const char *text, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) names = g_string_new(nullptr);

    for (unsigned i = 0; i < markers->len && g_hash_table_size(seen) < NAMES_IN_AN_ERROR; i++) {
        const char *name = g_array_index(markers, SondeMarker, i).name;
        if (g_hash_table_add(seen, (char *)name))
            g_string_append_printf(names, "%s“%s”", names->len ? ", " : " Among them are ", name);
    }
    sonde_usage_error(error, "No marker or span is named “%s”. The view “markers” lists them.%s%s",
                      text, names->str, names->len ? "." : "");
}

/* An `ordinal` of 0 takes them all. */
static size_t pick(const GArray *markers, const char *name, uint64_t ordinal, SondeMarker *found)
{
    size_t n_named = 0, n = 0;

    for (unsigned i = 0; i < markers->len; i++) {
        const SondeMarker *marker = &g_array_index(markers, SondeMarker, i);
        if (!g_str_equal(marker->name, name) || (++n_named != ordinal && ordinal))
            continue;
        if (n++ == 0 || length_ns(marker->range) > length_ns(found->range))
            *found = *marker;
    }
    return n;
}

size_t sonde_markers_find(SondeProfile *profile, const char *text, SondeMarker *found,
                          GError **error)
{
    g_autoptr(GArray) markers = sonde_markers(profile);
    const char *hash = strrchr(text, '#');
    size_t n = pick(markers, text, 0, found);
    guint64 ordinal;

    if (!n && hash && g_ascii_string_to_unsigned(hash + 1, 10, 1, G_MAXUINT, &ordinal, nullptr)) {
        g_autofree char *name = g_strndup(text, hash - text);
        n = pick(markers, name, ordinal, found);
    }
    if (!n)
        refuse(markers, text, error);
    return n;
}

int64_t sonde_paused_ns(SondeProfile *profile, SondeRange range)
{
    const SondeEvents *events = sonde_profile_events(profile, "pause");
    const int64_t *begins = sonde_events_column(events, "begin", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, "duration_ns", SONDE_FIELD_NUMBER);
    int64_t total_ns = 0;

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        int64_t end_ns =
            durations[i] == SONDE_UNKNOWN ? INT64_MAX : sonde_sum(begins[i], durations[i]);
        SondeRange overlap = {MAX(begins[i], range.begin_ns), MIN(end_ns, range.end_ns)};
        total_ns = sonde_sum(total_ns, MAX(length_ns(overlap), 0));
    }
    return total_ns;
}

static const SondeColumn columns[] = {
    {"time_ns", "Time", SONDE_COLUMN_TIME, SONDE_COLUMN_KEY},
    {"name", "Name", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"duration_ns", "Duration", SONDE_COLUMN_DURATION},
    {"thread", "Thread", SONDE_COLUMN_TEXT},
};

static bool passes(const SondeMarker *marker, const SondeQuery *query)
{
    const char *const *pattern = sonde_query_get_all(query, "thread");
    SondeRange range = sonde_query_range(query);
    bool named = !*pattern;

    for (; *pattern; pattern++)
        named |= sonde_pattern_matches(*pattern, marker->thread);
    return named && marker->range.begin_ns < range.end_ns && marker->range.end_ns >= range.begin_ns;
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeTable *table = sonde_table_new("markers", columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) markers = sonde_markers(profile);

    for (unsigned i = 0; i < markers->len; i++) {
        const SondeMarker *marker = &g_array_index(markers, SondeMarker, i);
        if (!passes(marker, query))
            continue;
        SondeCell *cells = sonde_table_add(table, nullptr)->cells;
        cells[0].number = marker->range.begin_ns;
        cells[1].text = marker->name;
        cells[2].number = length_ns(marker->range);
        cells[3].text = marker->thread;
    }
    if (!markers->len)
        sonde_table_set_note(table,
                             "There are no moments or spans. The application can name some, with "
                             "Sonde.mark() and Sonde.span() from sonde-api.jar.");
    sonde_note_eviction(table, profile, "without moments and spans");
    return table;
}

const SondeView sonde_markers_view = {
    .name = "markers",
    .help = "The moments and spans that the application named, oldest first",
    .run = run,
};
