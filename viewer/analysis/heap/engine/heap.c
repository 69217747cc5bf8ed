/* heap.c: builds a heap's stages, and moves their arrays to and from the cache.
 *
 * Each array goes to the cache as soon as it is whole, and is then given up for a mapping of its
 * file, so that only what the current step works on is resident. */
#include "heap.h"

/* Changes with the meaning of any slot. */
#define CACHE_VERSION 3

enum {
    SLOT_CLASS_OF,
    SLOT_WORDS,
    SLOT_ID_SLOTS,
    SLOT_GRANULES,
    SLOT_SHUFFLED,
    SLOT_CHECKPOINTS,
    SLOT_PIECES,
    SLOT_LANDMARKS,
    SLOT_PLAIN_TALLIES,
    SLOT_FIRST,
    SLOT_FIRST_WRAPS,
    SLOT_EDGES,
    SLOT_WEAK,
    SLOT_ORDER,
    SLOT_SPAN,
    SLOT_SUMS,
    SLOT_SUM_WRAPS,
    SLOT_TALLIES,
    SLOT_FACTS,
    N_SLOTS
};
static_assert(N_SLOTS <= SONDE_CACHE_SLOTS);

#define KEEP(heap, slot, array, n)                                                                 \
    sonde_cache_writer_add((heap)->writer, slot, array, (uint64_t)(n) * sizeof *(array))

#define COPY_OUT(list, slot)                                                                       \
    do {                                                                                           \
        (list).n = (slot).bytes / sizeof *(list).items;                                            \
        if (!SONDE_RESERVE(list, (list).n + 1))                                                    \
            abort();                                                                               \
        memcpy((list).items, (slot).array, (slot).bytes);                                          \
    } while (0)

static void read_catalog(SondeHeap *heap, size_t n_landmarks)
{
    SondeCatalog *catalog = &heap->catalog;

    heap->graph.n = heap->facts.census.n_objects;
    sonde_catalog_read(catalog, &heap->outline, &heap->ids, heap->landmarks, n_landmarks);
    heap->layout = sonde_sizes_work_out(catalog, &heap->outline, &heap->ids, &heap->facts.census);
    for (size_t i = 0; i < catalog->roots.n; i++)
        SONDE_APPEND(heap->graph.roots, catalog->roots.items[i].object);
}

static bool recall(SondeHeap *heap)
{
    SondeCacheSlot slots[SONDE_CACHE_SLOTS];
    if (!sonde_cache_read(heap->cache_name, heap->store, slots) ||
        slots[SLOT_FACTS].bytes != sizeof heap->facts)
        return false;

    heap->facts = *(const SondeHeapFacts *)slots[SLOT_FACTS].array;
    heap->ids = (SondeIds){heap->facts.ids, slots[SLOT_ID_SLOTS].array, slots[SLOT_GRANULES].array,
                           slots[SLOT_SHUFFLED].array};
    heap->class_of = slots[SLOT_CLASS_OF].array;
    heap->words = slots[SLOT_WORDS].array;
    heap->checkpoints = slots[SLOT_CHECKPOINTS].array;
    heap->pieces = slots[SLOT_PIECES].array;
    heap->n_pieces = slots[SLOT_PIECES].bytes / sizeof *heap->pieces;
    heap->landmarks = slots[SLOT_LANDMARKS].array;
    heap->plain_tallies = slots[SLOT_PLAIN_TALLIES].array;
    heap->graph.first.low = slots[SLOT_FIRST].array;
    heap->graph.edges = slots[SLOT_EDGES].array;
    heap->tree = (SondeDominators){slots[SLOT_ORDER].array, slots[SLOT_SPAN].array};
    memcpy(heap->tree.scope_start, heap->facts.scope_start, sizeof heap->tree.scope_start);
    heap->sums.low = slots[SLOT_SUMS].array;
    heap->tallies = slots[SLOT_TALLIES].array;
    COPY_OUT(heap->graph.first.wraps, slots[SLOT_FIRST_WRAPS]);
    COPY_OUT(heap->graph.weak, slots[SLOT_WEAK]);
    COPY_OUT(heap->sums.wraps, slots[SLOT_SUM_WRAPS]);
    read_catalog(heap, slots[SLOT_LANDMARKS].bytes / sizeof *heap->landmarks);
    return heap->has_tree = true;
}

static void *copy_into_store(SondeStore *store, const void *array, size_t bytes, GError **error)
{
    void *copy = sonde_store_alloc(store, bytes, error);

    return copy && bytes ? memcpy(copy, array, bytes) : copy;
}

static bool number_objects(SondeHeap *heap, SondeCensus *census, const SondeWatch *watch,
                           GError **error)
{
    if (!sonde_census_take(census, &heap->outline, heap->store, watch, error))
        return false;
    if (!census->totals.n_objects)
        return sonde_refuse(error,
                            "The dump is cut short or damaged at offset %" G_GUINT64_FORMAT
                            ", before its first object. Take or copy it again.",
                            census->totals.unreadable.count ? census->totals.unreadable.offset
                                                            : heap->outline.file_bytes);
    heap->facts.census = census->totals;
    heap->n_pieces = census->pieces.n;
    return sonde_ids_build(&heap->ids, census, heap->store, watch, error) &&
           (heap->pieces = copy_into_store(heap->store, census->pieces.items,
                                           census->pieces.n * sizeof(SondePiece), error)) &&
           (heap->landmarks = copy_into_store(heap->store, census->landmarks.items,
                                              census->landmarks.n * sizeof(SondeLandmark), error));
}

