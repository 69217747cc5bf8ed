/* shared.c: a page shows several views of the same stacks, so a profile keeps the last that were
 * built. Whoever asks while they are being built waits for them. */
#include "selection.h"

#include <sonde/parallel.h>

typedef struct {
    SondeLock lock;
    char *key;
    SondeStacks *stacks;
} Latest;

static void latest_free(void *data)
{
    Latest *latest = data;

    sonde_stacks_free(latest->stacks);
    g_free(latest->key);
    g_free(latest);
}

static Latest *latest_of(SondeProfile *profile, bool by_line)
{
    Latest *latest = g_new0(Latest, 1);

    return sonde_profile_attach(profile, by_line ? "stacks by line" : "stacks", latest,
                                latest_free);
}

/* All that the stacks depend on. */
static char *key_of(SondeProfile *profile, const SondeQuery *query, SondeMeasure measure)
{
    static const SondeViewOption options[] = {SONDE_STACK_OPTIONS, {"thread"}};
    SondeRange range = sonde_query_range(query);
    GString *key = g_string_new(nullptr);
    size_t n_samples;

    sonde_profile_samples(profile, measure, &n_samples);
    g_string_printf(key, "%u %zu %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                    sonde_profile_revision(profile), n_samples, measure, range.begin_ns,
                    range.end_ns);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        for (const char *const *value = sonde_query_get_all(query, options[i].name);
             *value && !g_str_equal(options[i].name, "measure"); value++)
            g_string_append_printf(key, " %zu:%zu:%s", i, strlen(*value), *value);
    return g_string_free(key, FALSE);
}

SondeStacks *sonde_stacks_new(SondeProfile *profile, const SondeQuery *query, bool by_line,
                              GCancellable *cancel, GError **error)
{
    int measure = sonde_query_measure(query, profile, error);
    if (measure < 0)
        return nullptr;

    g_autofree char *key = key_of(profile, query, measure);
    Latest *latest = latest_of(profile, by_line);

    SONDE_HOLD(&latest->lock);
    if (!latest->stacks || !g_str_equal(latest->key, key)) {
        sonde_stacks_free(latest->stacks);
        latest->stacks = sonde_stacks_build(profile, query, measure, by_line, cancel, error);
        g_free(latest->key);
        latest->key = g_steal_pointer(&key);
    }
    if (latest->stacks)
        g_atomic_int_inc(&latest->stacks->references);
    return latest->stacks;
}
