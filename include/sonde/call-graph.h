/* call-graph.h: the methods that matter most, each once, and the calls between them. */
#pragma once

#include <sonde/stacks.h>

typedef struct {
    SondeSite site;
    SondeFrameKind kind;
    int64_t total, own;
    bool is_focus;
} SondeCallGraphNode;

typedef struct {
    unsigned caller, callee; /* indices of nodes */
    int64_t weight;          /* with recursion counted once */
    int64_t calls;           /* SONDE_UNKNOWN in a sampled profile */
    bool is_indirect;        /* through methods that are not shown */
} SondeCallGraphEdge;

typedef struct {
    GArray *nodes, *edges;
    size_t n_left_out; /* methods */
    int64_t whole;
    SondeColumnType unit;
    SondeStacks *stacks;
} SondeCallGraph;

// clang-format off
#define SONDE_CALL_GRAPH_OPTIONS                                                                   \
    {"method", "METHOD", "In a call graph: only its callers and its callees"},                     \
    {"signature", "DESCRIPTOR", "Only this overload of it, such as (I)V"},                         \
    {"nodes", "N", "In a call graph: how many methods (30; at most 300)"}
// clang-format on

/* Reads those options and the ones of stacks.h. Call it under the read lock. */
SondeCallGraph *sonde_call_graph_new(SondeProfile *profile, const SondeQuery *query,
                                     GCancellable *cancel, GError **error);
void sonde_call_graph_free(SondeCallGraph *graph); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCallGraph, sonde_call_graph_free)

const char *sonde_call_graph_why_empty(const SondeCallGraph *graph);

/* In Graphviz's language, to be freed. A node is named by its index. */
char *sonde_call_graph_dot(const SondeCallGraph *graph);
