#include "histogram.h"

#include "selection.h"

enum {
    CLASS,
    OBJECTS,
    SHALLOW,
    OBJECTS_GROWTH,
    BYTES_GROWTH,
    N_COLUMNS
};

static const SondeColumn columns[N_COLUMNS] = {
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    {"objects", "Objects", SONDE_COLUMN_COUNT},
    {"shallow_bytes", "Shallow", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
    {"objects_growth", "Objects Since Mark", SONDE_COLUMN_COUNT},
    {"growth_bytes", "Growth Since Mark", SONDE_COLUMN_BYTES},
};

typedef struct {
    SondeProfile *profile;
    const SondeQuery *query;
    SondeTable *table;
    GHashTable *rows; /* by name: classes of one name, from several loaders, share a row */
    unsigned n_columns;
} Builder;

static SondeRow *row_for(Builder *builder, const char *name)
{
    SondeRow *row = g_hash_table_lookup(builder->rows, name);
    if (row)
        return row;

    row = sonde_table_add(builder->table, nullptr);
    row->cells[CLASS].text = name;
    for (unsigned i = OBJECTS; i < builder->n_columns; i++)
        row->cells[i].number = 0;
    g_hash_table_insert(builder->rows, (char *)name, row);
    return row;
}

/* Adds to the column of objects, and to the column of bytes that follows it. */
static void add_counts(Builder *builder, const SondeEvents *events, unsigned column, int sign)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(builder->profile);
    const int64_t *classes = sonde_events_column(events, "class", SONDE_FIELD_STRING);
    const int64_t *figures[] = {sonde_events_column(events, "objects", SONDE_FIELD_NUMBER),
                                sonde_events_column(events, "shallow_bytes", SONDE_FIELD_NUMBER)};

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        const char *name = dictionary->strings.items[classes[i]];
        if (!name || !sonde_selection_has_class(builder->query, name))
            continue;
        SondeCell *cells = row_for(builder, name)->cells + column;
        for (size_t k = 0; k < G_N_ELEMENTS(figures); k++)
            cells[k].number = sonde_sum(cells[k].number, sign * MAX(figures[k][i], 0));
    }
}

static void explain(SondeTable *table, SondeProfile *profile, const SondeEvents *counts)
{
    if (!sonde_events_count(counts)) {
        sonde_table_set_note(table,
                             "No objects were counted. Ask a running JVM for its classes, or "
                             "take a snapshot with --kind memory.");
        return;
    }
    const SondeCell time = {.number = sonde_events_column(counts, "time_ns", SONDE_FIELD_TIME)[0]};
    g_autofree char *when = sonde_cell_format(SONDE_COLUMN_TIME, time);
    const bool has_garbage =
        g_strcmp0(sonde_profile_property(profile, "histogram_scope"), "all") == 0;
    sonde_table_set_note(table, "Counted by the JVM at %s, %s.", when,
                         has_garbage ? "garbage included" : "after a collection");
}

SondeTable *sonde_histogram_table(SondeProfile *profile, const SondeQuery *query, GError **error)
{
    const int scope = sonde_query_choice(query, "scope", sonde_scope_names, error);
    if (scope < 0)
        return nullptr;
    if (scope != SONDE_SCOPE_STRONG && scope != SONDE_SCOPE_ALL) {
        sonde_usage_error(error,
                          "Only a heap has the scope “%s”. Take a snapshot with --kind memory.",
                          sonde_scope_names[scope]);
        return nullptr;
    }

    const SondeEvents *counts = sonde_profile_events(profile, "class_counts");
    const SondeEvents *marks = sonde_profile_events(profile, "class_marks");
    const unsigned n_columns = sonde_events_count(marks) ? N_COLUMNS : OBJECTS_GROWTH;
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    Builder builder = {profile, query, sonde_table_new("classes", columns, n_columns), rows,
                       n_columns};

    add_counts(&builder, counts, OBJECTS, 1);
    if (n_columns == N_COLUMNS) {
        add_counts(&builder, counts, OBJECTS_GROWTH, 1);
        add_counts(&builder, marks, OBJECTS_GROWTH, -1);
    }
    sonde_table_sort(builder.table, SHALLOW, true);
    explain(builder.table, profile, counts);
    return builder.table;
}

const char *sonde_histogram_live_request(const SondeQuery *query, GStrvBuilder *arguments)
{
    const int scope = sonde_query_choice(query, "scope", sonde_scope_names, nullptr);

    if (sonde_query_get(query, "retained") ||
        (scope > SONDE_SCOPE_STRONG && scope < SONDE_SCOPE_ALL))
        return sonde_heap_live_request(query, arguments);
    if (scope == SONDE_SCOPE_ALL)
        g_strv_builder_add(arguments, "all");
    if (sonde_query_get(query, "mark"))
        g_strv_builder_add(arguments, "mark");
    return scope < 0 ? nullptr : "histogram";
}
