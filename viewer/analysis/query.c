#include <sonde/view.h>

#include <sonde/text.h>

struct SondeQuery {
    SondeRange range;
    GHashTable *options; /* from a name to a GPtrArray of values that ends with nullptr */
    SondeProgress progress;
};

SondeQuery *sonde_query_new(void)
{
    SondeQuery *query = g_new0(SondeQuery, 1);

    query->range = SONDE_RANGE_ALL;
    query->options =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return query;
}

SondeQuery *sonde_query_copy(const SondeQuery *query)
{
    SondeQuery *copy = sonde_query_new();
    GHashTableIter iter;
    void *name;

    copy->range = query->range;
    copy->progress = query->progress;
    for (g_hash_table_iter_init(&iter, query->options);
         g_hash_table_iter_next(&iter, &name, nullptr);)
        for (const char *const *value = sonde_query_get_all(query, name); *value; value++)
            sonde_query_add(copy, name, *value);
    return copy;
}

void sonde_query_free(SondeQuery *query)
{
    if (!query)
        return;
    g_hash_table_unref(query->options);
    g_free(query);
}

void sonde_query_set_range(SondeQuery *query, SondeRange range)
{
    query->range = range;
}

SondeRange sonde_query_range(const SondeQuery *query)
{
    return query->range;
}

SondeRange sonde_query_span(const SondeQuery *query, SondeProfile *profile)
{
    SondeRange span = sonde_profile_span(profile);
    int64_t begin = MAX(MAX(span.begin_ns, query->range.begin_ns), -INT64_MAX);

    return (SondeRange){begin, MAX(begin, MIN(span.end_ns, query->range.end_ns))};
}

SondeQuery *sonde_query_scope(const SondeQuery *query)
{
    SondeQuery *scope = sonde_query_new();

    scope->range = query->range;
    scope->progress = query->progress;
    for (const char *const *thread = sonde_query_get_all(query, "thread"); *thread; thread++)
        sonde_query_add(scope, "thread", *thread);
    return scope;
}

void sonde_query_set(SondeQuery *query, const char *name, const char *value)
{
    g_autofree char *copy = g_strdup(value); /* it may be one of the values that go */

    g_hash_table_remove(query->options, name);
    if (copy)
        sonde_query_add(query, name, copy);
}

void sonde_query_add(SondeQuery *query, const char *name, const char *value)
{
    GPtrArray *values = g_hash_table_lookup(query->options, name);

    if (!values) {
        values = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(values, nullptr);
        g_hash_table_insert(query->options, g_strdup(name), values);
    }
    g_ptr_array_insert(values, values->len - 1, g_strdup(value));
}

const char *sonde_query_get(const SondeQuery *query, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(query->options, name);
    return values ? values->pdata[values->len - 2] : nullptr;
}

const char *const *sonde_query_get_all(const SondeQuery *query, const char *name)
{
    static const char *const none[] = {nullptr};
    const GPtrArray *values = g_hash_table_lookup(query->options, name);

    return values ? (const char *const *)values->pdata : none;
}

int sonde_query_choice(const SondeQuery *query, const char *name, const char *const *choices,
                       GError **error)
{
    const char *value = sonde_query_get(query, name);

    if (!value)
        return 0;
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(value, choices[i]) == 0)
            return i;

    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    sonde_usage_error(error, "--%s does not take “%s”. Choose one of %s.", name, value, list);
    return -1;
}

gboolean sonde_query_number(const SondeQuery *query, const char *name, int64_t *value,
                            GError **error)
{
    const char *text = sonde_query_get(query, name);
    gint64 number;

    if (!text)
        return TRUE;
    if (!g_ascii_string_to_signed(text, 10, 0, INT64_MAX, &number, nullptr))
        return sonde_usage_error(error, "--%s takes a whole number, 0 or more, not “%s”.", name,
                                 text);
    *value = number;
    return TRUE;
}

static bool thread_matches(const SondeThread *thread, const char *const *patterns)
{
    char tid[16];

    g_snprintf(tid, sizeof tid, "%u", thread->tid);
    for (; *patterns; patterns++)
        if (sonde_pattern_matches(*patterns, thread->name ? thread->name : "") ||
            (thread->tid && g_str_equal(*patterns, tid)))
            return true;
    return false;
}

bool *sonde_query_threads(const SondeQuery *query, SondeProfile *profile)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const char *const *patterns = sonde_query_get_all(query, "thread");
    bool *passes = g_new(bool, dictionary->threads.n);

    for (size_t i = 0; i < dictionary->threads.n; i++)
        passes[i] = !*patterns || thread_matches(&dictionary->threads.items[i], patterns);
    return passes;
}

void sonde_query_set_progress(SondeQuery *query, const SondeProgress *progress)
{
    query->progress = progress ? *progress : (SondeProgress){};
}

const SondeProgress *sonde_query_progress(const SondeQuery *query)
{
    return query->progress.report ? &query->progress : nullptr;
}
