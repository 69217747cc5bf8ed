/* containers.c: room that collections, arrays and boxes take beyond what they hold. */
#include "collections.h"
#include "selection.h"
#include "values.h"
#include "waste.h"

#define LEAST_SPARSE_LENGTH 32
#define SPARSE_USE 4 /* an array is sparse if less than one element in so many is used */

static uint64_t needed_capacity(const SondeCollection *collection)
{
    const SondeShape shape = collection->kind->shape;
    const uint64_t size = collection->size;

    if (shape == SONDE_SHAPE_ARRAY || shape == SONDE_SHAPE_RING)
        return size;

    /* A power of two, at most three quarters full. */
    const uint64_t slots = UINT64_C(1) << g_bit_storage((size * 4 + 2) / 3 - 1);
    return shape == SONDE_SHAPE_PAIRS ? 2 * slots : slots;
}

static void inspect_collection(SondeInspector *inspector, SondeObject object,
                               const SondeCollectionKind *kind)
{
    const SondeHeap *heap = inspector->heap;
    const SondeCollection collection = sonde_collection_read(&inspector->reader, object, kind);
    const bool has_array = collection.capacity && sonde_bit(inspector->open, collection.storage);

    sonde_waste_close(inspector, object);
    sonde_waste_close(inspector, collection.object);
    if (has_array)
        sonde_waste_close(inspector, collection.storage);

    if (collection.size == 0) {
        const uint64_t bytes =
            sonde_heap_shallow(heap, object) +
            (collection.object != object ? sonde_heap_shallow(heap, collection.object) : 0) +
            (has_array ? sonde_heap_shallow(heap, collection.storage) : 0);
        sonde_waste_add(inspector, SONDE_WASTE_EMPTY_COLLECTIONS, object, 1, bytes);
    } else if (has_array && collection.size > 0 &&
               2 * needed_capacity(&collection) < collection.capacity) {
        const uint64_t needed =
            sonde_array_bytes(&heap->layout, SONDE_JAVA_OBJECT, needed_capacity(&collection));
        sonde_waste_add(inspector, SONDE_WASTE_OVERSIZED_COLLECTIONS, object, 1,
                        sonde_heap_shallow(heap, collection.storage) - needed);
    }
}

/* Sets come first, so that their maps do not count again. */
static void inspect_collections(SondeInspector *inspector)
{
    const SondeHeap *heap = inspector->heap;
    g_autofree const SondeCollectionKind **kinds =
        g_new(const SondeCollectionKind *, heap->catalog.classes.n);

    for (size_t i = 0; i < heap->catalog.classes.n; i++)
        kinds[i] = sonde_collection_kind(heap->catalog.classes.items[i]);
    for (int sets = 1; sets >= 0; sets--) {
        SONDE_EACH_SELECTED (object, heap, inspector->open) {
            const SondeCollectionKind *kind = kinds[heap->class_of[object]];
            if (kind && (kind->shape == SONDE_SHAPE_KEYS) == sets &&
                !g_cancellable_is_cancelled(inspector->view->watch.cancel))
                inspect_collection(inspector, object, kind);
        }
    }
}

static void inspect_array(SondeInspector *inspector, SondeObject array)
{
    const SondeHeap *heap = inspector->heap;
    const uint64_t used = sonde_array_count_used(heap, array),
                   bytes = sonde_heap_shallow(heap, array);

    if (bytes >= sonde_array_bytes(&heap->layout, SONDE_JAVA_OBJECT,
                                   MAX(LEAST_SPARSE_LENGTH, SPARSE_USE * used + 2)))
        sonde_waste_add(inspector, SONDE_WASTE_SPARSE_ARRAYS, array, 1,
                        bytes - sonde_array_bytes(&heap->layout, SONDE_JAVA_OBJECT, used));
}

/* The JDK keeps the boxes of small whole numbers whether or not anyone uses them. */
static void inspect_box(SondeInspector *inspector, SondeObject box, const SondeHeapField *field)
{
    const SondeHeap *heap = inspector->heap;
    const int64_t value =
        sonde_java_signed(field->type, sonde_reader_field(&inspector->reader, box, field));
    const bool is_real = field->type == SONDE_JAVA_FLOAT || field->type == SONDE_JAVA_DOUBLE;

    if (is_real || heap->layout.redacted || value < INT8_MIN || value > INT8_MAX)
        sonde_waste_add(inspector, SONDE_WASTE_BOXED_NUMBERS, box, 1,
                        sonde_heap_shallow(heap, box) + heap->layout.reference_bytes -
                            sonde_java_width(field->type, 0));
}

void sonde_inspect_containers(SondeInspector *inspector)
{
    const SondeHeap *heap = inspector->heap;
    g_autofree const SondeHeapField **boxed =
        g_new(const SondeHeapField *, heap->catalog.classes.n);

    inspect_collections(inspector);
    for (size_t i = 0; i < heap->catalog.classes.n; i++)
        boxed[i] = sonde_box_field(heap->catalog.classes.items[i]);
    SONDE_EACH_SELECTED (object, heap, inspector->open) {
        const SondeHeapField *field = boxed[heap->class_of[object]];
        if (field && sonde_java_width(field->type, 0) > 1)
            inspect_box(inspector, object, field);
        else if (sonde_heap_class(heap, object)->element_type == SONDE_JAVA_OBJECT &&
                 !sonde_catalog_root(&heap->catalog, object))
            inspect_array(inspector, object);
    }
}
