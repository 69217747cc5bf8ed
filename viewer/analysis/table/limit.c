/* Copies the heaviest part of a table, expanding no more of a tree than that takes. */
#include <sonde/table.h>

#include <math.h>
#include <string.h>

/* A row whose parent and earlier siblings have been copied. */
typedef struct {
    SondeRow *row, *copied_parent;
    size_t level;
    double weight;
    size_t arrival;
} Candidate;

typedef struct {
    SondeTable *source, *copy;
    size_t max_levels, arrivals;
    GSequence *candidates; /* heaviest first */
    bool cut;
} Selection;

static int compare_candidates(const void *left, const void *right, void *unused)
{
    const Candidate *a = left, *b = right;

    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

/* A comparison is weighed by its differences, whichever way they go. */
static double weigh(const SondeTable *table, const SondeRow *row)
{
    const SondeColumn *columns = sonde_table_columns(table, nullptr);
    int column = sonde_table_weight_column(table);

    if (column < 0)
        return 0;
    if (g_str_has_suffix(columns[column].name, "_before"))
        column += 2;
    double weight = fabs(sonde_cell_value(columns[column].type, row->cells[column]));
    return isnan(weight) ? 0 : weight;
}

static void offer(Selection *selection, SondeRow *row, SondeRow *copied_parent, size_t level)
{
    if (!row)
        return;

    Candidate candidate = {row, copied_parent, level, weigh(selection->source, row),
                           selection->arrivals++};
    g_sequence_insert_sorted(selection->candidates, g_memdup2(&candidate, sizeof candidate),
                             compare_candidates, nullptr);
}

static void take(Selection *selection, SondeRow *row, SondeRow *copied_parent, size_t level)
{
    SondeRow *copy = sonde_table_add(selection->copy, copied_parent);
    unsigned n_columns;

    sonde_table_columns(selection->source, &n_columns);
    memcpy(copy->cells, row->cells, n_columns * sizeof *row->cells);
    copy->tag = row->tag;

    if (level != selection->max_levels)
        offer(selection, sonde_table_row(selection->source, row, 0), copy, level + 1);
    else if (sonde_table_has_children(selection->source, row))
        selection->cut = true;
}

static SondeTable *empty_copy(SondeTable *table)
{
    unsigned n_columns;
    const SondeColumn *columns = sonde_table_columns(table, &n_columns);
    SondeTable *copy = sonde_table_new(sonde_table_name(table), columns, n_columns);

    sonde_table_keep(copy, sonde_table_ref(table), (GDestroyNotify)sonde_table_unref);
    if (sonde_table_is_tree(table))
        sonde_table_set_tree(copy, nullptr, nullptr, nullptr);
    if (sonde_table_note(table))
        sonde_table_set_note(copy, "%s", sonde_table_note(table));
    for (unsigned i = 0; i < n_columns; i++)
        if (columns[i].flags & SONDE_COLUMN_SHARE)
            sonde_table_set_total(copy, i, sonde_table_total(table, i));
    return copy;
}

SondeTable *sonde_table_limit(SondeTable *table, size_t rows, size_t levels, bool *cut)
{
    Selection selection = {table, empty_copy(table), levels, 0, g_sequence_new(g_free)};
    size_t room = rows ? rows : SIZE_MAX, n_top = sonde_table_count(table, nullptr);

    for (size_t i = 0; i < MIN(n_top, room); i++)
        take(&selection, sonde_table_row(table, nullptr, i), nullptr, 1);
    selection.cut |= n_top > room;

    for (; room > 0 && !g_sequence_is_empty(selection.candidates); room--) {
        GSequenceIter *first = g_sequence_get_begin_iter(selection.candidates);
        Candidate next = *(Candidate *)g_sequence_get(first);

        g_sequence_remove(first);
        take(&selection, next.row, next.copied_parent, next.level);
        offer(&selection, sonde_table_row(table, next.row->parent, next.row->index + 1),
              next.copied_parent, next.level);
    }
    if (cut)
        *cut = selection.cut || !g_sequence_is_empty(selection.candidates);
    g_sequence_free(selection.candidates);
    return selection.copy;
}