static void keep_first_stage(SondeHeap *heap, size_t n_landmarks)
{
    const SondeGraph *graph = &heap->graph;

    heap->writer = sonde_cache_writer_new(heap->store);
    KEEP(heap, SLOT_CLASS_OF, heap->class_of, graph->n);
    KEEP(heap, SLOT_WORDS, heap->words, graph->n);
    KEEP(heap, SLOT_ID_SLOTS, heap->ids.slots, heap->ids.shape.n_slots);
    KEEP(heap, SLOT_GRANULES, heap->ids.granules, heap->ids.shape.n_granules);
    KEEP(heap, SLOT_SHUFFLED, heap->ids.shuffled, heap->ids.shape.n_shuffled);
    KEEP(heap, SLOT_CHECKPOINTS, heap->checkpoints, graph->n / SONDE_CHECKPOINT + 1);
    KEEP(heap, SLOT_PIECES, heap->pieces, heap->n_pieces);
    KEEP(heap, SLOT_LANDMARKS, heap->landmarks, n_landmarks);
    KEEP(heap, SLOT_PLAIN_TALLIES, heap->plain_tallies, heap->catalog.classes.n);
    KEEP(heap, SLOT_FIRST, graph->first.low, graph->n + UINT64_C(1));
    KEEP(heap, SLOT_FIRST_WRAPS, graph->first.wraps.items, graph->first.wraps.n);
    KEEP(heap, SLOT_EDGES, graph->edges, sonde_sums_get(&graph->first, graph->n));
    KEEP(heap, SLOT_WEAK, graph->weak.items, graph->weak.n);
    for (unsigned slot = SLOT_CLASS_OF; slot <= SLOT_CHECKPOINTS; slot++)
        sonde_cache_writer_evict(heap->writer, slot);
}

static bool build_first_stage(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    SondeCensus census = {};
    bool numbered = number_objects(heap, &census, watch, error);
    const size_t n_landmarks = census.landmarks.n;

    sonde_census_clear(&census, heap->store);
    if (!numbered)
        return false;
    heap->facts.ids = heap->ids.shape;
    read_catalog(heap, n_landmarks);
    if (!sonde_heap_link(heap, watch, error))
        return false;
    keep_first_stage(heap, n_landmarks);
    return true;
}

SondeHeap *sonde_heap_open(const SondeHeapRequest *request, const SondeWatch *watch, GError **error)
{
    g_autoptr(SondeHeap) heap = g_new0(SondeHeap, 1);

    heap->store = sonde_store_new(request->memory_limit_bytes);
    heap->filler = request->filler;
    if (!sonde_outline_read(&heap->outline, request->fd, request->dump, watch, error))
        return nullptr;
    /* Damage that the key does not show leaves a shorter expansion. */
    heap->cache_name = g_strdup_printf("%s-%" G_GUINT64_FORMAT "-%u.index%d", request->key,
                                       heap->outline.file_bytes, request->dump, CACHE_VERSION);
    if (recall(heap) || (!heap->filler.fill && build_first_stage(heap, watch, error)))
        return g_steal_pointer(&heap);
    return nullptr;
}

static void await_graph(void *data)
{
    SondeHeap *heap = data;

    sonde_cache_writer_await(heap->writer, SLOT_FIRST);
    sonde_cache_writer_await(heap->writer, SLOT_EDGES);
}

static void evict_graph(void *data)
{
    SondeHeap *heap = data;

    sonde_cache_writer_evict(heap->writer, SLOT_FIRST);
    sonde_cache_writer_evict(heap->writer, SLOT_EDGES);
    await_graph(heap);
}

static bool build_second_stage(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    const SondeDominatorRequest request = {heap->store, watch, evict_graph, heap, await_graph};
    const uint64_t n = heap->graph.n;

    if (!heap->tree.scope_start[SONDE_N_SCOPES]) {
        if (!sonde_dominators_compute(&heap->graph, &request, &heap->tree, error))
            return false;
        KEEP(heap, SLOT_ORDER, heap->tree.order, n);
        KEEP(heap, SLOT_SPAN, heap->tree.span, n);
    }
    if (!sonde_heap_sum_up(heap, watch, error)) {
        sonde_store_release(heap->store, g_steal_pointer(&heap->sums.low));
        sonde_store_release(heap->store, g_steal_pointer(&heap->tallies));
        heap->sums.wraps.n = 0;
        return false;
    }
    memcpy(heap->facts.scope_start, heap->tree.scope_start, sizeof heap->facts.scope_start);
    KEEP(heap, SLOT_SUMS, heap->sums.low, n + 1);
    KEEP(heap, SLOT_SUM_WRAPS, heap->sums.wraps.items, heap->sums.wraps.n);
    KEEP(heap, SLOT_TALLIES, heap->tallies, SONDE_N_SCOPES * heap->catalog.classes.n);
    KEEP(heap, SLOT_FACTS, &heap->facts, 1);
    sonde_cache_writer_end(g_steal_pointer(&heap->writer), heap->cache_name);
    return true;
}

bool sonde_heap_need_tree(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    SONDE_HOLD(&heap->lock);

    return heap->has_tree || (heap->has_tree = build_second_stage(heap, watch, error));
}

void sonde_heap_free(SondeHeap *heap)
{
    if (!heap)
        return;
    if (heap->writer)
        sonde_cache_writer_end(heap->writer, nullptr);
    sonde_catalog_clear(&heap->catalog);
    if (heap->filler.destroy)
        heap->filler.destroy(heap->filler.data);
    sonde_outline_clear(&heap->outline);
    sonde_store_free(heap->store);
    free(heap->graph.first.wraps.items);
    free(heap->graph.weak.items);
    free(heap->graph.roots.items);
    free(heap->sums.wraps.items);
    g_free(heap->cache_name);
    g_free(heap);
}
