/* A row stands for a group of walks through the call tree that have met the same methods so far.
 * Opening it moves each walk one step on, and groups them again. */
#include "paths.h"

#include "builder.h"

typedef struct {
    uint32_t site;   /* of the node that it has reached */
    uint32_t at;     /* that node */
    uint32_t source; /* the node whose cost it carries */
} Walk;

typedef struct {
    SondeStackRows rows;
    SondePathsKind kind;
    const SondeCallNode *nodes;
    GArray *walks; /* the groups of several walks that rows refer to */
} Paths;

/* A tag is a group's start and length, or with this bit a single walk, which so needs no memory. */
#define SINGLE (UINT64_C(1) << 63)

static int compare_walks(const void *left, const void *right)
{
    const Walk *a = left, *b = right;

    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

/* Appends the walks that follow one. Returns whether there are any; `next` may be nullptr. */
static bool step(const Paths *paths, Walk walk, GArray *next)
{
    const SondeCallNode *nodes = paths->nodes;
    uint32_t parent = nodes[walk.at].parent;

    if (paths->kind != SONDE_PATHS_CALLEES) {
        if (parent && next)
            g_array_append_vals(next, &(Walk){nodes[parent].site, parent, walk.source}, 1);
        return parent != 0;
    }
    for (uint32_t child = walk.at + 1; next && child < nodes[walk.at].end; child = nodes[child].end)
        g_array_append_vals(next, &(Walk){nodes[child].site, child, child}, 1);
    return nodes[walk.at].end > walk.at + 1;
}

/* A source that lies within an earlier one is recursion, and its total has been counted. */
static SondeCallNode sum_group(const Paths *paths, const Walk *walks, size_t n)
{
    SondeCallNode sum = {.site = walks->site, .kind = paths->nodes[walks->at].kind};

    for (const Walk *walk = walks; walk < walks + n; walk++) {
        const SondeCallNode *source = &paths->nodes[walk->source];
        sum.weighed |= source->weighed;
        sonde_cost_add(&sum.own, source->own);
        if (walk->source >= sum.end) {
            sonde_cost_add(&sum.total, source->total);
            sum.end = source->end;
        }
    }
    if (paths->rows.stacks->exact_counts)
        sum.total.count = sum.own.count;
    if (paths->kind == SONDE_PATHS_INVERTED) {
        sum.total = sum.own;
        sum.own = walks->at == walks->source ? sum.own : (SondeCost){};
    }
    return sum;
}

static void add_group(Paths *paths, SondeRow *parent, const Walk *walks, size_t n)
{
    SondeCallNode sum = sum_group(paths, walks, n);
    SondeRow *row = sonde_rows_add(&paths->rows, parent, &sum);
    bool goes_on = false;

    for (size_t i = 0; i < n && !goes_on; i++)
        goes_on = step(paths, walks[i], nullptr);
    if (goes_on && n == 1) {
        sonde_table_defer(paths->rows.table, row,
                          SINGLE | (uint64_t)walks->at << 32 | walks->source);
    } else if (goes_on) {
        sonde_table_defer(paths->rows.table, row, (uint64_t)n << 32 | paths->walks->len);
        g_array_append_vals(paths->walks, walks, n);
    }
}

static void add_groups(Paths *paths, SondeRow *parent, GArray *unsorted)
{
    g_array_sort(unsorted, compare_walks);

    const Walk *walks = (Walk *)unsorted->data;
    for (size_t start = 0, end = 0; start < unsorted->len; start = end) {
        while (end < unsorted->len && walks[end].site == walks[start].site)
            end++;
        add_group(paths, parent, walks + start, end - start);
    }
}

static void expand(SondeTable *table, SondeRow *row, void *data)
{
    Paths *paths = data;
    g_autoptr(GArray) next = g_array_new(FALSE, FALSE, sizeof(Walk));
    uint32_t high = (row->tag & ~SINGLE) >> 32, low = (uint32_t)row->tag;

    if (row->tag & SINGLE)
        step(paths, (Walk){0, high, low}, next);
    else
        for (uint32_t i = low; i < low + high; i++)
            step(paths, g_array_index(paths->walks, Walk, i), next);
    add_groups(paths, row, next);
}

static void free_paths(void *data)
{
    Paths *paths = data;

    g_array_unref(paths->walks);
    g_free(paths);
}

void sonde_paths_fill(const SondeStackRows *rows, SondePathsKind kind, const bool *chosen)
{
    const SondeCallTree *tree = &rows->stacks->tree;
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(Walk));
    Paths *paths = g_new(Paths, 1);

    *paths = (Paths){*rows, kind, tree->nodes, g_array_new(FALSE, FALSE, sizeof(Walk))};
    sonde_table_set_tree(rows->table, expand, paths, free_paths);
    for (uint32_t id = 1; id < tree->n_nodes; id++) {
        const SondeCallNode *node = &tree->nodes[id];
        Walk walk = {node->site, id, id};
        if (chosen && chosen[node->site])
            step(paths, walk, first);
        else if (!chosen && (node->own.weight || node->own.count))
            g_array_append_val(first, walk);
    }
    add_groups(paths, nullptr, first);
}
