/* join.c: a joined row stands for all the rows of all runs that have its key, under rows that
 * matched in the same way. */
#include <math.h>

#include <sonde/stacks.h>

#include "layout.h"
#include "statistics.h"

typedef struct {
    SondeRow *row; /* nullptr for the top of its table */
    size_t run;
} Member;

typedef struct {
    GArray *members;
    double change;
} Group;

typedef struct {
    SondeComparison *comparison;
    SondeDiffLayout layout;
    const SondeColumn *columns; /* the runs' */
    GArray *members;            /* of the rows that have children; a tag is a length and a start */
    double *values;             /* scratch, by run */
} Join;

#define EACH_PART(join, part)                                                                      \
    for (const SondePart *part = (SondePart *)(join)->layout.parts->data; /* NOLINT */             \
         (part) < (SondePart *)(join)->layout.parts->data + (join)->layout.parts->len; (part)++)

static char *stable_text(const Join *join, const SondeRow *row, unsigned column)
{
    const char *text = row->cells[column].text;
    bool is_name = join->columns[column].type != SONDE_COLUMN_TEXT;
    char *stable = text && is_name ? sonde_stable_name(text) : nullptr;

    return stable ? stable : g_strdup(text);
}

static char *key_of(const Join *join, const SondeRow *row)
{
    GString *key = g_string_new(nullptr);

    EACH_PART(join, part)
    {
        if (part->kind != SONDE_PART_KEY)
            continue;
        g_autofree char *text =
            sonde_column_is_text(join->columns[part->source].type)
                ? stable_text(join, row, part->source)
                : g_strdup_printf("%" G_GINT64_FORMAT, row->cells[part->source].number);
        g_string_append(key, text ? text : "");
        g_string_append_c(key, '\x1f');
    }
    return g_string_free(key, FALSE);
}

static SondeEstimate estimate(const Join *join, const GArray *members, SondePart part)
{
    const SondeComparison *runs = join->comparison;
    const SondeColumn *column = &join->columns[part.source];
    bool additive = sonde_is_additive(column);

    for (size_t run = 0; run < runs->n_runs; run++)
        join->values[run] = additive ? 0 : NAN;
    for (unsigned i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        double value = sonde_figure_of(column, member->row, part.source);

        if (part.kind == SONDE_PART_SHARE)
            join->values[member->run] +=
                100 * value / sonde_table_total(runs->tables[member->run], part.source);
        else if (additive)
            join->values[member->run] += value * runs->scales[member->run];
        else /* Two rows of one run have no common value. */
            join->values[member->run] = i && member[-1].run == member->run ? NAN : value;
    }
    return sonde_estimate(join->values, runs->n_before, runs->n_runs - runs->n_before);
}

static void set_figure(const Join *join, SondeRow *row, unsigned column, double value)
{
    if (sonde_column_is_real(sonde_table_columns(join->layout.table, nullptr)[column].type))
        row->cells[column].real = value;
    else if (fabs(value) < 9e18)
        row->cells[column].number = llround(value);
}

static void fill_figure(const Join *join, SondeRow *row, const GArray *members, SondePart part)
{
    SondeEstimate figure = estimate(join, members, part);
    double delta = figure.after - figure.before;
    double cells[] = {figure.before, figure.after, delta, delta - figure.margin,
                      delta + figure.margin};

    for (unsigned i = 0; i < (join->layout.repeated ? 5 : 3); i++)
        set_figure(join, row, part.first + i, cells[i]);
    if (join->layout.significant >= 0 && (int)part.source == join->layout.lead &&
        !isnan(figure.margin))
        row->cells[join->layout.significant].number = fabs(delta) > figure.margin;
}

static void add_row(Join *join, SondeRow *parent, const GArray *members)
{
    SondeTable *table = join->layout.table;
    SondeRow *row = sonde_table_add(table, parent);
    const SondeRow *last = g_array_index(members, Member, members->len - 1).row;

    EACH_PART(join, part)
    {
        SondeColumnType type = join->columns[part->source].type;
        if (part->kind >= SONDE_PART_FIGURE) {
            fill_figure(join, row, members, *part);
        } else if (type == SONDE_COLUMN_METHOD || type == SONDE_COLUMN_CLASS) {
            g_autofree char *text = stable_text(join, last, part->source);
            row->cells[part->first].text = sonde_table_text(table, text);
        } else {
            row->cells[part->first] = last->cells[part->source];
        }
    }
    for (unsigned i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        if (sonde_table_has_children(join->comparison->tables[member->run], member->row)) {
            sonde_table_defer(table, row, (uint64_t)members->len << 32 | join->members->len);
            g_array_append_vals(join->members, members->data, members->len);
            break;
        }
    }
}

