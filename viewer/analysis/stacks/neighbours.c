/* neighbours.c: the views of who calls a method, and of what it calls. */
#include "paths.h"

static SondeTable *run(const char *view, SondePathsKind kind, SondeProfile *profile,
                       const SondeQuery *query, GCancellable *cancel, GError **error)
{
    const char *method = sonde_query_get(query, "method");
    if (!method) {
        sonde_usage_error(error, "Name a method, as in “%s --method HashMap.get”.", view);
        return nullptr;
    }
    SondeStacks *stacks = sonde_stacks_new(profile, query, false, cancel, error);
    if (!stacks)
        return nullptr;

    SondeStackRows rows = sonde_rows_new(view, stacks, false);
    g_autofree bool *chosen = sonde_rows_chosen_sites(&rows, profile, query);
    sonde_paths_fill(&rows, kind, chosen);
    if (!sonde_table_count(rows.table, nullptr) && !sonde_table_note(rows.table))
        sonde_table_set_note(rows.table, "“%s” has no %s here.", method, view);
    return sonde_rows_finish(&rows);
}

static SondeTable *run_callers(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    return run("callers", SONDE_PATHS_CALLERS, profile, query, cancel, error);
}

static SondeTable *run_callees(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    return run("callees", SONDE_PATHS_CALLEES, profile, query, cancel, error);
}

static const SondeViewOption options[] = {
    {"method", "METHOD", "The method: a full name, its end, or a pattern with *"},
    {"signature", "DESCRIPTOR", "Only this overload of it, such as (I)V"},
    SONDE_STACK_OPTIONS,
    {nullptr},
};

const SondeView sonde_callers_view = {
    .name = "callers",
    .help = "Who calls a method, and how much of its cost each caller causes",
    .options = options,
    .run = run_callers,
    .only_samples = true,
};

const SondeView sonde_callees_view = {
    .name = "callees",
    .help = "What a method calls, merged over all its callers",
    .options = options,
    .run = run_callees,
    .only_samples = true,
};
