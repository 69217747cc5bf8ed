/* tally.c: retained sizes, from the sums of the objects' sizes in the dominator tree's order. */
#include "heap.h"

#define PREFETCH_DISTANCE 24

static void gather_slice(void *data, size_t job, void *scratch)
{
    const SondeHeap *heap = data;
    const uint64_t end = sonde_slice_end(job, heap->graph.n);

    for (uint64_t place = job * SONDE_SLICE; place < end; place++)
        heap->sums.low[place] = heap->words[heap->tree.order[place]];
}

void sonde_heap_tally(const SondeHeap *heap, SondePlaces places, const SondeGrouping *grouping,
                      SondeTally *tallies)
{
    g_autofree uint32_t *covered = g_new0(uint32_t, grouping->n);
    const SondeObject *order = heap->tree.order;

    for (uint32_t place = places.begin; place < places.end; place++) {
        if (places.end - place > PREFETCH_DISTANCE)
            __builtin_prefetch(&heap->class_of[order[place + PREFETCH_DISTANCE]]);
        uint32_t group = heap->class_of[order[place]];
        if (grouping->of_special && (group == heap->catalog.class_class->number ||
                                     heap->catalog.classes.items[group]->is_loader))
            group = grouping->of_special(grouping->data, order[place]);
        else
            group = grouping->of_class[group];

        SondeTally *tally = &tallies[group];
        tally->objects++;
        tally->shallow_bytes +=
            (uint64_t)(heap->sums.low[place + 1] - heap->sums.low[place]) * SONDE_WORD;
        if (place >= covered[group]) {
            covered[group] = place + heap->tree.span[place];
            tally->retained_bytes += sonde_heap_retained_at(heap, place);
        }
    }
}

static void tally_scope(void *data, size_t scope, void *scratch)
{
    const SondeHeap *heap = data;
    const SondeGrouping by_class = {heap->catalog.namesakes, heap->catalog.classes.n};

    sonde_heap_tally(heap, sonde_heap_scope(heap, scope), &by_class,
                     heap->tallies + scope * by_class.n);
}

bool sonde_heap_sum_up(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    const uint64_t n = heap->graph.n;
    const uint64_t n_tallies = SONDE_N_SCOPES * heap->catalog.classes.n;
    const SondeJobs gathering = {"Adding up sizes", sonde_slice_count(n), gather_slice, heap};

    if (!(heap->sums.low = sonde_store_alloc(heap->store, (n + 1) * sizeof(uint32_t), error)) ||
        !(heap->tallies = sonde_store_alloc(heap->store, n_tallies * sizeof(SondeTally), error)) ||
        !sonde_parallel_run(&gathering, watch, error))
        return false;

    for (uint64_t place = 0, sum = 0; place <= n; place++) {
        uint32_t words = heap->sums.low[place];
        sonde_sums_set(&heap->sums, place, sum);
        sum += words;
    }
    return sonde_parallel_run(&(SondeJobs){nullptr, SONDE_N_SCOPES, tally_scope, heap}, watch,
                              error);
}
