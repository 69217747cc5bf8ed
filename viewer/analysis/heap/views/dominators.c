/* dominators.c: the biggest objects, each above those that only it keeps alive. */
#include "merged.h"
#include "rows.h"
#include "selection.h"

#define TOP SONDE_NO_OBJECT /* in place of a place */

/* Searching a large array for each of its elements would take too long. */
static char *name_link(SondeObjectTable *objects, uint32_t above, uint32_t place)
{
    const SondeHeap *heap = objects->heap;
    if (above == TOP || sonde_heap_class(heap, heap->tree.order[above])->element_type)
        return nullptr;

    const SondeMember link =
        sonde_link_find(&objects->reader, heap->tree.order[above], heap->tree.order[place]);
    return sonde_member_name(&link);
}

static void add_object(SondeObjectTable *objects, SondeRow *parent, uint32_t place, uint32_t above)
{
    SondeRow *row =
        sonde_object_table_add(objects, parent, place, name_link(objects, above, place));

    if (objects->heap->tree.span[place] > 1)
        sonde_table_defer(objects->table, row, sonde_object_tag(place, 0));
}

static void list(SondeObjectTable *objects, SondeRow *parent, uint64_t tag)
{
    const SondeHeap *heap = objects->heap;
    const uint32_t above = tag;
    const SondePlaces places = above == TOP ? objects->scope : sonde_heap_below(heap, above);
    SondeRanking ranking = sonde_ranking(objects, tag);

    if (above == TOP && objects->selection) {
        SONDE_EACH_SELECTED (object, heap, objects->selection)
            sonde_ranking_offer(&ranking, heap->place_of[object]);
    } else {
        for (uint32_t place = places.begin; place < places.end; place += heap->tree.span[place])
            sonde_ranking_offer(&ranking, place);
    }
    sonde_ranking_list(&ranking, objects, parent, tag, add_object);
}

static void expand(SondeTable *table, SondeRow *row, void *data)
{
    list(data, row, row->tag);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    /* Objects have no match in another snapshot, so a comparison needs their classes' paths. */
    const bool merges = sonde_query_get(query, "merge") || sonde_query_get(query, "stable-names");
    const bool selects = !merges && sonde_selection_is_given(query);
    SondeHeapView view;
    uint64_t *selection = nullptr;

    if (!sonde_heap_view_open(&view, profile, query, selects ? SONDE_NEED_PLACES : SONDE_NEED_TREE,
                              cancel, error) ||
        (selects && !(selection = sonde_selection_find(&view, error))))
        return nullptr;
    if (merges)
        return sonde_heap_view_finish(&view, sonde_merged_dominators(&view), nullptr);

    SondeObjectTable *objects = sonde_object_table_new("dominators", &view, expand);
    objects->selection = selection;
    list(objects, nullptr, sonde_object_tag(TOP, 0));
    return sonde_heap_view_finish(&view, objects->table,
                                  sonde_table_count(objects->table, nullptr) ? nullptr
                                                                             : SONDE_NO_MATCH);
}

static const SondeViewOption options[] = {
    {"merge", nullptr, "Merge the objects of a class at each level, from the top"},
    SONDE_SELECTION_OPTIONS,
    SONDE_SCOPE_OPTION,
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_dominators_view = {
    .name = "dominators",
    .help = "A heap's biggest objects, each above those that only it keeps alive",
    .options = options,
    .live_request = sonde_heap_live_request,
    .run = run,
};
