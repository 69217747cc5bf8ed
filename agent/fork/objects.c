#include "objects.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "child.h"
#include "classes.h"
#include "mark.h"

#define PIECE_BYTES ((size_t)1 << 20)
#define RELEASE_BYTES ((uintptr_t)16 << 20)

static SondeGraphWriter *graph;
static uintptr_t released;
static uint64_t n_written;

static inline uintptr_t reference_at(uintptr_t object, size_t offset)
{
    uintptr_t target = sonde_oop_at(object, offset);
    return sonde_mark_is_dormant(target) ? 0 : target;
}

static inline uint64_t value_at(uintptr_t object, size_t offset, unsigned width)
{
    return width == 4   ? SONDE_AT(uint32_t, object, offset)
           : width == 8 ? SONDE_AT(uint64_t, object, offset)
           : width == 2 ? SONDE_AT(uint16_t, object, offset)
                        : SONDE_AT(uint8_t, object, offset);
}

static SondeGraphText bracketed(SondeGraphText name)
{
    static char text[128];

    snprintf(text, sizeof text, "<%.*s>", name.size, name.bytes);
    return (SondeGraphText){text, strlen(text)};
}

/* Takes a reference out of the list by its name in either of two releases. */
static uintptr_t take(SondeJavaFields *held, uintptr_t mirror, const char *name, const char *other)
{
    for (size_t i = 0; i < held->n; i++) {
        SondeJavaField field = held->items[i];
        if (sonde_graph_text_is(field.name, name) || sonde_graph_text_is(field.name, other)) {
            held->items[i] = held->items[--held->n];
            return reference_at(mirror, field.offset);
        }
    }
    return 0;
}

/* The fields of java.lang.Class through which this mirror holds something. */
static SondeJavaFields *list_held(uintptr_t mirror)
{
    static SondeJavaFields held;
    const SondeJavaFields *all = &sonde_class_of(mirror)->fields;

    held.n = 0;
    for (const SondeJavaField *field = all->items; field < all->items + all->n; field++)
        if (!field->is_static && field->type == SONDE_JAVA_OBJECT &&
            reference_at(mirror, field->offset))
            sonde_child_need(SONDE_PUSH(held, *field));
    return &held;
}

static void write_statics(const SondeClass *class, const SondeJavaFields *held, uintptr_t resolved)
{
    for (size_t i = 0; i < class->fields.n; i++) {
        const SondeJavaField *field = &class->fields.items[i];
        unsigned width = sonde_java_width(field->type, 0);
        if (field->is_static)
            sonde_graph_static(graph, field->name, field->type,
                               width ? value_at(class->mirror, field->offset, width)
                                     : reference_at(class->mirror, field->offset));
    }
    for (size_t i = 0; i < held->n; i++)
        sonde_graph_static(graph, bracketed(held->items[i].name), SONDE_JAVA_OBJECT,
                           reference_at(class->mirror, held->items[i].offset));
    if (resolved)
        sonde_graph_static(graph, sonde_graph_text("<resolved_references>"), SONDE_JAVA_OBJECT,
                           resolved);
}

static void write_class(SondeClass *class)
{
    if (class->is_written)
        return;
    if (class->super)
        write_class(class->super);

    uintptr_t mirror = class->mirror, resolved = sonde_class_resolved(class);
    SondeJavaFields *held = list_held(mirror);
    SondeGraphClass head = {
        .name = sonde_class_text(class),
        .id = mirror,
        .super = class->super ? class->super->mirror : 0,
        .loader = take(held, mirror, "classLoader", "class_loader"),
        .signers = take(held, mirror, "signers", "signers_name"),
        .protection_domain = take(held, mirror, "protectionDomain", "protection_domain"),
        .class_bytes = sonde_object_bytes(mirror, sonde_class_of(mirror)),
    };
    if (class->kind < SONDE_CLASS_OBJECT_ARRAY)
        head.instance_bytes = class->bytes;
    head.n_statics = held->n + !!resolved;
    for (size_t i = 0; i < class->fields.n; i++)
        *(class->fields.items[i].is_static ? &head.n_statics : &head.n_fields) += 1;

    class->number = sonde_graph_class(graph, &head);
    class->is_written = true;
    write_statics(class, held, resolved);
    for (size_t i = 0; i < class->fields.n; i++) {
        const SondeJavaField *field = &class->fields.items[i];
        if (!field->is_static)
            sonde_graph_field(graph, field->is_injected ? bracketed(field->name) : field->name,
                              field->type);
    }
}

static void write_instance(uintptr_t object, const SondeClass *class)
{
    uint32_t ignored =
        class->kind == SONDE_CLASS_REFERENCE ? sonde_reference_ignored_offset(object) : 0;

    if (class->kind == SONDE_CLASS_STACK_CHUNK || class->kind == SONDE_CLASS_MIRROR)
        sonde_graph_sized_instance(graph, object, class->number, sonde_object_bytes(object, class),
                                   0);
    else
        sonde_graph_instance(graph, object, class->number);

    const SondeSlot *end = class->slots.items + class->slots.n;
    for (const SondeSlot *slot = class->slots.items; slot < end; slot++)
        if (slot->width)
            sonde_graph_value(graph, value_at(object, slot->offset, slot->width), slot->width);
        else
            sonde_graph_reference(graph,
                                  slot->offset == ignored ? 0 : reference_at(object, slot->offset));
}

static void write_array(uintptr_t array, const SondeClass *class)
{
    uint32_t length = sonde_oop_length(array);

    if (class->kind == SONDE_CLASS_PRIMITIVE_ARRAY) {
        size_t bytes = (size_t)length << class->element_shift;
        sonde_graph_primitive_array(graph, array, class->number, length, bytes);
        for (size_t at = 0; at < bytes; at += PIECE_BYTES) {
            sonde_graph_elements(graph, (const void *)(array + class->bytes + at),
                                 MIN(bytes - at, PIECE_BYTES));
            sonde_child_beat();
        }
        return;
    }
    sonde_graph_array(graph, array, class->number, length);
    for (size_t i = 0; i < length; i++)
        sonde_graph_reference(graph,
                              reference_at(array, class->bytes + (i << class->element_shift)));
}

/* A page that the child has let go of need not be copied when the application writes to it. */
static void release_below(uintptr_t address)
{
    address &= -RELEASE_BYTES;
    madvise((void *)released, address - released, MADV_DONTNEED);
    released = address;
    atomic_store_explicit(&sonde_child_status->objects_written, n_written, memory_order_relaxed);
}

static void write_object(uintptr_t object)
{
    const SondeClass *class = sonde_class_of(object);

    if ((object & -RELEASE_BYTES) > released)
        release_below(object);
    if (class->kind >= SONDE_CLASS_OBJECT_ARRAY)
        write_array(object, class);
    else if (class->kind != SONDE_CLASS_MIRROR || !sonde_class_mirrored(object))
        write_instance(object, class);
    n_written++;
}

void sonde_objects_write(SondeGraphWriter *writer)
{
    SondeBitmap *marked = sonde_mark_bitmap();

    graph = writer;
    for (SondeClass *class = sonde_class_newest(); class; class = class->older)
        if (class->mirror && sonde_bitmap_has(marked, class->mirror))
            write_class(class);
    released = sonde_shape.heap_begin;
    sonde_bitmap_drain(marked, write_object);
}
