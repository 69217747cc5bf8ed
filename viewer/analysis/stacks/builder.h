/* builder.h: grows a call tree in any order, and then puts it in preorder. */
#pragma once

#include <sonde/index.h>
#include <sonde/stacks.h>

typedef struct {
    GArray *nodes; /* of SondeCallNode; a parent comes before its children */
    SondeIndex children;
} SondeTreeBuilder;

SondeTreeBuilder sonde_builder_start(void);

static inline SondeCallNode *sonde_builder_node(const SondeTreeBuilder *builder, uint32_t id)
{
    return &g_array_index(builder->nodes, SondeCallNode, id);
}

/* Finds or adds a node. */
uint32_t sonde_builder_child(SondeTreeBuilder *builder, uint32_t parent, uint32_t site);

/* Sums up `own` and `weighed`, drops the nodes with nothing in them, and ends the builder.
 * `*moved` gets each node's new id or SONDE_NO_NODE, to be freed; `moved` may be nullptr. */
SondeCallTree sonde_builder_finish(SondeTreeBuilder *builder, bool exact_counts, uint32_t **moved);

static inline void sonde_cost_add(SondeCost *sum, SondeCost cost)
{
    sum->weight = sonde_sum(sum->weight, cost.weight);
    sum->count = sonde_sum(sum->count, cost.count);
}

/* As sonde_index_put(), but running out of memory is fatal, as it is everywhere in GLib. */
void sonde_index_set(SondeIndex *index, uint64_t key, uint32_t value);
