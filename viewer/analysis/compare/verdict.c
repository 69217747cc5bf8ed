/* verdict.c: whether one figure grew by more than a limit, and beyond the noise. */
#include <math.h>

#include <sonde/stacks.h>

#include "comparison.h"
#include "statistics.h"

typedef struct {
    const char *wanted; /* the name of the rows to sum; nullptr for the table's total */
    int name;           /* the column to find it in; -1 where the view has chosen the rows */
    int figure, samples;
    bool found;
} Choice;

static gboolean choose_rows(const SondeComparison *comparison, Choice *choice, GError **error)
{
    const char *option = sonde_query_get(comparison->query, "method") ? "method" : "class";

    choice->wanted = sonde_query_get(comparison->query, option);
    choice->name = -1;
    if (!choice->wanted || sonde_view_takes(comparison->view, option))
        return TRUE;
    choice->name = sonde_table_find_column(comparison->tables[0], option);
    return choice->name >= 0 ||
           sonde_usage_error(error, "“%s” has no column “%s” to choose a row by.",
                             comparison->view->name, option);
}

static gboolean choose_figure(const SondeComparison *comparison, Choice *choice, GError **error)
{
    const SondeTable *table = comparison->tables[0];
    const char *figure = sonde_query_get(comparison->query, "figure");

    choice->samples = sonde_table_find_column(table, "samples");
    /* Retained sizes overlap, so they serve for a row and not for the total. */
    choice->figure = figure || choice->wanted
                         ? sonde_table_find_column(table, figure ? figure : "retained_bytes")
                         : -1;
    if (choice->figure < 0 && !figure)
        choice->figure = sonde_table_weight_column(table);
    if (choice->figure >= 0 &&
        sonde_is_additive(&sonde_table_columns(table, nullptr)[choice->figure]))
        return TRUE;
    return sonde_usage_error(error,
                             "“%s” has no figure%s%s to judge. Name a column of times, sizes or "
                             "counts with --figure.",
                             comparison->view->name, figure ? " " : "", figure ? figure : "");
}

static bool is_chosen(const Choice *choice, const SondeRow *row)
{
    const char *name = choice->name < 0 ? nullptr : row->cells[choice->name].text;
    g_autofree char *stable = name ? sonde_stable_name(name) : nullptr;

    return choice->name < 0 ||
           (name && sonde_method_name_matches(choice->wanted, stable ? stable : name));
}

/* In a call tree a method may be at any depth, and its outermost rows hold all its cost. */
static double sum_rows(SondeTable *table, Choice *choice, unsigned column)
{
    const SondeColumn *columns = sonde_table_columns(table, nullptr);
    bool descends = choice->name >= 0 && columns[choice->name].type == SONDE_COLUMN_METHOD;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    double sum = 0;

    if (!choice->wanted)
        return sonde_table_total(table, column);
    for (g_ptr_array_add(open, nullptr); open->len > 0;) {
        SondeRow *parent = g_ptr_array_steal_index(open, open->len - 1), *row;
        for (unsigned i = 0; (row = sonde_table_row(table, parent, i)); i++) {
            if (is_chosen(choice, row)) {
                sum += sonde_figure_of(&columns[column], row, column);
                choice->found = true;
            } else if (descends) {
                g_ptr_array_add(open, row);
            }
        }
    }
    return sum;
}

/* With one run a side, all that is known of the noise is that of counting samples. */
static double sampling_margin(const SondeComparison *comparison, const Choice *choice,
                              const double *values)
{
    double variance = 0;

    for (size_t run = 0; choice->samples >= 0 && run < comparison->n_runs; run++) {
        SondeTable *table = comparison->tables[run];
        double samples = sonde_table_total(table, choice->samples);
        double total = sonde_table_total(table, choice->figure) * comparison->scales[run];
        variance += samples > 0 ? values[run] * total / samples : 0;
    }
    return sonde_t_quantile(INFINITY) * sqrt(variance);
}

static char *format(const SondeColumn *column, double value)
{
    return sonde_cell_format(column->type, (SondeCell){.number = llround(value)});
}

static char *explain(const SondeComparison *comparison, const Choice *choice, SondeEstimate figure,
                     double limit_percent, const char *outcome)
{
    const SondeColumn *column =
        &sonde_table_columns(comparison->tables[0], nullptr)[choice->figure];
    g_autofree char *before = format(column, figure.before), *after = format(column, figure.after);
    g_autofree char *margin = format(column, figure.margin);
    GString *text = g_string_new(nullptr);

    g_string_printf(text, "%s of %s went from %s to %s", column->title,
                    choice->wanted ? choice->wanted : "the whole view", before, after);
    if (figure.before > 0)
        g_string_append_printf(text, " (%+.1f%% ± %.1f%%)",
                               100 * (figure.after / figure.before - 1),
                               100 * figure.margin / figure.before);
    else
        g_string_append_printf(text, " (± %s)", margin);
    g_string_append_printf(text, ": %s the limit of %g%%.", outcome, limit_percent);
    if (comparison->n_runs == 2)
        g_string_append(text, " One run a side does not show how runs vary; folders of runs do.");
    return g_string_free(text, FALSE);
}

char *sonde_comparison_judge(SondeComparison *comparison, double limit_percent, bool *over,
                             GError **error)
{
    g_autofree double *values = g_new(double, comparison->n_runs);
    Choice choice = {};

    if (!choose_rows(comparison, &choice, error) || !choose_figure(comparison, &choice, error))
        return nullptr;
    if (comparison->normalized && !choice.wanted) {
        sonde_usage_error(error, "--normalize makes the totals equal, so --fail-over needs a row. "
                                 "Choose one with --method or --class.");
        return nullptr;
    }
    for (size_t run = 0; run < comparison->n_runs; run++)
        values[run] =
            sum_rows(comparison->tables[run], &choice, choice.figure) * comparison->scales[run];

    SondeEstimate figure =
        sonde_estimate(values, comparison->n_before, comparison->n_runs - comparison->n_before);
    double delta = figure.after - figure.before;
    if (isnan(delta) || (choice.wanted ? !choice.found : figure.before == 0 && delta == 0)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "There is no figure for “%s” in these runs, so there is nothing to judge.",
                    choice.wanted ? choice.wanted : comparison->view->name);
        return nullptr;
    }
    if (isnan(figure.margin))
        figure.margin = sampling_margin(comparison, &choice, values);

    bool grew = delta > figure.before * limit_percent / 100;
    *over = grew && delta > figure.margin;
    return explain(comparison, &choice, figure, limit_percent,
                   *over  ? "beyond the noise, and over"
                   : grew ? "within the noise, though over"
                          : "within");
}
