#include "selection.h"

#include <sonde/text.h>

int sonde_query_measure(const SondeQuery *query, SondeProfile *profile, GError **error)
{
    const char *names[SONDE_N_MEASURES + 1] = {};
    size_t n;

    for (int i = 0; i < SONDE_N_MEASURES; i++)
        names[i] = sonde_measures[i].name;
    if (sonde_query_get(query, "measure"))
        return sonde_query_choice(query, "measure", names, error);

    for (int i = 0; i < SONDE_N_MEASURES; i++)
        if (sonde_profile_samples(profile, i, &n) && n > 0)
            return i;
    return SONDE_MEASURE_CPU;
}

static bool *choose_labels(const SondeDictionary *dictionary, const char *const *patterns)
{
    bool *labels = *patterns ? g_new0(bool, dictionary->strings.n) : nullptr;

    for (; *patterns; patterns++)
        for (size_t i = 1; i < dictionary->strings.n; i++)
            labels[i] |= sonde_method_name_matches(*patterns, dictionary->strings.items[i]);
    return labels;
}

SondeSelection *sonde_selection_new(SondeProfile *profile, const SondeQuery *query,
                                    SondeMeasure measure)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    SondeSelection selection = {
        .range = sonde_query_range(query),
        .threads = sonde_query_threads(query, profile),
        .labels = choose_labels(dictionary, sonde_query_get_all(query, "label")),
        .nodes = g_new0(uint32_t, dictionary->stacks.n),
        .keeps_count = g_new0(bool, dictionary->stacks.n),
        .names = g_string_chunk_new(1024),
    };

    if (measure == SONDE_MEASURE_WALL)
        selection.states = sonde_label_states(dictionary);
    for (size_t i = 1; measure <= SONDE_MEASURE_TRACED && i < dictionary->strings.n; i++)
        if (g_str_equal(dictionary->strings.items[i], "counted"))
            selection.counted = i;
    return g_memdup2(&selection, sizeof selection);
}

void sonde_selection_free(SondeSelection *selection)
{
    g_free(selection->threads);
    g_free(selection->labels);
    g_free(selection->states);
    g_free(selection->nodes);
    g_free(selection->keeps_count);
    g_string_chunk_free(selection->names);
    g_free(selection);
}

static char *explain_filters(const SondeQuery *query)
{
    static const char *const filters[] = {"thread", "label",   "search", "focus",
                                          "hide",   "package", "frames"};
    SondeRange range = sonde_query_range(query);
    g_autoptr(GString) list = g_string_new(nullptr);

    if (range.begin_ns != INT64_MIN || range.end_ns != INT64_MAX)
        g_string_append(list, ", the time range");
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        for (const char *const *value = sonde_query_get_all(query, filters[i]); *value; value++)
            g_string_append_printf(list, ", %s “%s”", filters[i], *value);
    return list->len ? g_strdup_printf("Nothing passes the filters: %s.", list->str + 2) : nullptr;
}

/* The evicted samples have no times, so a range that cuts through them cannot be exact. */
static char *explain_eviction(SondeProfile *profile, SondeRange range)
{
    const char *property = sonde_profile_property(profile, "detail_since_ns");
    int64_t since = property ? g_ascii_strtoll(property, nullptr, 10) : 0;
    bool open = range.begin_ns == INT64_MIN;
    SondeRange span = sonde_profile_span(profile);

    if (span.end_ns <= span.begin_ns && (!open || range.end_ns != INT64_MAX))
        return g_strdup("This recording has no times, so a range does not apply to it.");
    if (since <= 0 || (open ? range.end_ns : range.begin_ns) >= since)
        return nullptr;

    g_autofree char *time = sonde_cell_format(SONDE_COLUMN_TIME, (SondeCell){.number = since});
    return g_strdup_printf("Before %s only totals were kept, which are %s.", time,
                           open ? "shown whole" : "left out");
}

char *sonde_selection_explain(SondeProfile *profile, const SondeQuery *query, SondeMeasure measure,
                              bool empty)
{
    size_t n;

    sonde_profile_samples(profile, measure, &n);
    if (n == 0)
        return g_strdup_printf("There is no data for “%s”. The mode “%s” records it.",
                               sonde_measures[measure].title, sonde_measures[measure].mode);

    char *note = explain_eviction(profile, sonde_query_range(query));
    return note || !empty ? note : explain_filters(query);
}
