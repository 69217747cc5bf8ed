#include <sonde/call-graph.h>

#include "stacks/builder.h"
#include "stacks/rows.h"

#define USUAL_NODES 30
#define MAX_NODES 300
/* Graphviz takes very long over a dense graph, and nobody could read it. */
#define EDGES_PER_NODE 2
#define NO_PLACE UINT_MAX

typedef struct {
    uint32_t site;
    SondeFrameKind kind;
    int64_t total, own, heaviest_callees;
    uint32_t open_until; /* the end of its outermost node so far */
    bool is_focus;
    double interest;
} Method;

typedef struct {
    const SondeStacks *stacks;
    SondeCost *costs; /* by node of the tree: what counts of its total */
    Method *methods;  /* by site */
} Maker;

/* With a focus, only what happens in and under it counts, for its callers too. */
static void weigh_nodes(const Maker *maker, const bool *focus)
{
    const SondeCallTree *tree = &maker->stacks->tree;
    g_autofree bool *is_inside = g_new0(bool, tree->n_nodes);

    is_inside[0] = !focus;
    for (size_t i = 1; i < tree->n_nodes; i++)
        is_inside[i] = is_inside[tree->nodes[i].parent] || (focus && focus[tree->nodes[i].site]);

    for (size_t i = tree->n_nodes; i-- > 1;) {
        const SondeCallNode *node = &tree->nodes[i];
        Method *method = &maker->methods[node->site];
        SondeCost *cost = &maker->costs[i], *above = &maker->costs[node->parent];
        if (is_inside[i]) {
            cost->weight = sonde_sum(cost->weight, sonde_stacks_size(maker->stacks, node->own));
            method->own = sonde_sum(method->own, sonde_stacks_size(maker->stacks, node->own));
        }
        cost->count = is_inside[i] ? node->total.count : SONDE_UNKNOWN;
        above->weight = sonde_sum(above->weight, cost->weight);
        method->is_focus = focus && focus[node->site];
    }
}

static void weigh_methods(const Maker *maker)
{
    const SondeCallTree *tree = &maker->stacks->tree;

    for (size_t i = 1; i < tree->n_nodes; i++) {
        const SondeCallNode *node = &tree->nodes[i];
        Method *method = &maker->methods[node->site];
        int64_t heaviest = 0;
        if (i < method->open_until)
            continue;
        for (size_t child = i + 1; child < node->end; child = tree->nodes[child].end)
            heaviest = MAX(heaviest, maker->costs[child].weight);
        method->site = node->site;
        method->kind = node->kind;
        method->open_until = node->end;
        method->total = sonde_sum(method->total, maker->costs[i].weight);
        method->heaviest_callees = sonde_sum(method->heaviest_callees, heaviest);
    }
}

/* A server's long chains of methods that only pass the work on say nothing. What tells is where
 * the cost arises, where it forks, and the application's own code. */
static double interest_of(const Method *method, const char *name)
{
    double forked = (double)method->total - (double)method->heaviest_callees;

    return method->total == 0 ? 0
           : method->is_focus ? G_MAXDOUBLE
                              : (double)method->own + forked / 2 +
                                    (double)method->total * (sonde_is_library(name) ? 0.005 : 0.5);
}

static int compare_interest(const void *a, const void *b)
{
    const Method *first = a, *second = b;

    return first->interest != second->interest ? (first->interest < second->interest ? 1 : -1)
                                               : (int)first->site - (int)second->site;
}

/* Returns each site's index among the graph's nodes, or NO_PLACE. */
static unsigned *choose_nodes(SondeCallGraph *graph, Method *methods, size_t max_nodes)
{
    const SondeStacks *stacks = graph->stacks;
    unsigned *places = g_new(unsigned, stacks->n_sites);

    for (size_t i = 0; i < stacks->n_sites; i++) {
        places[i] = NO_PLACE;
        methods[i].interest = interest_of(&methods[i], stacks->sites[i].name);
    }
    qsort(methods, stacks->n_sites, sizeof *methods, compare_interest);
    for (const Method *each = methods; each < methods + stacks->n_sites && each->total; each++) {
        SondeCallGraphNode node = {stacks->sites[each->site], each->kind, each->total, each->own,
                                   each->is_focus};
        if (graph->nodes->len == max_nodes) {
            graph->n_left_out++;
        } else {
            places[each->site] = graph->nodes->len;
            g_array_append_val(graph->nodes, node);
        }
    }
    return places;
}

