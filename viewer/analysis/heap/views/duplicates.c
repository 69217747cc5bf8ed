/* duplicates.c: strings and primitive arrays with equal contents, found by 64-bit hashes. A
 * redacted snapshot has such hashes in place of its arrays. */
#include "selection.h"
#include "waste.h"

#define STEP_BYTES (256u << 10)
#define UNKNOWN_CONTENT 0

typedef struct {
    uint64_t hash;
    SondeObject first;
    uint32_t n;
    uint64_t wasted_bytes;
} Content;

typedef struct {
    SondeInspector *inspector;
    uint64_t *hashes; /* by object, of primitive arrays */
    Content *contents;
    uint64_t n_slots;
} Finder;

static uint64_t mix(uint64_t hash, uint64_t more)
{
    return sonde_hash((const uint64_t[]){hash, more}, 2 * sizeof hash) | 1;
}

static uint64_t hash_array(SondeReader *reader, SondeObject array)
{
    const SondeHprofRecord record = *sonde_reader_record(reader, array);
    uint64_t hash = mix(record.element_type, record.length);

    if (record.tag != SONDE_HPROF_PRIMITIVE_ARRAY && record.tag != SONDE_HPROF_HASHED_ARRAY)
        return UNKNOWN_CONTENT;
    for (uint64_t at = 0; at < record.body_bytes; at += STEP_BYTES) {
        const size_t size = MIN(record.body_bytes - at, STEP_BYTES);
        const uint8_t *bytes = sonde_reader_body(reader, array, at, size);
        if (!bytes)
            return UNKNOWN_CONTENT;
        hash = mix(hash, sonde_hash(bytes, size));
    }
    return hash;
}

static bool is_primitive_array(const SondeHeap *heap, SondeObject object)
{
    return sonde_heap_class(heap, object)->element_type > SONDE_JAVA_OBJECT;
}

static void hash_slice(void *data, size_t job, void *scratch)
{
    const Finder *finder = data;
    const SondeHeap *heap = finder->inspector->heap;
    const uint64_t end = sonde_slice_end(job, heap->graph.n);
    g_auto(SondeReader) reader = sonde_reader(heap);

    for (SondeObject object = job * SONDE_SLICE; object < end; object++)
        if (is_primitive_array(heap, object) && sonde_bit(finder->inspector->open, object))
            finder->hashes[object] = hash_array(&reader, object);
}

/* The first object with a content is the one to keep. */
static void count(Finder *finder, uint64_t hash, SondeObject object, uint64_t bytes)
{
    uint64_t slot = (hash >> 1) % finder->n_slots;

    while (finder->contents[slot].hash && finder->contents[slot].hash != hash)
        slot = slot + 1 == finder->n_slots ? 0 : slot + 1;

    Content *content = &finder->contents[slot];
    if (content->n++)
        content->wasted_bytes += bytes;
    else
        *content = (Content){hash, object, 1};
}

static void count_string(Finder *finder, SondeObject string, bool shares_arrays)
{
    SondeInspector *inspector = finder->inspector;
    const SondeHeap *heap = inspector->heap;
    uint32_t n_edges;
    const SondeObject *array = sonde_graph_edges(&heap->graph, string, &n_edges);
    if (!n_edges || finder->hashes[*array] == UNKNOWN_CONTENT)
        return;

    /* Up to JDK 6, a string may be any part of its array. */
    uint64_t part = 0;
    if (shares_arrays)
        part = (uint64_t)sonde_reader_number(&inspector->reader, string, "offset") << 32 ^
               (uint64_t)sonde_reader_number(&inspector->reader, string, "count");
    count(finder, mix(finder->hashes[*array], part), string,
          sonde_heap_shallow(heap, string) +
              (sonde_bit(inspector->open, *array) ? sonde_heap_shallow(heap, *array) : 0));
    sonde_waste_close(inspector, *array);
}

static void count_all(Finder *finder)
{
    SondeInspector *inspector = finder->inspector;
    const SondeHeap *heap = inspector->heap;
    const SondeHeapClass *string = sonde_catalog_named(&heap->catalog, "java.lang.String");
    const bool shares_arrays = sonde_class_field(string, "offset") != nullptr;

    SONDE_EACH_SELECTED (object, heap, inspector->open)
        if (sonde_heap_class(heap, object) == string)
            count_string(finder, object, shares_arrays);
    /* An empty array is often a lock, which cannot be shared. */
    SONDE_EACH_SELECTED (object, heap, inspector->open)
        if (is_primitive_array(heap, object) && finder->hashes[object] != UNKNOWN_CONTENT &&
            sonde_heap_shallow(heap, object) > sonde_array_bytes(&heap->layout, SONDE_JAVA_BYTE, 0))
            count(finder, finder->hashes[object], object, sonde_heap_shallow(heap, object));

    for (const Content *content = finder->contents; content < finder->contents + finder->n_slots;
         content++)
        if (content->n > 1)
            sonde_waste_add(inspector,
                            is_primitive_array(heap, content->first)
                                ? SONDE_WASTE_DUPLICATE_ARRAYS
                                : SONDE_WASTE_DUPLICATE_STRINGS,
                            content->first, content->n, content->wasted_bytes);
}

/* More than there are strings and primitive arrays. */
static uint64_t count_slots(const SondeHeap *heap)
{
    uint64_t n = 1;

    for (size_t i = 0; i < heap->catalog.classes.n; i++) {
        const SondeHeapClass *class = heap->catalog.classes.items[i];
        if (class->element_type > SONDE_JAVA_OBJECT || g_str_equal(class->name, "java.lang.String"))
            n += heap->plain_tallies[i].objects;
    }
    return n + n / 4;
}

bool sonde_inspect_duplicates(SondeInspector *inspector, GError **error)
{
    const SondeHeap *heap = inspector->heap;
    Finder finder = {inspector, .n_slots = count_slots(heap)};
    const SondeJobs jobs = {"Comparing arrays", sonde_slice_count(heap->graph.n), hash_slice,
                            &finder};
    g_auto(SondeLoan) hashes =
        sonde_store_lend(heap->store, heap->graph.n * sizeof(uint64_t), error);
    g_auto(SondeLoan) contents = {heap->store};

    if (!(finder.hashes = hashes.array) ||
        !sonde_parallel_run(&jobs, &inspector->view->watch, error))
        return false;
    contents.array = sonde_store_alloc(heap->store, finder.n_slots * sizeof(Content), error);
    if (!(finder.contents = contents.array))
        return false;
    count_all(&finder);
    return true;
}
