#include "sizes.h"

/* The fields that HotSpot injects into java.lang.Class: about right from JDK 8 to 25. */
#define CLASS_HIDDEN_BYTES 36
/* And into a StackChunk, besides one reference. Its frames make its size vary. */
#define CHUNK_HIDDEN_BYTES 14

/* HotSpot injects fields into these or pads them against false sharing, in one JDK or another. */
static const char *const padded_classes[] = {
    "java.lang.ClassLoader",
    "java.lang.InternalError",
    "java.lang.Module",
    "java.lang.StackFrameInfo",
    "java.lang.Thread",
    "java.lang.invoke.CallSite",
    "java.lang.invoke.MemberName",
    "java.lang.invoke.MethodHandleNatives$CallSiteContext",
    "java.lang.invoke.ResolvedMethodName",
    "java.util.concurrent.ConcurrentHashMap$CounterCell",
    "java.util.concurrent.Exchanger$Node",
    "java.util.concurrent.Exchanger$Slot",
    "java.util.concurrent.ForkJoinPool",
    "java.util.concurrent.ForkJoinPool$WorkQueue",
    "java.util.concurrent.SubmissionPublisher$BufferedSubscription",
    "java.util.concurrent.atomic.Striped64$Cell",
    nullptr};

/* From JDK 7, the dump has the answers that Unsafe got from the JVM. */
static uint64_t ask_unsafe(const SondeCatalog *catalog, const char *name)
{
    const SondeHeapField *field =
        sonde_class_static(sonde_catalog_named(catalog, "jdk.internal.misc.Unsafe"), name);

    if (!field)
        field = sonde_class_static(sonde_catalog_named(catalog, "sun.misc.Unsafe"), name);
    return field ? field->value : 0;
}

static SondeLayout infer_layout(const SondeCatalog *catalog, const SondeOutline *outline,
                                const SondeIds *ids, const SondeCensusTotals *census)
{
    const uint64_t scale = ask_unsafe(catalog, "ARRAY_OBJECT_INDEX_SCALE");
    const uint64_t base = ask_unsafe(catalog, "ARRAY_BYTE_BASE_OFFSET");
    const bool ids_are_addresses = ids->shape.shift >= 3;
    SondeLayout layout = {8, 4, ids_are_addresses ? 1u << ids->shape.shift : 8, 12};

    if (outline->id_size == 4)
        return layout;
    if (scale == 4 || scale == 8)
        layout.reference_bytes = scale;
    else if (!ids_are_addresses || !census->narrow_arrays)
        layout.reference_bytes = 8;
    if (base == 12 || base == 16 || base == 20 || base == 24)
        layout.array_base = base;
    else
        layout.array_base = layout.reference_bytes == 4 ? 16 : 24;
    layout.header_bytes = MIN(layout.array_base - 4, 16);
    return layout;
}

/* Up to JDK 14, a class's fields start after those of its superclass, and only its own small
 * fields fill the gap before its wide ones. Later, any field fills any gap. */
static uint64_t add_fields(const SondeHeapClass *class, const SondeLayout *layout, uint64_t start,
                           bool packed)
{
    uint64_t wide = 0, small = 0;

    for (uint32_t i = 0; i < class->n_fields; i++) {
        unsigned width = sonde_java_width(class->fields[i].type, layout->reference_bytes);
        *(width == 8 ? &wide : &small) += width;
    }
    if (packed)
        return start + wide + small;
    if (wide && start % 8)
        small = MAX(small, 4);
    return sonde_align_up(start + wide + small, MAX(layout->reference_bytes, 4));
}

/* The room up to the next object is exact after a collection. Where that is too far, a guess. */
static uint32_t class_object_bytes(const SondeHeapClass *class, const SondeLayout *layout,
                                   const SondeIds *ids, uint64_t plain_bytes)
{
    uint64_t least = plain_bytes;

    for (uint32_t i = 0; i < class->n_statics; i++)
        if (class->statics[i].name[0] != '<')
            least += sonde_java_width(class->statics[i].type, layout->reference_bytes);

    uint64_t gap = sonde_ids_gap(ids, class->id, least + 2 * CLASS_HIDDEN_BYTES);
    return gap >= least && gap % layout->alignment == 0
               ? gap
               : sonde_align_up(least + CLASS_HIDDEN_BYTES, layout->alignment);
}

SondeLayout sonde_sizes_work_out(SondeCatalog *catalog, const SondeOutline *outline,
                                 const SondeIds *ids, const SondeCensusTotals *census)
{
    const SondeLayout layout =
        outline->layout.alignment ? outline->layout : infer_layout(catalog, outline, ids, census);
    const bool packed = sonde_catalog_named(catalog, "java.lang.Record") != nullptr;
    /* Hidden fields came with JDK 8, and so did this class. */
    const bool pads = sonde_catalog_named(catalog, "java.lang.reflect.Executable") != nullptr;
    g_autofree uint64_t *ends = g_new(uint64_t, catalog->classes.n);
    g_autofree bool *hides = g_new(bool, catalog->classes.n);

    for (size_t i = 0; i < catalog->supers_first.n; i++) {
        SondeHeapClass *class = catalog->supers_first.items[i];
        const SondeHeapClass *super = class->super;
        ends[class->number] =
            add_fields(class, &layout, super ? ends[super->number] : layout.header_bytes, packed);
        if (g_str_equal(class->name, "jdk.internal.vm.StackChunk"))
            ends[class->number] += layout.reference_bytes + CHUNK_HIDDEN_BYTES;
        hides[class->number] =
            (super && hides[super->number]) || g_strv_contains(padded_classes, class->name);
        if (!class->instance_bytes) {
            class->instance_bytes = sonde_align_up(ends[class->number], layout.alignment);
            class->is_padded = pads && (hides[class->number] || class == catalog->class_class);
        }
    }
    for (size_t i = 0; i < catalog->classes.n; i++) {
        SondeHeapClass *class = catalog->classes.items[i];
        if (!class->class_bytes)
            class->class_bytes =
                class_object_bytes(class, &layout, ids, ends[catalog->class_class->number]);
    }
    return layout;
}
