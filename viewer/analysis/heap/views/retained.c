/* retained.c: exactly what would be freed if the selected objects were. That is more than they
 * dominate one by one where they hold objects jointly. */
#include "selection.h"

enum {
    CLASS,
    OBJECTS,
    SHALLOW
};

static const SondeColumn columns[] = {
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    {"objects", "Objects", SONDE_COLUMN_COUNT},
    {"shallow_bytes", "Shallow", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
};

/* Marks what the roots reach without passing an object that is marked already. */
static void mark_survivors(const SondeHeapView *view, uint64_t *marks, SondeObject *stack)
{
    const SondeGraph *graph = &view->heap->graph;
    const SondeObject *next = graph->roots.items;
    size_t n = graph->roots.n;

    for (size_t depth = 0, visited = 0;; visited++) {
        for (; n; n--, next++) {
            if (!sonde_bit(marks, *next)) {
                sonde_bit_set(marks, *next);
                stack[depth++] = *next;
            }
        }
        if (!depth ||
            (visited % SONDE_SLICE == 0 && g_cancellable_is_cancelled(view->watch.cancel)))
            return;

        uint32_t n_edges;
        next = sonde_graph_edges(graph, stack[--depth], &n_edges);
        n = n_edges;
    }
}

/* Outside the strong scope there are no roots to start from, so dominators must do. */
static void tally_freed(const SondeHeap *heap, const uint64_t *selection, const uint64_t *marks,
                        SondeTally *tallies)
{
    const SondePlaces strong = sonde_heap_scope(heap, SONDE_SCOPE_STRONG);

    for (uint32_t place = 0, covered = 0; place < heap->graph.n; place++) {
        const SondeObject object = heap->tree.order[place];
        if (sonde_bit(selection, object))
            covered = MAX(covered, place + heap->tree.span[place]);
        if (place < covered || (place < strong.end && !sonde_bit(marks, object))) {
            SondeTally *tally = &tallies[heap->catalog.namesakes[heap->class_of[object]]];
            tally->objects++;
            tally->shallow_bytes += sonde_heap_shallow(heap, object);
        }
    }
}

static SondeTable *tabulate(const SondeHeapView *view, const SondeTally *tallies)
{
    const SondeCatalog *catalog = &view->heap->catalog;
    SondeTable *table = sonde_table_new("retained", columns, G_N_ELEMENTS(columns));
    SondeCell objects = {}, bytes = {};

    for (size_t i = 0; i < catalog->classes.n; i++) {
        if (!tallies[i].objects)
            continue;
        SondeRow *row = sonde_table_add(table, nullptr);
        row->cells[CLASS].text = catalog->classes.items[i]->name;
        objects.number += row->cells[OBJECTS].number = (int64_t)tallies[i].objects;
        bytes.number += row->cells[SHALLOW].number = (int64_t)tallies[i].shallow_bytes;
    }
    sonde_table_sort(table, SHALLOW, true);

    g_autofree char *size = sonde_cell_format(SONDE_COLUMN_BYTES, bytes);
    g_autofree char *count = sonde_cell_format(SONDE_COLUMN_COUNT, objects);
    g_autofree char *remark = g_strdup_printf("The selection retains %s in %s object%s.", size,
                                              count, objects.number == 1 ? "" : "s");
    return sonde_heap_view_finish(view, table, objects.number ? remark : SONDE_NO_MATCH);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeHeapView view;
    g_autofree uint64_t *selection = nullptr;

    if (!sonde_selection_require(query, error) ||
        !sonde_heap_view_open(&view, profile, query, SONDE_NEED_PLACES, cancel, error) ||
        !(selection = sonde_selection_find(&view, error)))
        return nullptr;

    const SondeHeap *heap = view.heap;
    g_auto(SondeLoan) stack =
        sonde_store_lend(heap->store, heap->graph.n * sizeof(SondeObject), error);
    if (!stack.array)
        return nullptr;

    g_autofree uint64_t *marks = g_memdup2(selection, sonde_bits_bytes(heap->graph.n));
    mark_survivors(&view, marks, stack.array);
    if (g_cancellable_set_error_if_cancelled(cancel, error))
        return nullptr;

    g_autofree SondeTally *tallies = g_new0(SondeTally, heap->catalog.classes.n);
    tally_freed(heap, selection, marks, tallies);
    return tabulate(&view, tallies);
}

static const SondeViewOption options[] = {
    SONDE_SELECTION_OPTIONS,
    SONDE_SCOPE_OPTION,
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_retained_view = {
    .name = "retained",
    .help = "All that a selection of a heap's objects keeps alive, by class",
    .options = options,
    .run = run,
    .live_request = sonde_heap_live_request,
};
