#include "collections.h"

static const SondeCollectionKind kinds[] = {
    {"java.util.ArrayList", SONDE_SHAPE_ARRAY, "elementData", "size"},
    {"java.util.Vector", SONDE_SHAPE_ARRAY, "elementData", "elementCount"},
    {"java.util.PriorityQueue", SONDE_SHAPE_ARRAY, "queue", "size"},
    {"java.util.Arrays$ArrayList", SONDE_SHAPE_ARRAY, "a"},
    {"java.util.ImmutableCollections$ListN", SONDE_SHAPE_ARRAY, "elements"},
    {"java.util.concurrent.CopyOnWriteArrayList", SONDE_SHAPE_ARRAY, "array"},
    {"java.util.ArrayDeque", SONDE_SHAPE_RING, "elements"},
    {"java.util.HashMap", SONDE_SHAPE_BUCKETS, "table", "size"},
    {"java.util.Hashtable", SONDE_SHAPE_BUCKETS, "table", "count"},
    {"java.util.WeakHashMap", SONDE_SHAPE_BUCKETS, "table", "size"},
    {"java.util.concurrent.ConcurrentHashMap", SONDE_SHAPE_BUCKETS, "table", "baseCount"},
    {"java.util.IdentityHashMap", SONDE_SHAPE_PAIRS, "table", "size"},
    {"java.util.ImmutableCollections$MapN", SONDE_SHAPE_PAIRS, "table", "size"},
    {"java.util.LinkedList", SONDE_SHAPE_CHAIN, "first", "size"},
    {"java.util.concurrent.LinkedBlockingDeque", SONDE_SHAPE_CHAIN, "first", "count"},
    {"java.util.TreeMap", SONDE_SHAPE_TREE, "root", "size"},
    {"java.util.HashSet", SONDE_SHAPE_KEYS, "map"},
    {"java.util.TreeSet", SONDE_SHAPE_KEYS, "m"},
    {"java.util.Properties", SONDE_SHAPE_KEYS, "map"}, /* from JDK 9; it keeps its values */
};

const SondeCollectionKind *sonde_collection_kind(const SondeHeapClass *class)
{
    for (const SondeHeapClass *level = class; level; level = level->super)
        for (size_t i = 0; g_str_has_prefix(level->name, "java.util.") && i < G_N_ELEMENTS(kinds);
             i++)
            if (g_str_equal(level->name, kinds[i].class_name) &&
                sonde_class_field(level, kinds[i].storage))
                return &kinds[i];
    return nullptr;
}

uint32_t sonde_array_count_used(const SondeHeap *heap, SondeObject array)
{
    uint32_t n;

    sonde_graph_edges(&heap->graph, array, &n);
    return n - (n && !sonde_heap_class(heap, array)->is_permanent);
}

static SondeObject element_at(SondeReader *reader, SondeObject array, uint32_t index)
{
    return sonde_ids_find(&reader->heap->ids, sonde_reader_element(reader, array, index));
}

/* Under contention, ConcurrentHashMap spreads its count over cells. */
static int64_t sum_of_cells(SondeReader *reader, SondeObject map)
{
    const SondeObject cells = sonde_reader_follow(reader, map, "counterCells");
    uint64_t sum = 0;

    for (uint32_t i = cells == SONDE_NO_OBJECT ? 0 : sonde_reader_record(reader, cells)->length;
         i--;)
        sum += sonde_reader_number(reader, element_at(reader, cells, i), "value");
    return (int32_t)sum;
}

static int64_t read_size(SondeReader *reader, const SondeCollection *collection)
{
    const SondeCollectionKind *kind = collection->kind;

    if (collection->storage == SONDE_NO_OBJECT)
        return 0;
    if (kind->shape == SONDE_SHAPE_RING)
        return sonde_array_count_used(reader->heap, collection->storage);
    if (!kind->size)
        return collection->capacity;
    if (reader->heap->layout.redacted)
        return collection->capacity && !sonde_array_count_used(reader->heap, collection->storage)
                   ? 0
                   : SONDE_UNKNOWN;

    int64_t size = (int32_t)sonde_reader_number(reader, collection->object, kind->size);
    if (g_str_equal(kind->size, "baseCount"))
        size += sum_of_cells(reader, collection->object);
    return MAX(size, 0);
}

SondeCollection sonde_collection_read(SondeReader *reader, SondeObject object,
                                      const SondeCollectionKind *kind)
{
    SondeCollection collection = {kind, object, sonde_reader_follow(reader, object, kind->storage)};

    if (kind->shape == SONDE_SHAPE_KEYS) {
        const SondeObject map = collection.storage;
        const SondeCollectionKind *inner =
            map == SONDE_NO_OBJECT ? nullptr
                                   : sonde_collection_kind(sonde_heap_class(reader->heap, map));
        if (!inner || inner->shape == SONDE_SHAPE_KEYS)
            return (SondeCollection){kind, object, SONDE_NO_OBJECT, .size = SONDE_UNKNOWN};
        collection = (SondeCollection){inner, map, sonde_reader_follow(reader, map, inner->storage),
                                       g_str_has_suffix(kind->class_name, "Set")};
    }
    if (collection.storage != SONDE_NO_OBJECT &&
        sonde_heap_class(reader->heap, collection.storage)->element_type == SONDE_JAVA_OBJECT)
        collection.capacity = sonde_reader_record(reader, collection.storage)->length;
    collection.size = read_size(reader, &collection);
    return collection;
}

