/* dominators.h: the dominator tree of an object graph, and the scopes of reachability. */
#pragma once

#include <sonde/parallel.h>

#include "store.h"

/* Objects are numbered from 0, in the order of the file. */
typedef uint32_t SondeObject;

#define SONDE_NO_OBJECT UINT32_MAX
#define SONDE_MAX_OBJECTS (UINT32_MAX - 1)

/* A rising series of 64-bit sums in 32 bits each: the rare places where it passes a multiple of
 * 2^32 are listed apart. No step may reach 2^32. */
typedef struct {
    uint32_t *low;
    SONDE_ARRAY(uint32_t) wraps;
} SondeSums;

static inline uint64_t sonde_sums_get(const SondeSums *sums, uint32_t i)
{
    uint64_t high = 0;

    while (high < sums->wraps.n && sums->wraps.items[high] <= i)
        high++;
    return high << 32 | sums->low[i];
}

/* In rising order of `i`. */
static inline void sonde_sums_set(SondeSums *sums, uint32_t i, uint64_t value)
{
    sums->low[i] = (uint32_t)value;
    if (G_UNLIKELY(value >> 32 > sums->wraps.n) && !SONDE_PUSH(sums->wraps, i))
        g_error("out of memory");
}

/* The strongest way in which an object is reachable. */
typedef enum {
    SONDE_SCOPE_STRONG,
    SONDE_SCOPE_SOFT,
    SONDE_SCOPE_WEAK,
    SONDE_SCOPE_FINALIZABLE, /* or phantom */
    SONDE_SCOPE_UNREACHABLE,
    SONDE_SCOPE_ALL,
} SondeScope;

#define SONDE_N_SCOPES SONDE_SCOPE_ALL

typedef struct {
    SondeObject from, to;
    uint32_t scope;
} SondeWeakEdge;

typedef struct {
    uint32_t n;
    SondeSums first; /* n + 1 of them: where each object's edges start */
    SondeObject *edges;
    SONDE_ARRAY(SondeWeakEdge) weak; /* in the order of `from` */
    SONDE_ARRAY(SondeObject) roots;
} SondeGraph;

/* The objects that one refers to strongly. */
static inline const SondeObject *sonde_graph_edges(const SondeGraph *graph, SondeObject object,
                                                   uint32_t *n)
{
    *n = graph->first.low[object + 1] - graph->first.low[object];
    return graph->edges + sonde_sums_get(&graph->first, object);
}

/* The first weak edge from this object or a later one. */
size_t sonde_graph_find_weak(const SondeGraph *graph, SondeObject from);

/* A place is a position in the tree's preorder, so an object at place p dominates exactly those at
 * p + 1 to p + span[p] - 1. Scopes follow each other, and each is a forest. */
typedef struct {
    SondeObject *order;
    uint32_t *span;
    uint32_t scope_start[SONDE_N_SCOPES + 1];
} SondeDominators;

typedef struct {
    SondeStore *store;
    const SondeWatch *watch;
    /* Called once the graph is no longer needed, so that its memory can go. May be nullptr. */
    void (*walked)(void *data);
    void *data;
    /* Returns once memory may be taken before it is needed. For another thread; may be nullptr. */
    void (*await_room)(void *data);
} SondeDominatorRequest;

/* The arrays are the store's. Time is O(E log N) at worst, and nothing recurses. */
bool sonde_dominators_compute(const SondeGraph *graph, const SondeDominatorRequest *request,
                              SondeDominators *out, GError **error);