static void find_edges(SondeCallGraph *graph, const SondeCost *costs, const unsigned *places)
{
    const SondeCallTree *tree = &graph->stacks->tree;
    size_t n = graph->nodes->len;
    g_autofree unsigned *shown_above = g_new(unsigned, tree->n_nodes);
    g_autofree uint32_t *open_until = g_new0(uint32_t, n *n + 1);
    g_autofree SondeCallGraphEdge *edges = g_new0(SondeCallGraphEdge, n * n + 1);

    shown_above[0] = NO_PLACE;
    for (size_t i = 1; i < tree->n_nodes; i++) {
        const SondeCallNode *node = &tree->nodes[i];
        unsigned caller = shown_above[node->parent], callee = places[node->site];
        shown_above[i] = callee == NO_PLACE ? caller : callee;
        if (caller == NO_PLACE || callee == NO_PLACE)
            continue;

        size_t at = caller * n + callee;
        SondeCallGraphEdge *edge = &edges[at];
        if (!open_until[at])
            *edge = (SondeCallGraphEdge){caller, callee, .is_indirect = true};
        edge->is_indirect &= places[tree->nodes[node->parent].site] == NO_PLACE;
        edge->calls = graph->stacks->exact_counts && MIN(edge->calls, costs[i].count) >= 0
                          ? sonde_sum(edge->calls, costs[i].count)
                          : SONDE_UNKNOWN;
        if (i >= open_until[at]) {
            edge->weight = sonde_sum(edge->weight, costs[i].weight);
            open_until[at] = node->end;
        }
    }
    for (size_t i = 0; i < n * n; i++)
        if (edges[i].weight > 0)
            g_array_append_val(graph->edges, edges[i]);
}

static int compare_edges(const void *a, const void *b)
{
    int64_t first = ((const SondeCallGraphEdge *)a)->weight;
    int64_t second = ((const SondeCallGraphEdge *)b)->weight;

    return (first < second) - (first > second);
}

/* Each method keeps its heaviest caller. */
static void drop_light_edges(SondeCallGraph *graph)
{
    g_autofree bool *has_caller = g_new0(bool, graph->nodes->len + 1);
    unsigned n_kept = 0;

    g_array_sort(graph->edges, compare_edges);
    for (unsigned i = 0; i < graph->edges->len; i++) {
        SondeCallGraphEdge edge = g_array_index(graph->edges, SondeCallGraphEdge, i);
        if (i < EDGES_PER_NODE * graph->nodes->len || !has_caller[edge.callee])
            g_array_index(graph->edges, SondeCallGraphEdge, n_kept++) = edge;
        has_caller[edge.callee] |= edge.caller != edge.callee;
    }
    g_array_set_size(graph->edges, n_kept);
}

SondeCallGraph *sonde_call_graph_new(SondeProfile *profile, const SondeQuery *query,
                                     GCancellable *cancel, GError **error)
{
    int64_t max_nodes = USUAL_NODES;
    if (!sonde_query_number(query, "nodes", &max_nodes, error))
        return nullptr;
    if (max_nodes < 1 || max_nodes > MAX_NODES) {
        sonde_usage_error(error, "--nodes must be from 1 to %d.", MAX_NODES);
        return nullptr;
    }
    SondeStacks *stacks = sonde_stacks_new(profile, query, false, cancel, error);
    if (!stacks)
        return nullptr;

    g_autofree SondeCost *costs = g_new0(SondeCost, stacks->tree.n_nodes);
    g_autofree Method *methods = g_new0(Method, stacks->n_sites);
    g_autofree bool *focus = sonde_query_get(query, "method")
                                 ? sonde_stacks_chosen_sites(stacks, profile, query)
                                 : nullptr;
    weigh_nodes(&(Maker){stacks, costs, methods}, focus);
    weigh_methods(&(Maker){stacks, costs, methods});

    SondeCallGraph *graph = g_new(SondeCallGraph, 1);
    SondeUnit unit =
        stacks->tree.nodes[0].weighed ? sonde_measures[stacks->measure].unit : SONDE_UNIT_NONE;
    *graph = (SondeCallGraph){
        .nodes = g_array_new(FALSE, FALSE, sizeof(SondeCallGraphNode)),
        .edges = g_array_new(FALSE, FALSE, sizeof(SondeCallGraphEdge)),
        .whole = costs[0].weight,
        .unit = sonde_weight_column(unit, false).type,
        .stacks = stacks,
    };
    g_autofree unsigned *places = choose_nodes(graph, methods, max_nodes);
    find_edges(graph, costs, places);
    drop_light_edges(graph);
    return graph;
}

const char *sonde_call_graph_why_empty(const SondeCallGraph *graph)
{
    return graph->stacks->tree.n_nodes == 1 && graph->stacks->note ? graph->stacks->note
                                                                   : "No stack has that method.";
}

void sonde_call_graph_free(SondeCallGraph *graph)
{
    if (!graph)
        return;
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    sonde_stacks_free(graph->stacks);
    g_free(graph);
}