bool sonde_collection_is_map(const SondeCollection *collection)
{
    const SondeShape shape = collection->kind->shape;

    return !collection->is_set && (shape == SONDE_SHAPE_BUCKETS || shape == SONDE_SHAPE_PAIRS ||
                                   shape == SONDE_SHAPE_TREE);
}

typedef struct {
    SondeReader *reader;
    const SondeCollection *collection;
    GArray *items;
    size_t most; /* never more than there are objects, so that a damaged chain ends */
} Lister;

static bool wants_more(const Lister *lister)
{
    return lister->items->len < lister->most;
}

static void add(Lister *lister, SondeObject key, SondeObject value)
{
    SondeItem item = {key, value};

    if (lister->collection->is_set)
        item = (SondeItem){SONDE_NO_OBJECT, key};
    g_array_append_val(lister->items, item);
}

static SondeObject either(SondeReader *reader, SondeObject object, const char *name,
                          const char *other)
{
    const SondeObject found = sonde_reader_follow(reader, object, name);

    return found != SONDE_NO_OBJECT ? found : sonde_reader_follow(reader, object, other);
}

static void add_entry(Lister *lister, SondeObject entry)
{
    add(lister, either(lister->reader, entry, "key", "referent"),
        either(lister->reader, entry, "value", "val"));
}

static void list_array(Lister *lister)
{
    const SondeCollection *collection = lister->collection;
    const uint64_t head =
        collection->kind->shape == SONDE_SHAPE_RING
            ? (uint32_t)sonde_reader_number(lister->reader, collection->object, "head")
            : 0;
    const bool knows_places = !lister->reader->heap->layout.redacted;

    for (uint32_t i = 0; i < collection->capacity && wants_more(lister); i++) {
        SondeObject element =
            element_at(lister->reader, collection->storage, (head + i) % collection->capacity);
        if (knows_places ? i < collection->size : element != SONDE_NO_OBJECT)
            add(lister, SONDE_NO_OBJECT, element);
    }
}

static void list_buckets(Lister *lister)
{
    SondeReader *reader = lister->reader;

    for (uint32_t i = 0; i < lister->collection->capacity && wants_more(lister); i++) {
        SondeObject entry = element_at(reader, lister->collection->storage, i);
        const SondeObject first_in_tree = sonde_reader_follow(reader, entry, "first");
        if (first_in_tree != SONDE_NO_OBJECT)
            entry = first_in_tree;
        for (; entry != SONDE_NO_OBJECT && wants_more(lister);
             entry = sonde_reader_follow(reader, entry, "next"))
            add_entry(lister, entry);
    }
}

static void list_pairs(Lister *lister)
{
    const SondeObject table = lister->collection->storage;

    for (uint32_t i = 0; i + 1 < lister->collection->capacity && wants_more(lister); i += 2) {
        const SondeObject key = element_at(lister->reader, table, i);
        if (key != SONDE_NO_OBJECT)
            add(lister, key, element_at(lister->reader, table, i + 1));
    }
}

static void list_chain(Lister *lister)
{
    for (SondeObject node = lister->collection->storage;
         node != SONDE_NO_OBJECT && wants_more(lister);
         node = sonde_reader_follow(lister->reader, node, "next"))
        add(lister, SONDE_NO_OBJECT, sonde_reader_follow(lister->reader, node, "item"));
}

static void list_tree(Lister *lister)
{
    SondeObject above[64]; /* a red-black tree of 2^31 entries is no deeper */
    size_t depth = 0;

    for (SondeObject node = lister->collection->storage; wants_more(lister);) {
        for (; node != SONDE_NO_OBJECT && depth < G_N_ELEMENTS(above);
             node = sonde_reader_follow(lister->reader, node, "left"))
            above[depth++] = node;
        if (!depth)
            return;
        add_entry(lister, above[--depth]);
        node = sonde_reader_follow(lister->reader, above[depth], "right");
    }
}

GArray *sonde_collection_items(SondeReader *reader, const SondeCollection *collection, size_t most)
{
    static void (*const listers[])(Lister *) = {
        [SONDE_SHAPE_ARRAY] = list_array,     [SONDE_SHAPE_RING] = list_array,
        [SONDE_SHAPE_BUCKETS] = list_buckets, [SONDE_SHAPE_PAIRS] = list_pairs,
        [SONDE_SHAPE_CHAIN] = list_chain,     [SONDE_SHAPE_TREE] = list_tree};
    Lister lister = {reader, collection, g_array_new(FALSE, FALSE, sizeof(SondeItem)),
                     MIN(most, (size_t)reader->heap->graph.n + collection->capacity)};

    if (collection->storage != SONDE_NO_OBJECT)
        listers[collection->kind->shape](&lister);
    return lister.items;
}
