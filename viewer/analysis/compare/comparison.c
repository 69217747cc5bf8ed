#include "comparison.h"

#include <math.h>

#include <sonde/stacks.h>

bool sonde_view_takes(const SondeView *view, const char *option)
{
    for (const SondeViewOption *each = view->options; each && each->name; each++)
        if (g_str_equal(each->name, option))
            return true;
    return false;
}

double sonde_figure_of(const SondeColumn *column, const SondeRow *row, unsigned index)
{
    if (column->flags & SONDE_COLUMN_MIXED)
        return row->tag == 1 ? g_ascii_strtod(row->cells[index].text, nullptr) : NAN;
    return sonde_cell_value(column->type, row->cells[index]);
}

bool sonde_is_additive(const SondeColumn *column)
{
    return column->type >= SONDE_COLUMN_COUNT && column->type <= SONDE_COLUMN_DURATION &&
           !(column->flags & SONDE_COLUMN_RATIO);
}

bool sonde_is_join_key(const SondeTable *table, unsigned index)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);
    SondeColumnType type = columns[index].type;

    for (unsigned i = 0; type == SONDE_COLUMN_CLASS && i < n; i++)
        if (columns[i].type == SONDE_COLUMN_ID)
            return true;
    return columns[index].flags & SONDE_COLUMN_KEY && type != SONDE_COLUMN_ID &&
           type != SONDE_COLUMN_TIME;
}

static G_GNUC_PRINTF(2, 3) gboolean refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "These cannot be compared: %s",
                reason);
    return FALSE;
}

static const char *side_of(const SondeComparison *comparison, size_t run)
{
    return run < comparison->n_before ? "before" : "after";
}

static const char *describe(SondeMeasure measure)
{
    return measure == SONDE_MEASURE_CPU    ? "Sampled CPU time"
           : measure == SONDE_MEASURE_WALL ? "Sampled wall time"
                                           : sonde_measures[measure].title;
}

static gboolean check_measures(const SondeComparison *comparison, SondeProfile *const *profiles,
                               GError **error)
{
    int first = -1;

    for (size_t run = 0; run < comparison->n_runs; run++) {
        size_t n = 0;
        sonde_profile_lock(profiles[run]);
        int measure = sonde_query_measure(comparison->query, profiles[run], error);
        if (measure >= 0)
            sonde_profile_samples(profiles[run], measure, &n);
        sonde_profile_unlock(profiles[run]);

        if (measure < 0)
            return FALSE;
        if (n == 0)
            return refuse(error, "a run %s has no data for “%s”. Record it with the mode “%s”.",
                          side_of(comparison, run), describe(measure),
                          sonde_measures[measure].mode);
        if (run && measure != first)
            return refuse(error,
                          "a run before has “%s” and a run %s has “%s”, which measure different "
                          "things. Record both the same way, or choose with --measure.",
                          describe(first), side_of(comparison, run), describe(measure));
        first = measure;
    }
    return TRUE;
}

/* The visible figures: they tell timed from counted, and a heap from a live histogram. */
static char *describe_columns(const SondeTable *table)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);
    GString *names = g_string_new(nullptr);

    for (unsigned i = 0; i < n; i++)
        if (!(columns[i].flags & SONDE_COLUMN_DETAIL))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", columns[i].name);
    return g_string_free(names, FALSE);
}

static bool same_columns(const SondeTable *left, const SondeTable *right)
{
    unsigned n, n_right;
    const SondeColumn *a = sonde_table_columns(left, &n), *b = sonde_table_columns(right, &n_right);

    for (unsigned i = 0; i < n && n == n_right; i++)
        if (!g_str_equal(a[i].name, b[i].name) || a[i].type != b[i].type)
            return false;
    return n == n_right && sonde_table_weight_column(left) == sonde_table_weight_column(right);
}

/* Such rows need no key to find each other. */
static bool is_one_row(const SondeComparison *comparison)
{
    for (size_t run = 0; run < comparison->n_runs; run++)
        if (sonde_table_count(comparison->tables[run], nullptr) != 1)
            return false;
    return true;
}

