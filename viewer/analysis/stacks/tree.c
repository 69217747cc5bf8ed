/* tree.c: the call tree from the roots down, of all threads or of each. */
#include "paths.h"

typedef struct {
    SondeStackRows rows;
    GArray *shares; /* nullptr for all threads together */
} Tree;

static void free_tree(void *data)
{
    Tree *tree = data;

    g_clear_pointer(&tree->shares, g_array_unref);
    g_free(tree);
}

static void add_children(Tree *tree, SondeRow *parent, uint32_t id)
{
    const SondeCallNode *nodes = tree->rows.stacks->tree.nodes;

    for (uint32_t child = id + 1; child < nodes[id].end; child = nodes[child].end) {
        SondeRow *row = sonde_rows_add(&tree->rows, parent, &nodes[child]);
        if (nodes[child].end > child + 1)
            sonde_table_defer(tree->rows.table, row, child);
    }
}

static void add_children_in(Tree *tree, SondeRow *parent, uint64_t share, uint32_t id)
{
    g_autoptr(GArray) children = sonde_stacks_children_in(
        tree->rows.stacks, &g_array_index(tree->shares, SondeThreadShare, share), id);

    for (unsigned i = 0; i < children->len; i++) {
        const SondeSharedNode *child = &g_array_index(children, SondeSharedNode, i);
        SondeRow *row = sonde_rows_add(&tree->rows, parent, &child->node);
        if (child->has_children)
            sonde_table_defer(tree->rows.table, row, share << 32 | child->id);
    }
}

/* A tag is a share's index above a node's id. */
static void expand(SondeTable *table, SondeRow *row, void *data)
{
    Tree *tree = data;

    if (tree->shares)
        add_children_in(tree, row, row->tag >> 32, (uint32_t)row->tag);
    else
        add_children(tree, row, row->tag);
}

static void add_threads(Tree *tree, SondeProfile *profile)
{
    tree->shares = sonde_stacks_by_thread(tree->rows.stacks, profile);
    for (uint64_t i = 0; i < tree->shares->len; i++) {
        const SondeThreadShare *share = &g_array_index(tree->shares, SondeThreadShare, i);
        sonde_table_defer(tree->rows.table, sonde_rows_add_thread(&tree->rows, share), i << 32);
    }
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    bool inverted = sonde_query_get(query, "invert");
    bool by_thread = sonde_query_get(query, "by-thread") && !inverted;
    SondeStacks *stacks = sonde_stacks_new(profile, query, false, cancel, error);
    if (!stacks)
        return nullptr;

    SondeStackRows rows = sonde_rows_new("tree", stacks, by_thread);
    if (inverted) {
        sonde_paths_fill(&rows, SONDE_PATHS_INVERTED, nullptr);
        return sonde_rows_finish(&rows);
    }

    Tree *tree = g_memdup2(&(Tree){rows}, sizeof *tree);
    sonde_table_set_tree(rows.table, expand, tree, free_tree);
    if (by_thread)
        add_threads(tree, profile);
    else
        add_children(tree, nullptr, 0);
    return sonde_rows_finish(&rows);
}

static const SondeViewOption options[] = {
    {"by-thread", nullptr, "Give each thread a tree of its own"},
    {"invert", nullptr, "Start from the methods that do the work, for all threads together"},
    SONDE_STACK_OPTIONS,
    {nullptr},
};

const SondeView sonde_tree_view = {
    .name = "tree",
    .help = "The call tree",
    .options = options,
    .run = run,
    .only_samples = true,
};
