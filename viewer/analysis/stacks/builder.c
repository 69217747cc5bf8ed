#include "builder.h"

void sonde_index_set(SondeIndex *index, uint64_t key, uint32_t value)
{
    if (!sonde_index_put(index, key, value))
        g_error("Out of memory");
}

SondeTreeBuilder sonde_builder_start(void)
{
    SondeTreeBuilder builder = {g_array_new(FALSE, TRUE, sizeof(SondeCallNode))};

    g_array_set_size(builder.nodes, 1);
    return builder;
}

/* Most nodes have one child. It is kept in `end`, and only its siblings need the index. */
uint32_t sonde_builder_child(SondeTreeBuilder *builder, uint32_t parent, uint32_t site)
{
    uint64_t key = (uint64_t)parent << 32 | site;
    uint32_t first = sonde_builder_node(builder, parent)->end, id = builder->nodes->len;

    if (!first) {
        sonde_builder_node(builder, parent)->end = id;
    } else if (sonde_builder_node(builder, first)->site == site) {
        return first;
    } else {
        uint32_t known = sonde_index_get(&builder->children, key);
        if (known)
            return known;
        sonde_index_set(&builder->children, key, id);
    }
    g_array_append_vals(builder->nodes, &(SondeCallNode){.parent = parent, .site = site}, 1);
    return id;
}

/* Returns the number of nodes that stay in each subtree. */
static uint32_t *sum_up(SondeCallNode *nodes, size_t n, bool exact_counts)
{
    uint32_t *sizes = g_new0(uint32_t, n);

    for (size_t i = 0; i < n; i++)
        nodes[i].total = nodes[i].own;
    for (size_t i = n - 1; i > 0; i--) {
        SondeCallNode *node = &nodes[i], *parent = &nodes[node->parent];
        if (!sizes[i] && !node->own.weight && !node->own.count)
            continue;
        sizes[node->parent] += ++sizes[i];
        parent->weighed |= node->weighed;
        sonde_cost_add(&parent->total,
                       (SondeCost){node->total.weight, exact_counts ? 0 : node->total.count});
        if (exact_counts)
            nodes[0].total.count = sonde_sum(nodes[0].total.count, node->own.count);
    }
    sizes[0]++;
    return sizes;
}

SondeCallTree sonde_builder_finish(SondeTreeBuilder *builder, bool exact_counts, uint32_t **moved)
{
    size_t n = builder->nodes->len;
    g_autofree SondeCallNode *old = (SondeCallNode *)g_array_free(builder->nodes, FALSE);
    sonde_index_clear(&builder->children);
    g_autofree uint32_t *sizes = sum_up(old, n, exact_counts);
    g_autofree uint32_t *places = g_new0(uint32_t, n);
    SondeCallTree tree = {g_new(SondeCallNode, sizes[0]), sizes[0]};

    /* A node's `end` grows as its children take their places. */
    tree.nodes[0] = old[0];
    tree.nodes[0].end = 1;
    for (size_t i = 1; i < n; i++) {
        if (!sizes[i]) {
            places[i] = SONDE_NO_NODE;
            continue;
        }
        uint32_t parent = places[old[i].parent], place = places[i] = tree.nodes[parent].end;
        tree.nodes[parent].end += sizes[i];
        tree.nodes[place] = old[i];
        tree.nodes[place].parent = parent;
        tree.nodes[place].end = place + 1;
    }
    if (moved)
        *moved = g_steal_pointer(&places);
    return tree;
}
