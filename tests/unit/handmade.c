#include "handmade.h"

static uint32_t frame_of(SondeDictionary *dictionary, char *name)
{
    char *line = strchr(name, ':'), *dot = strrchr(name, '.');

    if (line)
        *line++ = '\0';
    if (dot)
        *dot++ = '\0';
    uint32_t method = sonde_dictionary_method(dictionary, dot ? name : nullptr, dot ? dot : name,
                                              nullptr, nullptr);
    return sonde_dictionary_frame(dictionary, method,
                                  line ? g_ascii_strtoull(line, nullptr, 10) : 0,
                                  dot ? SONDE_FRAME_JAVA : SONDE_FRAME_NATIVE);
}

void handmade_sample(SondeProfile *profile, SondeMeasure measure, const char *thread,
                     const char *stack, SondeSample figures)
{
    SondeDictionary *dictionary = sonde_profile_edit_dictionary(profile);
    g_auto(GStrv) names = g_strsplit(stack, ";", -1);

    for (char **name = names; *name; name++)
        figures.stack =
            sonde_dictionary_push(dictionary, figures.stack, frame_of(dictionary, *name));
    figures.thread =
        sonde_dictionary_thread(dictionary, &(SondeThread){g_str_hash(thread), thread});
    sonde_profile_add_samples(profile, measure, &figures, 1);
    sonde_profile_cover(profile, (SondeRange){0, figures.time_ns + 1});
}

void handmade_cpu(SondeProfile *profile, const char *stack, int64_t count)
{
    handmade_sample(profile, SONDE_MEASURE_CPU, "main", stack, (SondeSample){0, 10 * count, count});
}

SondeQuery *handmade_query(const char *options)
{
    SondeQuery *query = sonde_query_new();
    g_auto(GStrv) items = g_strsplit(options, " ", -1);

    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        sonde_query_add(query, parts[0], parts[1] ? parts[1] : "");
    }
    return query;
}

SondeTable *handmade_view(SondeProfile *profile, const char *view, const char *options)
{
    g_autoptr(SondeQuery) query = handmade_query(options);
    g_autoptr(GError) error = nullptr;
    SondeTable *table =
        sonde_view_run(sonde_view_find(view, nullptr), profile, query, nullptr, &error);

    g_assert_no_error(error);
    return table;
}

static void append_rows(GString *text, SondeTable *table, SondeRow *parent, char **names)
{
    SondeRow *row;

    for (unsigned i = 0; (row = sonde_table_row(table, parent, i)); i++) {
        g_string_append(text, i ? ", " : parent ? " [" : "");
        for (char **name = names; *name; name++) {
            int column = sonde_table_find_column(table, *name);
            g_assert_cmpint(column, >=, 0);

            SondeColumnType type = sonde_table_columns(table, nullptr)[column].type;
            g_string_append(text, name > names ? " " : "");
            if (!sonde_cell_is_known(type, row->cells[column]))
                g_string_append(text, "?");
            else if (sonde_column_is_text(type))
                g_string_append(text, row->cells[column].text);
            else
                g_string_append_printf(text, "%.10g", sonde_cell_value(type, row->cells[column]));
        }
        append_rows(text, table, row, names);
    }
    g_string_append(text, parent && sonde_table_count(table, parent) ? "]" : "");
}

char *handmade_rows(SondeTable *table, const char *columns)
{
    g_auto(GStrv) names = g_strsplit(columns, " ", -1);
    GString *text = g_string_new(nullptr);

    append_rows(text, table, nullptr, names);
    return g_string_free(text, FALSE);
}
