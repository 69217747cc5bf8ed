/* nodes.h: the capped pool that all threads' trees grow from. Any thread may use it. */
#pragma once

#include "trace/arena.h"

/* The part of a node that the probe never touches. */
typedef struct {
    uint32_t site;
    SondeRef parent;                  /* the node that its method was called from; 0 if folded */
    SondeRef older;                   /* in its context's list, which holds no lines */
    uint32_t stack, stack_generation; /* the recorder's */

    /* The node's own time is the sum of these two. */
    _Atomic int64_t clocked_ns; /* by its thread, while it was the anchor */
    _Atomic int64_t moved_ns;   /* by the ticker, to it or from it */

    /* By the agent's thread. */
    _Atomic int64_t settled_ns;
    int64_t reported_calls;
    double overhead_ns; /* the probes' cost that is yet to be subtracted */
} SondeNodeAccount;

#define SONDE_BYTES_PER_NODE (sizeof(SondeTraceNode) + sizeof(SondeNodeAccount))
#define SONDE_FOLD_TABLE_NODES (SONDE_FOLD_BUCKETS * sizeof(SondeRef) / sizeof(SondeTraceNode))

static_assert(sizeof(SondeNodeAccount) == sizeof(SondeTraceNode), "they are a fixed way apart");

static inline SondeNodeAccount *sonde_node_account(SondeRef node)
{
    return (SondeNodeAccount *)((char *)sonde_node(node) + SONDE_ARENA_HALF);
}

/* For what a probe has written, which may be anything that a race has left. */
static inline bool sonde_nodes_hold(SondeRef node)
{
    return node >= sizeof(SondeArena);
}

/* No thread may be in the pool during these two. */
int sonde_nodes_open(size_t max_bytes);
void sonde_nodes_close(void);

/* Returns `n` zeroed nodes in a row, with zeroed accounts, or 0. As the pool fills, it lowers the
 * arena's depth limit, so that late work still finds room near the root. */
SondeRef sonde_nodes_take(size_t n);
void sonde_nodes_give_back(SondeRef first, size_t n);

size_t sonde_nodes_used_bytes(void);
