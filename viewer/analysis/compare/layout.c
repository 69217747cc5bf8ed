#include "layout.h"

#include <math.h>

#include "statistics.h"

typedef struct {
    SondeDiffLayout layout;
    GArray *columns;
    GStringChunk *names;
} Plan;

static bool is_figure(const SondeColumn *column)
{
    return column->flags & SONDE_COLUMN_MIXED || sonde_column_is_real(column->type) ||
           (column->type >= SONDE_COLUMN_COUNT && column->type <= SONDE_COLUMN_DURATION) ||
           column->type == SONDE_COLUMN_INTEGER;
}

static void add_part(Plan *plan, SondePartKind kind, unsigned source)
{
    g_array_append_vals(plan->layout.parts, &(SondePart){kind, source, plan->columns->len}, 1);
}

static const char *joined(Plan *plan, const char *first, const char *second)
{
    g_autofree char *text = g_strconcat(first, second, nullptr);
    return g_string_chunk_insert(plan->names, text);
}

/* Of the figures that do not lead, people see only the change. */
static void add_figure(Plan *plan, SondeColumn source, bool leads)
{
    static const char *const suffixes[] = {"_before", "_after", "_delta", "_low", "_high"};
    static const char *const titles[] = {" Before", " After", " Change", "95% From", "95% To"};

    for (int i = 0; i < (plan->layout.repeated ? 5 : 3); i++) {
        bool shown = leads || (i == 2 && !(source.flags & SONDE_COLUMN_DETAIL));
        SondeColumn column = {joined(plan, source.name, suffixes[i]),
                              joined(plan, i > 2 ? "" : source.title, titles[i]),
                              source.flags & SONDE_COLUMN_MIXED ? SONDE_COLUMN_COUNT : source.type,
                              (i < 2 ? source.flags & SONDE_COLUMN_SHARE : 0) |
                                  (shown ? 0 : SONDE_COLUMN_DETAIL)};
        g_array_append_val(plan->columns, column);
    }
}

static void add_column(Plan *plan, const SondeTable *table, unsigned index)
{
    SondeColumn column = sonde_table_columns(table, nullptr)[index];

    if (sonde_is_join_key(table, index)) {
        bool first = plan->layout.parts->len == 0;
        add_part(plan, SONDE_PART_KEY, index);
        column.flags = SONDE_COLUMN_KEY | (first ? 0 : column.flags & SONDE_COLUMN_DETAIL);
        g_array_append_val(plan->columns, column);
    } else if (is_figure(&column) && !(column.flags & SONDE_COLUMN_PROSE)) {
        add_part(plan, SONDE_PART_FIGURE, index);
        add_figure(plan, column, (int)index == plan->layout.lead);
    } else if (sonde_column_is_text(column.type) && !(column.flags & SONDE_COLUMN_PROSE)) {
        add_part(plan, SONDE_PART_LABEL, index);
        column.flags = SONDE_COLUMN_DETAIL;
        g_array_append_val(plan->columns, column);
    }
}

static int find_lead(const SondeTable *table)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);
    int lead = sonde_table_weight_column(table);

    for (unsigned i = 0; lead < 0 && i < n; i++)
        if (is_figure(&columns[i]) && columns[i].type != SONDE_COLUMN_INTEGER)
            lead = i;
    return lead;
}

static void set_totals(const SondeDiffLayout *layout, const SondeComparison *comparison)
{
    const SondeColumn *columns = sonde_table_columns(layout->table, nullptr);
    g_autofree double *totals = g_new(double, comparison->n_runs);

    for (unsigned i = 0; i < layout->parts->len; i++) {
        const SondePart *part = &g_array_index(layout->parts, SondePart, i);
        if (!(columns[part->first].flags & SONDE_COLUMN_SHARE))
            continue;
        for (size_t run = 0; run < comparison->n_runs; run++)
            totals[run] =
                sonde_table_total(comparison->tables[run], part->source) * comparison->scales[run];

        SondeEstimate total =
            sonde_estimate(totals, comparison->n_before, comparison->n_runs - comparison->n_before);
        sonde_table_set_total(layout->table, part->first, llround(total.before));
        sonde_table_set_total(layout->table, part->first + 1, llround(total.after));
        if (layout->repeated && !isnan(total.margin)) {
            sonde_table_set_total(layout->table, part->first + 3,
                                  llround(total.after - total.before - total.margin));
            sonde_table_set_total(layout->table, part->first + 4,
                                  llround(total.after - total.before + total.margin));
        }
    }
}

SondeDiffLayout sonde_diff_layout(const SondeComparison *comparison)
{
    static const SondeColumn share = {"share", "Share", SONDE_COLUMN_PERCENT};
    static const SondeColumn significant = {"significant", "Beyond Noise", SONDE_COLUMN_BOOLEAN};
    const SondeTable *first = comparison->tables[0];
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(SondeColumn));
    g_autoptr(GStringChunk) names = g_string_chunk_new(256);
    Plan plan = {{nullptr, g_array_new(FALSE, FALSE, sizeof(SondePart)), comparison->n_runs > 2,
                  find_lead(first), -1},
                 columns,
                 names};
    unsigned n;

    sonde_table_columns(first, &n);
    for (unsigned i = 0; i < n; i++)
        add_column(&plan, first, i);
    if (comparison->normalized) {
        add_part(&plan, SONDE_PART_SHARE, plan.layout.lead);
        add_figure(&plan, share, false);
    }
    if (plan.layout.repeated && plan.layout.lead >= 0) {
        plan.layout.significant = columns->len;
        g_array_append_val(columns, significant);
    }
    plan.layout.table =
        sonde_table_new(sonde_table_name(first), (SondeColumn *)columns->data, columns->len);
    set_totals(&plan.layout, comparison);
    return plan.layout;
}
