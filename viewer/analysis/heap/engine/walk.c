#include "walk.h"

#define ARRAY_LOOKAHEAD 8
#define REPORT_INTERVAL (1u << 20)

/* What is left of an object's edges. */
typedef struct {
    const SondeObject *next;
    uint32_t left;
    uint32_t number;
} Frame;

typedef struct {
    const SondeGraph *graph;
    const SondeWatch *watch;
    SondeSearch *out;
    uint64_t *seen;
    Frame *stack;
    uint32_t count;
    bool cancelled;
} Walker;

size_t sonde_graph_find_weak(const SondeGraph *graph, SondeObject from)
{
    size_t low = 0, high = graph->weak.n;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (graph->weak.items[middle].from < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool report(Walker *walker, uint32_t count)
{
    sonde_progress_report(walker->watch->progress, "Finding dominators", count, walker->graph->n);
    walker->cancelled = g_cancellable_is_cancelled(walker->watch->cancel);
    return !walker->cancelled;
}

/* Numbers `object`, which is already marked as seen, and all that it leads to. */
static void descend(Walker *walker, SondeObject object)
{
    const SondeGraph graph = *walker->graph;
    SondeObject *const objects = walker->out->object;
    uint32_t *const parents = walker->out->parent;
    uint64_t *const seen = walker->seen;
    SondeCrossEdge *cross = walker->out->cross + walker->out->n_cross;
    Frame *top = walker->stack;
    Frame frame = {};
    uint32_t count = walker->count;

    while (object != SONDE_NO_OBJECT) {
        count++;
        objects[count] = object;
        parents[count] = frame.number;
        if (G_UNLIKELY(count % REPORT_INTERVAL == 0) && !report(walker, count))
            return;

        uint32_t n;
        const SondeObject *edges = sonde_graph_edges(&graph, object, &n);
        if (n) {
            if (frame.left)
                *top++ = frame;
            /* Settling an edge back to the parent now often leaves nothing to come back to, so
             * that a long list needs no stack. */
            while (n > 1 && frame.number && edges[n - 1] == objects[frame.number])
                *cross++ = (SondeCrossEdge){count, edges[--n]};
            __builtin_prefetch(&seen[edges[n - 1] / 64]);
            __builtin_prefetch(&graph.first.low[edges[n - 1]]);
            frame = (Frame){edges, n, count};
        }

        for (object = SONDE_NO_OBJECT; object == SONDE_NO_OBJECT;) {
            if (!frame.left) {
                if (top == walker->stack)
                    break;
                frame = *--top;
                __builtin_prefetch(graph.edges + graph.first.low[frame.next[frame.left - 1]]);
            }
            SondeObject target = *frame.next++;
            frame.left--;
            if (frame.left > ARRAY_LOOKAHEAD) {
                __builtin_prefetch(&graph.first.low[frame.next[ARRAY_LOOKAHEAD]]);
                __builtin_prefetch(graph.edges + graph.first.low[frame.next[ARRAY_LOOKAHEAD / 2]]);
            }
            if (sonde_bit(seen, target)) {
                *cross++ = (SondeCrossEdge){frame.number, target};
            } else {
                sonde_bit_set(seen, target);
                object = target;
            }
        }
    }
    walker->count = count;
    walker->out->n_cross = cross - walker->out->cross;
}

/* A root that the search has met already gets an edge from number 0. */
static void start_at(Walker *walker, SondeObject root)
{
    if (walker->cancelled)
        return;
    if (sonde_bit(walker->seen, root)) {
        walker->out->cross[walker->out->n_cross++] = (SondeCrossEdge){0, root};
    } else {
        sonde_bit_set(walker->seen, root);
        descend(walker, root);
    }
}

/* The roots of a weaker scope are the referents of all the references reached so far, those that
 * turn up on the way included. */
static void walk_referents(Walker *walker, SondeScope scope, const uint64_t *is_reference)
{
    const SondeGraph *graph = walker->graph;

    for (uint64_t number = 1; number <= walker->count && graph->weak.n; number++) {
        SondeObject from = walker->out->object[number];
        if (!sonde_bit(is_reference, from))
            continue;
        bool is_new = number > walker->out->scope_start[scope];
        for (size_t i = sonde_graph_find_weak(graph, from);
             i < graph->weak.n && graph->weak.items[i].from == from; i++) {
            const SondeWeakEdge *edge = &graph->weak.items[i];
            if (edge->scope == scope || (is_new && edge->scope < scope))
                start_at(walker, edge->to);
        }
    }
}

/* The next object from `object` on that has not been seen, or the number of objects. */
static uint64_t next_unseen(const Walker *walker, uint64_t object)
{
    while (object < walker->graph->n && sonde_bit(walker->seen, object))
        object += walker->seen[object / 64] == UINT64_MAX ? 64 - object % 64 : 1;
    return MIN(object, walker->graph->n);
}

/* Garbage starts from what nothing refers to, and then from anywhere in the cycles that remain. */
static void walk_garbage(Walker *walker, uint64_t *is_held)
{
    const uint64_t end = walker->graph->n;

    for (uint64_t i = next_unseen(walker, 0); i < end; i = next_unseen(walker, i + 1)) {
        uint32_t n;
        const SondeObject *edges = sonde_graph_edges(walker->graph, i, &n);
        while (n--)
            sonde_bit_set(is_held, edges[n]);
    }
    for (uint64_t i = next_unseen(walker, 0); i < end; i = next_unseen(walker, i + 1))
        if (!sonde_bit(is_held, i))
            start_at(walker, i);
    for (uint64_t i = next_unseen(walker, 0); i < end; i = next_unseen(walker, i + 1))
        start_at(walker, i);
}

static void begin_scope(Walker *walker, SondeScope scope)
{
    walker->out->scope_start[scope] = walker->count;
    walker->out->first_cross[scope] = walker->out->n_cross;
}

static void walk_scopes(Walker *walker, uint64_t *marks)
{
    const SondeGraph *graph = walker->graph;

    for (size_t i = 0; i < graph->roots.n; i++)
        start_at(walker, graph->roots.items[i]);

    for (size_t i = 0; i < graph->weak.n; i++)
        sonde_bit_set(marks, graph->weak.items[i].from);
    for (SondeScope scope = SONDE_SCOPE_SOFT; scope < SONDE_SCOPE_UNREACHABLE; scope++) {
        begin_scope(walker, scope);
        walk_referents(walker, scope, marks);
    }

    begin_scope(walker, SONDE_SCOPE_UNREACHABLE);
    memset(marks, 0, sonde_bits_bytes(graph->n));
    walk_garbage(walker, marks);
    walker->out->scope_start[SONDE_N_SCOPES] = walker->count;
}

typedef struct {
    void *array;
    uint64_t bytes;
} Need;

/* The search has one thread, and would spend a third of its time in page faults. */
static void populate(void *task, void *data)
{
    const Need *need = task;
    const SondeDominatorRequest *request = data;

    if (request->await_room)
        request->await_room(request->data);
    sonde_store_populate(request->store, need->array, need->bytes);
}

bool sonde_walk_graph(const SondeGraph *graph, const SondeDominatorRequest *request,
                      SondeSearch *walk, GError **error)
{
    SondeStore *store = request->store;
    const SondeWatch *watch = request->watch;
    const uint64_t n = graph->n + UINT64_C(1);
    const uint64_t n_edges =
        sonde_sums_get(&graph->first, graph->n) + graph->roots.n + graph->weak.n;
    const uint64_t likely_cross = n_edges - MIN(n_edges, n) + n / 8;
    g_auto(SondeLoan) bits = sonde_store_lend(store, 2 * sonde_bits_bytes(n), error);
    g_auto(SondeLoan) stack = {store};

    if (!bits.array || !(walk->object = sonde_store_alloc(store, n * sizeof(uint32_t), error)) ||
        !(walk->parent = sonde_store_alloc(store, n * sizeof(uint32_t), error)) ||
        !(walk->cross = sonde_store_reserve(store, n_edges * sizeof(SondeCrossEdge),
                                            likely_cross * sizeof(SondeCrossEdge), error)) ||
        !(stack.array =
              sonde_store_reserve(store, n * sizeof(Frame), n * sizeof(Frame) / 2, error)))
        return false;

    Walker walker = {graph, watch, walk, bits.array, stack.array};
    SondePool *pool = sonde_pool_new("sonde-pages", 1, populate, (void *)request);

    /* Every edge that does not lead to a new object is a cross edge, but for some weak ones. */
    sonde_pool_add(pool,
                   &(Need){walk->cross, (n_edges - MIN(n_edges, n)) * sizeof(SondeCrossEdge)});
    sonde_pool_add(pool, &(Need){walk->object, n * sizeof(uint32_t)});
    sonde_pool_add(pool, &(Need){walk->parent, n * sizeof(uint32_t)});
    walk_scopes(&walker, walker.seen + sonde_bits_bytes(n) / sizeof(uint64_t));
    sonde_pool_free(pool);
    return !g_cancellable_set_error_if_cancelled(watch->cancel, error);
}