static gboolean check_columns(const SondeComparison *comparison, GError **error)
{
    const SondeTable *first = comparison->tables[0];
    bool has_key = false;
    unsigned n;

    for (size_t run = 1; run < comparison->n_runs; run++) {
        g_autofree char *ours = describe_columns(first);
        g_autofree char *theirs = describe_columns(comparison->tables[run]);
        if (!same_columns(first, comparison->tables[run]))
            return refuse(error,
                          "a run before gives %s, and a run %s gives %s. Record both the same way.",
                          ours, side_of(comparison, run), theirs);
    }
    const SondeColumn *columns = sonde_table_columns(first, &n);
    for (unsigned i = 0; i < n; i++) {
        has_key |= sonde_is_join_key(first, i);
        if (columns[i].type == SONDE_COLUMN_TIME && columns[i].flags & SONDE_COLUMN_KEY)
            return refuse(error,
                          "the rows of “%s” are moments, which have no match in another run.",
                          comparison->view->name);
    }
    return has_key || is_one_row(comparison) ||
           refuse(error, "the rows of “%s” have no match in another run.", comparison->view->name);
}

static gboolean normalize(SondeComparison *comparison, GError **error)
{
    int weight = sonde_table_weight_column(comparison->tables[0]);
    double base = 0;

    if (weight < 0)
        return sonde_usage_error(error, "“%s” has no total for --normalize to take shares of.",
                                 comparison->view->name);
    for (size_t run = 0; run < comparison->n_before; run++)
        base += (double)sonde_table_total(comparison->tables[run], weight) / comparison->n_before;
    for (size_t run = 0; run < comparison->n_runs; run++) {
        int64_t total = sonde_table_total(comparison->tables[run], weight);
        if (total <= 0)
            return refuse(error, "a run %s is empty, so it has no shares.",
                          side_of(comparison, run));
        comparison->scales[run] = base / total;
    }
    return TRUE;
}

SondeComparison *sonde_comparison_of_ranges(const SondeView *view, SondeProfile *const *profiles,
                                            const SondeRange *ranges, size_t n_before,
                                            size_t n_runs, const SondeQuery *query,
                                            GCancellable *cancel, GError **error)
{
    g_autoptr(SondeComparison) comparison = g_atomic_rc_box_new(SondeComparison);

    *comparison = (SondeComparison){view,
                                    sonde_query_copy(query),
                                    n_before,
                                    n_runs,
                                    g_new0(SondeTable *, n_runs),
                                    g_new(double, n_runs),
                                    sonde_query_get(query, "normalize")};
    sonde_query_set(comparison->query, "stable-names", "");
    /* A row that a view left out would count as gone. */
    sonde_query_set(comparison->query, "limit", nullptr);
    if (sonde_view_takes(view, "measure") && !check_measures(comparison, profiles, error))
        return nullptr;

    for (size_t run = 0; run < n_runs; run++) {
        sonde_query_set_range(comparison->query, ranges[run]);
        comparison->scales[run] = 1;
        comparison->tables[run] =
            sonde_view_run(view, profiles[run], comparison->query, cancel, error);
        if (!comparison->tables[run])
            return nullptr;
    }
    if (!check_columns(comparison, error) ||
        (comparison->normalized && !normalize(comparison, error)))
        return nullptr;
    return g_steal_pointer(&comparison);
}

SondeComparison *sonde_comparison_new(const SondeView *view, SondeProfile *const *before,
                                      size_t n_before, SondeProfile *const *after, size_t n_after,
                                      const SondeQuery *query, GCancellable *cancel, GError **error)
{
    size_t n = n_before + n_after;
    g_autofree SondeProfile **profiles = g_new(SondeProfile *, n);
    g_autofree SondeRange *ranges = g_new(SondeRange, n);

    for (size_t run = 0; run < n; run++) {
        profiles[run] = run < n_before ? before[run] : after[run - n_before];
        ranges[run] = sonde_query_range(query);
    }
    return sonde_comparison_of_ranges(view, profiles, ranges, n_before, n, query, cancel, error);
}

SondeComparison *sonde_comparison_ref(SondeComparison *comparison)
{
    return g_atomic_rc_box_acquire(comparison);
}

static void clear(void *data)
{
    SondeComparison *comparison = data;

    for (size_t run = 0; run < comparison->n_runs; run++)
        sonde_table_unref(comparison->tables[run]);
    sonde_query_free(comparison->query);
    g_free(comparison->tables);
    g_free(comparison->scales);
}

void sonde_comparison_unref(SondeComparison *comparison)
{
    g_atomic_rc_box_release_full(comparison, clear);
}
