/* explorer.c: the view "objects". */
#include "explorer.h"

#include "collections.h"
#include "selection.h"
#include "values.h"

#define TOP SONDE_NO_OBJECT
#define RAW (UINT64_C(1) << 63) /* in a tag: a collection's fields, and not its contents */

void sonde_explorer_limit_depth(SondeObjectTable *objects, size_t depth)
{
    if (!objects->pages && !objects->depth)
        objects->depth = depth;
}

static void defer(SondeObjectTable *objects, SondeRow *row, uint64_t tag)
{
    size_t depth = 0;

    for (const SondeRow *above = row; above && objects->depth; above = above->parent)
        depth++;
    if (!objects->depth || depth < objects->depth)
        sonde_table_defer(objects->table, row, tag);
}

static bool has_members(SondeObjectTable *objects, SondeObject object)
{
    const SondeHeapClass *class = sonde_heap_class(objects->heap, object);
    const SondeHprofRecord *record = sonde_reader_record(&objects->reader, object);

    if (record->kind == SONDE_RECORD_ARRAY)
        return record->length && record->tag != SONDE_HPROF_HASHED_ARRAY;
    return record->body_bytes && !sonde_box_field(class);
}

void sonde_explorer_add(SondeObjectTable *objects, SondeRow *parent, SondeObject object,
                        char *field)
{
    SondeRow *row = sonde_object_table_add(objects, parent, objects->heap->place_of[object], field);

    if (objects->names_holders ? !sonde_catalog_root(&objects->heap->catalog, object) || !parent
                               : has_members(objects, object))
        defer(objects, row, sonde_object_tag(object, 0));
}

/* Takes both texts. */
static SondeRow *add_value(SondeObjectTable *objects, SondeRow *parent, char *field, char *value)
{
    SondeRow *row = sonde_table_add(objects->table, parent);

    row->cells[SONDE_OBJECT_FIELD].text = sonde_table_text(objects->table, field);
    row->cells[SONDE_OBJECT_VALUE].text = sonde_table_text(objects->table, value);
    sonde_object_table_label(objects, row);
    g_free(field);
    g_free(value);
    return row;
}

static void add_reference(SondeObjectTable *objects, SondeRow *parent, SondeObject object,
                          char *field)
{
    if (object == SONDE_NO_OBJECT)
        add_value(objects, parent, field, g_strdup("null"));
    else
        sonde_explorer_add(objects, parent, object, field);
}

typedef struct {
    SondeObjectTable *objects;
    SondeRow *parent;
    uint64_t tag;
    uint32_t n_added;
} Page;

static bool add_member(void *data, const SondeMember *member)
{
    Page *page = data;
    SondeObjectTable *objects = page->objects;

    if (page->n_added++ == objects->breadth) {
        sonde_object_table_add_rest(objects, page->parent, page->tag, SONDE_UNKNOWN);
        return false;
    }
    if (member->type == SONDE_JAVA_OBJECT)
        add_reference(objects, page->parent, sonde_ids_find(&objects->heap->ids, member->value),
                      sonde_member_name(member));
    else
        add_value(objects, page->parent, sonde_member_name(member),
                  sonde_value_primitive(objects->heap, member->type, member->value));
    return true;
}

static char *name_key(SondeReader *reader, SondeObject key)
{
    if (key == SONDE_NO_OBJECT)
        return g_strdup("[null]");

    g_autofree char *text =
        reader->heap->layout.redacted ? nullptr : sonde_value_describe(reader, key);
    return text ? g_strdup_printf("[%s]", text)
                : g_strdup_printf("[%s 0x%" G_GINT64_MODIFIER "x]",
                                  sonde_heap_class(reader->heap, key)->name,
                                  sonde_reader_record(reader, key)->id);
}

static void list_contents(SondeObjectTable *objects, SondeRow *parent, uint64_t tag,
                          const SondeCollection *collection)
{
    const uint64_t first = tag >> 32, end = first + objects->breadth;
    g_autoptr(GArray) items = sonde_collection_items(&objects->reader, collection, end + 1);

    if (!first) {
        SondeRow *fields = add_value(objects, parent, nullptr, g_strdup("<fields>"));
        fields->cells[SONDE_OBJECT_FIELD] = fields->cells[SONDE_OBJECT_VALUE];
        fields->cells[SONDE_OBJECT_VALUE].text = nullptr;
        defer(objects, fields, tag | RAW);
    }
    for (uint64_t i = first; i < MIN(end, items->len); i++) {
        const SondeItem item = g_array_index(items, SondeItem, i);
        add_reference(objects, parent, item.value,
                      sonde_collection_is_map(collection) ? name_key(&objects->reader, item.key)
                                                          : g_strdup_printf("[%u]", (unsigned)i));
    }
    if (items->len > end)
        sonde_object_table_add_rest(
            objects, parent, tag,
            collection->size > (int64_t)end ? collection->size - (int64_t)end : SONDE_UNKNOWN);
}

