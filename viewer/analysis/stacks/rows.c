#include "rows.h"

enum {
    METHOD,
    SIGNATURE,
    KIND
};

static const struct {
    SondeColumn total, own;
} weights[] = {
    [SONDE_UNIT_NS] = {{"time_ns", "Time", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE},
                       {"own_ns", "Own Time", SONDE_COLUMN_DURATION, SONDE_COLUMN_SHARE}},
    [SONDE_UNIT_BYTES] = {{"bytes", "Size", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
                          {"own_bytes", "Own Size", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE}},
    [SONDE_UNIT_NONE] = {{"count", "Count", SONDE_COLUMN_COUNT, SONDE_COLUMN_SHARE},
                         {"own_count", "Own Count", SONDE_COLUMN_COUNT, SONDE_COLUMN_SHARE}},
};

static int add_column(GArray *columns, bool wanted, SondeColumn column)
{
    if (wanted)
        g_array_append_val(columns, column);
    return wanted ? (int)columns->len - 1 : -1;
}

static bool only_counted(const SondeStacks *stacks)
{
    return stacks->tree.n_nodes > 1 && !stacks->tree.nodes[0].weighed;
}

static void add_figure_columns(SondeStackRows *rows, GArray *columns, char *count_title)
{
    const SondeStacks *stacks = rows->stacks;
    const SondeMeasureInfo *measure = &sonde_measures[stacks->measure];
    bool hits = stacks->exact_counts && stacks->by_line;
    SondeColumn total = weights[measure->unit].total, own = weights[measure->unit].own;
    SondeColumn count = {hits ? "hits" : measure->count_name, count_title, SONDE_COLUMN_COUNT};
    SondeColumn average = {"average_ns", "Average", SONDE_COLUMN_DURATION, SONDE_COLUMN_RATIO};

    g_stpcpy(count_title, count.name);
    *count_title = g_ascii_toupper(*count_title);
    if (only_counted(stacks)) {
        total.flags = own.flags = SONDE_COLUMN_DETAIL;
        average.flags |= SONDE_COLUMN_DETAIL;
        count.flags = SONDE_COLUMN_SHARE;
    }
    rows->total = add_column(columns, true, total);
    rows->own = add_column(columns, true, own);
    rows->count = add_column(columns, measure->unit != SONDE_UNIT_NONE, count);
    rows->own_count = add_column(
        columns, only_counted(stacks) && !stacks->exact_counts,
        (SondeColumn){"own_samples", "Own Samples", SONDE_COLUMN_COUNT, SONDE_COLUMN_SHARE});
    rows->average = add_column(columns, stacks->exact_counts, average);
}

SondeStackRows sonde_rows_new(const char *view, SondeStacks *stacks, bool by_thread)
{
    static const SondeColumn first[] = {[METHOD] = {"method", "Method", SONDE_COLUMN_METHOD,
                                                    SONDE_COLUMN_KEY},
                                        [SIGNATURE] = {"signature", "Signature", SONDE_COLUMN_TEXT,
                                                       SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
                                        [KIND] = {"kind", "Kind", SONDE_COLUMN_TEXT,
                                                  SONDE_COLUMN_DETAIL}},
                             thread = {"thread", "Thread", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
                             line = {"line", "Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
                             file = {"file", "File", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL};
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(SondeColumn));
    const SondeCost *all = &stacks->tree.nodes[0].total;
    SondeStackRows rows = {.stacks = stacks};
    char count_title[32];

    g_array_append_vals(columns, first, G_N_ELEMENTS(first));
    rows.thread = add_column(columns, by_thread, thread);
    rows.file = add_column(columns, stacks->by_line, file);
    add_figure_columns(&rows, columns, count_title);
    rows.line = add_column(columns, stacks->by_line, line);

    rows.table = sonde_table_new(view, (SondeColumn *)columns->data, columns->len);
    sonde_table_keep(rows.table, stacks, (GDestroyNotify)sonde_stacks_free);
    sonde_table_set_total(rows.table, rows.total, all->weight);
    sonde_table_set_total(rows.table, rows.own, all->weight);
    if (rows.count >= 0)
        sonde_table_set_total(rows.table, rows.count, all->count);
    if (rows.own_count >= 0)
        sonde_table_set_total(rows.table, rows.own_count, all->count);
    if (stacks->note)
        sonde_table_set_note(rows.table, "%s", stacks->note);
    return rows;
}

/* Whether a count of 0 is unknown: the hits of a line that calls were only traced from, and the
 * objects of a recording that gives only bytes. */
static bool is_uncounted(const SondeStacks *stacks)
{
    return (stacks->exact_counts && stacks->by_line) || stacks->measure == SONDE_MEASURE_ALLOC;
}

SondeRow *sonde_rows_add(const SondeStackRows *rows, SondeRow *parent, const SondeCallNode *node)
{
    const SondeSite *site = &rows->stacks->sites[node->site];
    SondeRow *row = sonde_table_add(rows->table, parent);

    row->cells[METHOD].text = site->name;
    row->cells[SIGNATURE].text = site->signature;
    row->cells[KIND].text = sonde_frame_kinds[node->kind];
    if (rows->file >= 0)
        row->cells[rows->file].text = site->file;
    if (rows->line >= 0 && site->line)
        row->cells[rows->line].number = site->line;
    if (rows->count >= 0 && (node->total.count || !is_uncounted(rows->stacks)))
        row->cells[rows->count].number = node->total.count;
    if (rows->own_count >= 0)
        row->cells[rows->own_count].number = node->own.count;
    if (!node->weighed)
        return row;

    row->cells[rows->total].number = node->total.weight;
    row->cells[rows->own].number = node->own.weight;
    if (rows->average >= 0 && node->site && node->total.count > 0)
        row->cells[rows->average].number = node->total.weight / node->total.count;
    return row;
}

SondeRow *sonde_rows_add_thread(const SondeStackRows *rows, const SondeThreadShare *share)
{
    SondeCallNode sum = {.weighed = share->weighed, .total = share->total};
    SondeRow *row = sonde_rows_add(rows, nullptr, &sum);

    row->cells[METHOD].text = row->cells[rows->thread].text = share->name;
    row->cells[KIND].text = "thread";
    return row;
}

SondeTable *sonde_rows_finish(const SondeStackRows *rows)
{
    sonde_table_sort(rows->table, METHOD, false);
    if (rows->count >= 0)
        sonde_table_sort(rows->table, rows->count, true);
    sonde_table_sort(rows->table, sonde_table_weight_column(rows->table), true);
    return rows->table;
}

SondeColumn sonde_weight_column(SondeUnit unit, bool own)
{
    return own ? weights[unit].own : weights[unit].total;
}

bool *sonde_stacks_chosen_sites(const SondeStacks *stacks, SondeProfile *profile,
                                const SondeQuery *query)
{
    const char *signature = sonde_query_get(query, "signature");
    const char *const *names = sonde_query_get_all(query, "method");
    g_autofree bool *named = sonde_methods_named(sonde_profile_dictionary(profile), names);
    bool *chosen = g_new0(bool, stacks->n_sites);

    for (size_t i = 1; i < stacks->n_sites; i++) {
        const SondeSite *site = &stacks->sites[i];
        chosen[i] = (named[site->method] || g_strv_contains(names, site->name)) &&
                    (!signature || g_strcmp0(signature, site->signature) == 0);
    }
    return chosen;
}

bool *sonde_rows_chosen_sites(const SondeStackRows *rows, SondeProfile *profile,
                              const SondeQuery *query)
{
    const SondeStacks *stacks = rows->stacks;
    const char *first = nullptr, *second = nullptr;
    const char *const *names = sonde_query_get_all(query, "method");
    bool *chosen = sonde_stacks_chosen_sites(stacks, profile, query);

    for (size_t i = 1; i < stacks->n_sites; i++) {
        const SondeSite *site = &stacks->sites[i];
        if (chosen[i] && first && !g_str_equal(first, site->name))
            second = site->name;
        else if (chosen[i])
            first = site->name;
    }
    if (!first && stacks->tree.n_nodes > 1)
        sonde_table_set_note(rows->table, "No stack here has the method “%s”.", names[0]);
    else if (second && !names[1] && !strchr(names[0], '*'))
        sonde_table_set_note(
            rows->table, "“%s” stands for several methods, among them %s and %s. All are shown.",
            names[0], first, second);
    return chosen;
}
