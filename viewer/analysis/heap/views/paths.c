/* paths.c: why objects are alive: their shortest paths from the roots. */
#include "merged.h"
#include "rows.h"
#include "selection.h"

/* In the window, the middle of a longer path is left out. */
#define SHOWN_AT_EACH_END 500

static void add_step(SondeObjectTable *objects, SondeObject object)
{
    const SondeObject holder = objects->heap->holder_of[object];
    const SondeMember link = holder == SONDE_NO_OBJECT
                                 ? (SondeMember){}
                                 : sonde_link_find(&objects->reader, holder, object);

    sonde_object_table_add(objects, nullptr, objects->heap->place_of[object],
                           sonde_member_name(&link));
}

static SondeTable *shortest_path(const SondeHeapView *view, SondeObject target)
{
    static const char *const remarks[] = {
        [SONDE_SCOPE_SOFT] = "Only a soft reference holds it, so it goes when memory runs short.",
        [SONDE_SCOPE_WEAK] = "Only a weak reference holds it, so the next collection frees it.",
        [SONDE_SCOPE_FINALIZABLE] = "It only awaits its finalizer or cleaner.",
        [SONDE_SCOPE_UNREACHABLE] = "No root in the dump leads to it."};
    const SondeHeap *heap = view->heap;
    SondeObjectTable *objects = sonde_object_table_new("paths", view, nullptr);
    g_autoptr(GArray) path = sonde_path_to(heap, target);
    const size_t end = MIN(path->len, objects->pages ? SIZE_MAX : objects->breadth);

    for (size_t i = 0; i < end; i++) {
        if (objects->pages && i == SHOWN_AT_EACH_END && end - i > SHOWN_AT_EACH_END) {
            sonde_table_add(objects->table, nullptr)->cells[SONDE_OBJECT_LABEL].text =
                sonde_table_printf(objects->table, "… %zu more steps", end - i - SHOWN_AT_EACH_END);
            i = end - SHOWN_AT_EACH_END;
        }
        add_step(objects, g_array_index(path, SondeObject, i));
    }
    return sonde_heap_view_finish(view, objects->table,
                                  remarks[sonde_heap_scope_at(heap, heap->place_of[target])]);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeHeapView view;
    g_autofree uint64_t *selection = nullptr;

    if (!sonde_selection_require(query, error) ||
        !sonde_heap_view_open(&view, profile, query, SONDE_NEED_PATHS, cancel, error) ||
        !(selection = sonde_selection_find(&view, error)))
        return nullptr;

    const SondeObject first = sonde_selection_next(view.heap, selection, 0);
    if (sonde_query_get(query, "object") &&
        sonde_selection_next(view.heap, selection, first + 1) == view.heap->graph.n)
        return shortest_path(&view, first);

    SondeTable *table = sonde_merged_paths(&view, selection, error);
    return table ? sonde_heap_view_finish(&view, table,
                                          first < view.heap->graph.n ? nullptr : SONDE_NO_MATCH)
                 : nullptr;
}

static const SondeViewOption options[] = {
    SONDE_SELECTION_OPTIONS,
    SONDE_SCOPE_OPTION,
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_paths_view = {
    .name = "paths",
    .help = "The shortest path from a GC root to an object; for several, their paths merged",
    .options = options,
    .run = run,
    .live_request = sonde_heap_live_request,
};