static void list_members(SondeObjectTable *objects, SondeRow *parent, uint64_t tag)
{
    const SondeObject object = tag;
    const SondeCollectionKind *kind =
        tag & RAW ? nullptr : sonde_collection_kind(sonde_heap_class(objects->heap, object));

    if (kind) {
        const SondeCollection collection = sonde_collection_read(&objects->reader, object, kind);
        list_contents(objects, parent, tag, &collection);
    } else {
        sonde_members_visit(&objects->reader, object, (tag & ~RAW) >> 32, add_member,
                            &(Page){objects, parent, tag});
    }
}

static void add_holder(SondeObjectTable *objects, SondeRow *parent, uint32_t place,
                       SondeObject held)
{
    const SondeObject holder = objects->heap->tree.order[place];
    const SondeMember link = sonde_link_find(&objects->reader, holder, held);

    sonde_explorer_add(objects, parent, holder, sonde_member_name(&link));
}

/* One look through all edges takes milliseconds, so there is no index of them by target. */
static void list_holders(SondeObjectTable *objects, SondeRow *parent, uint64_t tag)
{
    const SondeHeap *heap = objects->heap;
    const SondeGraph *graph = &heap->graph;
    const SondeObject held = tag;
    const uint64_t n_edges = sonde_sums_get(&graph->first, graph->n);
    SondeRanking ranking = sonde_ranking(objects, tag);

    for (uint64_t edge = 0, holder = 0; edge < n_edges; edge++) {
        if (G_LIKELY(graph->edges[edge] != held))
            continue;
        while (sonde_sums_get(&graph->first, holder + 1) <= edge)
            holder++;
        sonde_ranking_offer(&ranking, heap->place_of[holder]);
        edge = sonde_sums_get(&graph->first, holder + 1) - 1;
    }
    for (size_t i = 0; i < graph->weak.n; i++)
        if (graph->weak.items[i].to == held)
            sonde_ranking_offer(&ranking, heap->place_of[graph->weak.items[i].from]);
    sonde_ranking_list(&ranking, objects, parent, tag, add_holder);
}

static void add_found(SondeObjectTable *objects, SondeRow *parent, uint32_t place, uint32_t unused)
{
    sonde_explorer_add(objects, parent, objects->heap->tree.order[place], nullptr);
}

static void list_selection(SondeObjectTable *objects, SondeRow *parent, uint64_t tag)
{
    SondeRanking ranking = sonde_ranking(objects, tag);

    SONDE_EACH_SELECTED (object, objects->heap, objects->selection)
        sonde_ranking_offer(&ranking, objects->heap->place_of[object]);
    sonde_ranking_list(&ranking, objects, parent, tag, add_found);
}

void sonde_explorer_expand(SondeTable *table, SondeRow *row, void *data)
{
    SondeObjectTable *objects = data;

    if ((SondeObject)row->tag == TOP)
        list_selection(objects, row, row->tag);
    else if (objects->names_holders)
        list_holders(objects, row, row->tag);
    else
        list_members(objects, row, row->tag);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeHeapView view;
    uint64_t *selection;

    if (!sonde_selection_require(query, error) ||
        !sonde_heap_view_open(&view, profile, query, SONDE_NEED_PLACES, cancel, error) ||
        !(selection = sonde_selection_find(&view, error)))
        return nullptr;

    SondeObjectTable *objects = sonde_object_table_new("objects", &view, sonde_explorer_expand);
    objects->selection = selection;
    objects->names_holders = sonde_query_get(query, "incoming");
    sonde_explorer_limit_depth(objects,
                               objects->names_holders || sonde_query_get(query, "object") ? 2 : 1);
    list_selection(objects, nullptr, sonde_object_tag(TOP, 0));
    return sonde_heap_view_finish(&view, objects->table,
                                  sonde_table_count(objects->table, nullptr) ? nullptr
                                                                             : SONDE_NO_MATCH);
}

static const SondeViewOption options[] = {
    SONDE_SELECTION_OPTIONS,
    {"incoming", nullptr, "Show what refers to each object, in place of its fields"},
    SONDE_SCOPE_OPTION,
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_objects_view = {
    .name = "objects",
    .help = "Find a heap's objects and look into them, as deep as --depth says",
    .options = options,
    .run = run,
    .live_request = sonde_heap_live_request,
};