static void clear_group(void *group)
{
    g_array_unref(((Group *)group)->members);
}

static GArray *group_children(const Join *join, const Member *parents, size_t n)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));

    g_array_set_clear_func(groups, clear_group);
    for (const Member *parent = parents; parent < parents + n; parent++) {
        SondeTable *table = join->comparison->tables[parent->run];
        Member child = {.run = parent->run};

        for (unsigned i = 0; (child.row = sonde_table_row(table, parent->row, i)); i++) {
            g_autofree char *key = key_of(join, child.row);
            unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
            if (!place) {
                g_array_append_vals(groups, &(Group){g_array_new(FALSE, FALSE, sizeof child)}, 1);
                place = groups->len;
                g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(place));
            }
            g_array_append_val(g_array_index(groups, Group, place - 1).members, child);
        }
    }
    return groups;
}

static int largest_change_first(const void *left, const void *right)
{
    double a = ((const Group *)left)->change, b = ((const Group *)right)->change;
    return fabs(a) != fabs(b) ? (fabs(a) < fabs(b)) - (fabs(a) > fabs(b)) : (a < b) - (a > b);
}

static void add_children(Join *join, SondeRow *parent, const Member *parents, size_t n)
{
    g_autoptr(GArray) groups = group_children(join, parents, n);
    int lead = join->layout.lead;
    bool mixed = lead >= 0 && join->columns[lead].flags & SONDE_COLUMN_MIXED;

    for (unsigned i = 0; lead >= 0 && !mixed && i < groups->len; i++) {
        Group *group = &g_array_index(groups, Group, i);
        SondeEstimate figure = estimate(join, group->members, (SondePart){SONDE_PART_FIGURE, lead});
        group->change = isnan(figure.after - figure.before) ? 0 : figure.after - figure.before;
    }
    g_array_sort(groups, largest_change_first);
    for (unsigned i = 0; i < groups->len; i++) {
        const GArray *members = g_array_index(groups, Group, i).members;
        /* Of keys and values, only the figures are compared. */
        if (!mixed || g_array_index(members, Member, 0).row->tag == 1)
            add_row(join, parent, members);
    }
}

static void expand(SondeTable *table, SondeRow *row, void *data)
{
    Join *join = data;
    add_children(join, row, &g_array_index(join->members, Member, (uint32_t)row->tag),
                 row->tag >> 32);
}

static void free_join(void *data)
{
    Join *join = data;

    sonde_comparison_unref(join->comparison);
    g_array_unref(join->layout.parts);
    g_array_unref(join->members);
    g_free(join->values);
    g_free(join);
}

SondeTable *sonde_comparison_table(SondeComparison *comparison)
{
    g_autofree Member *tops = g_new(Member, comparison->n_runs);
    Join *join = g_new(Join, 1);

    *join = (Join){sonde_comparison_ref(comparison), sonde_diff_layout(comparison),
                   sonde_table_columns(comparison->tables[0], nullptr),
                   g_array_new(FALSE, FALSE, sizeof(Member)), g_new(double, comparison->n_runs)};
    SondeTable *table = join->layout.table;
    if (sonde_table_is_tree(comparison->tables[0]))
        sonde_table_set_tree(table, expand, join, nullptr);
    sonde_table_keep(table, join, free_join);

    for (size_t run = 0; run < comparison->n_runs; run++) {
        const char *note = sonde_table_note(comparison->tables[run]);
        tops[run] = (Member){nullptr, run};
        if (note)
            sonde_table_set_note(table, "%s: %s", run < comparison->n_before ? "Before" : "After",
                                 note);
    }
    add_children(join, nullptr, tops, comparison->n_runs);
    return table;
}
