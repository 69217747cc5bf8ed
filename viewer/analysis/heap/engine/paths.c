/* paths.c: the indexes that only some views need: objects' places, and shortest paths. */
#include "heap.h"

#define PREFETCH_DISTANCE 12

typedef struct {
    const SondeHeap *heap;
    uint32_t *place_of;
} Inverter;

static void invert_slice(void *data, size_t job, void *scratch)
{
    const Inverter *inverter = data;
    const uint64_t end = sonde_slice_end(job, inverter->heap->graph.n);

    for (uint64_t place = job * SONDE_SLICE; place < end; place++)
        inverter->place_of[inverter->heap->tree.order[place]] = place;
}

bool sonde_heap_need_places(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    if (!sonde_heap_need_tree(heap, watch, error))
        return false;

    SONDE_HOLD(&heap->lock);
    if (heap->place_of)
        return true;

    g_auto(SondeLoan) loan = sonde_store_lend(heap->store, heap->graph.n * sizeof(uint32_t), error);
    Inverter inverter = {heap, loan.array};
    const SondeJobs jobs = {nullptr, sonde_slice_count(heap->graph.n), invert_slice, &inverter};
    if (!loan.array || !sonde_parallel_run(&jobs, watch, error))
        return false;
    heap->place_of = g_steal_pointer(&loan.array);
    return true;
}

typedef struct {
    const SondeHeap *heap;
    const SondeWatch *watch;
    SondeObject *holder_of, *queue;
    uint64_t *seen;
    uint32_t head, tail;
} Search;

static inline void reach(Search *search, SondeObject holder, SondeObject object)
{
    if (sonde_bit(search->seen, object))
        return;
    sonde_bit_set(search->seen, object);
    search->holder_of[object] = holder;
    search->queue[search->tail++] = object;
}

/* Each step is for an object that the step before has fetched. */
static inline void prefetch(const Search *search)
{
    const SondeGraph *graph = &search->heap->graph;
    const SondeObject *queue = search->queue + search->head;
    uint32_t n;

    __builtin_prefetch(&graph->first.low[queue[3 * PREFETCH_DISTANCE]]);
    __builtin_prefetch(sonde_graph_edges(graph, queue[2 * PREFETCH_DISTANCE], &n));
    const SondeObject *edges = sonde_graph_edges(graph, queue[PREFETCH_DISTANCE], &n);
    if (n) {
        __builtin_prefetch(&search->seen[*edges / 64]);
        __builtin_prefetch(&search->holder_of[*edges], 1);
    }
}

static void spread(Search *search)
{
    const SondeGraph *graph = &search->heap->graph;

    for (; search->head < search->tail; search->head++) {
        if (search->head % SONDE_SLICE == 0) {
            sonde_progress_report(search->watch->progress, "Finding paths", search->head, graph->n);
            if (g_cancellable_is_cancelled(search->watch->cancel))
                return;
        }
        if (search->tail - search->head > 3 * PREFETCH_DISTANCE)
            prefetch(search);

        uint32_t n;
        const SondeObject holder = search->queue[search->head];
        const SondeObject *edges = sonde_graph_edges(graph, holder, &n);
        for (uint32_t i = 0; i < n; i++)
            reach(search, holder, edges[i]);
    }
}

/* Follows the references of the objects reached so far, and of those reached on the way. */
static void spread_weakly(Search *search, SondeScope scope)
{
    const SondeGraph *graph = &search->heap->graph;

    for (uint32_t done = 0; done < search->tail;) {
        for (const uint32_t end = search->tail; done < end; done++) {
            const SondeObject holder = search->queue[done];
            if (!sonde_heap_class(search->heap, holder)->referent)
                continue;
            const size_t i = sonde_graph_find_weak(graph, holder);
            if (i < graph->weak.n && graph->weak.items[i].from == holder &&
                graph->weak.items[i].scope <= scope)
                reach(search, holder, graph->weak.items[i].to);
        }
        spread(search);
    }
}

static void search_all(Search *search)
{
    const SondeHeap *heap = search->heap;
    const SondeCatalog *catalog = &heap->catalog;

    /* Of two paths of one length, the one from a lasting root is found first. */
    for (int locals = 0; locals <= 1; locals++)
        for (size_t i = 0; i < catalog->roots.n; i++)
            if (sonde_root_is_local(&catalog->roots.items[i]) == locals)
                reach(search, SONDE_NO_OBJECT, catalog->roots.items[i].object);
    spread(search);
    for (SondeScope scope = SONDE_SCOPE_SOFT; scope < SONDE_SCOPE_UNREACHABLE; scope++) {
        const SondePlaces places = sonde_heap_scope(heap, scope);
        if (places.begin < places.end)
            spread_weakly(search, scope);
    }

    const SondePlaces garbage = sonde_heap_scope(heap, SONDE_SCOPE_UNREACHABLE);
    for (uint32_t place = garbage.begin; place < garbage.end; place += heap->tree.span[place]) {
        reach(search, SONDE_NO_OBJECT, heap->tree.order[place]);
        spread(search);
    }
}

bool sonde_heap_need_paths(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    if (!sonde_heap_need_places(heap, watch, error))
        return false;

    SONDE_HOLD(&heap->lock);
    if (heap->holder_of)
        return true;

    const uint64_t bytes = heap->graph.n * sizeof(SondeObject);
    g_auto(SondeLoan) holders = sonde_store_lend(heap->store, bytes, error);
    g_auto(SondeLoan) queue = {heap->store};
    g_auto(SondeLoan) seen = {heap->store};
    if (!holders.array || !(queue.array = sonde_store_alloc(heap->store, bytes, error)) ||
        !(seen.array = sonde_store_alloc(heap->store, sonde_bits_bytes(heap->graph.n), error)))
        return false;

    search_all(&(Search){heap, watch, holders.array, queue.array, seen.array});
    if (g_cancellable_set_error_if_cancelled(watch->cancel, error))
        return false;
    heap->holder_of = g_steal_pointer(&holders.array);
    return true;
}
