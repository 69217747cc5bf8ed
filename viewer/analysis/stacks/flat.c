/* flat.c: the views that list each method, or each line, once. */
#include "rows.h"
#include "source/annotate.h"

static bool is_listed(const SondeStacks *stacks, const SondeSite *site, const char *search)
{
    g_autofree char *name = search ? g_utf8_strdown(site->name, -1) : nullptr;

    /* Where lines are counted, a frame without one is a method that was not instrumented so. */
    return (!search || strstr(name, search)) &&
           (site->line || !stacks->by_line || !stacks->exact_counts);
}

static SondeTable *list_sites(const char *view, bool by_line, SondeProfile *profile,
                              const SondeQuery *query, GCancellable *cancel, GError **error)
{
    /* The search picks rows here, and so leaves their shares as they are. */
    const char *typed = sonde_query_get(query, "search");
    g_autofree char *search = typed ? g_utf8_strdown(typed, -1) : nullptr;
    g_autoptr(SondeQuery) unsearched = sonde_query_copy(query);
    sonde_query_set(unsearched, "search", nullptr);

    SondeStacks *stacks = sonde_stacks_new(profile, unsearched, by_line, cancel, error);
    if (!stacks)
        return nullptr;

    SondeStackRows rows = sonde_rows_new(view, stacks, false);
    g_autofree SondeCallNode *sums = sonde_stacks_by_site(stacks);
    g_autofree bool *chosen =
        sonde_query_get(query, "method") ? sonde_rows_chosen_sites(&rows, profile, query) : nullptr;
    for (size_t i = 1; i < stacks->n_sites; i++)
        if (sums[i].site && (!chosen || chosen[i]) && is_listed(stacks, &stacks->sites[i], search))
            sonde_rows_add(&rows, nullptr, &sums[i]);

    if (sonde_table_count(rows.table, nullptr) > 0 || sonde_table_note(rows.table))
        return sonde_rows_finish(&rows);
    if (search)
        sonde_table_set_note(rows.table, "No method has “%s” in its name.", typed);
    else if (by_line)
        sonde_table_set_note(rows.table, "No lines were recorded. The mode “lines” records them.");
    return sonde_rows_finish(&rows);
}

static SondeTable *run_methods(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    return list_sites("methods", false, profile, query, cancel, error);
}

static SondeTable *run_lines(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                             GError **error)
{
    SondeTable *listing = nullptr;

    if (sonde_query_get(query, "method") &&
        !sonde_annotate_lines(profile, query, &listing, cancel, error))
        return nullptr;
    return listing ? listing : list_sites("lines", true, profile, query, cancel, error);
}

static const SondeViewOption options[] = {
    {"method", "METHOD", "Only this method: a full name, its end, or a pattern with *"},
    {"signature", "DESCRIPTOR", "Only this overload of it, such as (I)V"},
    SONDE_STACK_OPTIONS,
    {nullptr},
};

const SondeView sonde_methods_view = {
    .name = "methods",
    .help = "Each method's cost, with its callees and without",
    .options = options,
    .run = run_methods,
    .only_samples = true,
};

const SondeView sonde_lines_view = {
    .name = "lines",
    .help = "Each source line's cost",
    .options =
        (const SondeViewOption[]){
            {"method", "METHOD", "List this method's source, with the cost beside each line"},
            {"signature", "DESCRIPTOR", "Only this overload of it, such as (I)V"},
            {"source", "PATH", "A folder or jar with source files; repeatable"},
            SONDE_STACK_OPTIONS,
            {nullptr},
        },
    .run = run_lines,
    .only_samples = true,
};
