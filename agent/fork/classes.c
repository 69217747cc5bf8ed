#include "classes.h"

#include <stdlib.h>

#include <sonde/index.h>

#include "child.h"

SondeClass *sonde_class_cache[SONDE_CLASS_CACHE];

static SondeIndex places;
static SONDE_ARRAY(SondeClass *) classes;
static uint32_t referent_offset, discovered_offset, next_offset;

/* Since JDK 10 the JVM's structures hold objects through handles. */
static uintptr_t resolve(uintptr_t handle)
{
    return handle ? sonde_word_at(handle, 0) : 0;
}

SondeGraphText sonde_class_text(const SondeClass *class)
{
    return sonde_symbol_text(sonde_word_at(class->klass, sonde_shape.klass.name));
}

uint32_t sonde_class_offset(const SondeClass *class, const char *field)
{
    for (; class; class = class->super)
        for (size_t i = 0; i < class->fields.n; i++)
            if (!class->fields.items[i].is_static &&
                sonde_graph_text_is(class->fields.items[i].name, field))
                return class->fields.items[i].offset;
    return 0;
}

uint32_t sonde_thread_offset(uintptr_t thread, const char *field)
{
    const SondeClass *class = sonde_class_of(thread);

    while (class->super->super)
        class = class->super;
    uint32_t offset = sonde_class_offset(class, field);
    if (!offset)
        sonde_child_fail("the self-check found no field “%s” in a thread", field);
    return offset;
}

static void add_slots(SondeClass *class, const SondeJavaFields *fields)
{
    for (const SondeJavaField *field = fields->items; field < fields->items + fields->n; field++) {
        SondeSlot slot = {field->offset, sonde_java_width(field->type, 0)};
        if (field->is_static)
            continue;
        if (slot.offset + sonde_java_width(field->type, sonde_shape.oop_bytes) > class->bytes)
            sonde_child_fail("the self-check found a field outside its object");
        sonde_child_need(SONDE_PUSH(class->slots, slot) &&
                         (slot.width || SONDE_PUSH(class->references, slot.offset)));
    }
}

/* The collector's map follows the vtable and the itable: a word for each run of references. */
static void check_against_oop_map(const SondeClass *class)
{
    uintptr_t klass = class->klass;
    const struct {
        uint32_t offset, count;
    } *runs = (const void *)(klass + sonde_shape.klass.size +
                             8 * (uintptr_t)(SONDE_AT(int, klass, sonde_shape.klass.vtable_words) +
                                             SONDE_AT(int, klass, sonde_shape.klass.itable_words)));
    uint64_t count = 0, sum = 0;

    for (int i = 0; i < SONDE_AT(int, klass, sonde_shape.klass.oop_map_words); i++)
        for (uint32_t j = 0; j < runs[i].count; j++, count++)
            sum += runs[i].offset + j * sonde_shape.oop_bytes;
    /* The collector treats these by itself. */
    if (class->kind == SONDE_CLASS_REFERENCE) {
        count += next_offset ? 3 : 2;
        sum += referent_offset + discovered_offset + next_offset;
    }
    for (size_t i = 0; i < class->references.n; i++)
        sum -= class->references.items[i];
    if (sum || count != class->references.n)
        sonde_child_fail("the self-check disagrees with the JVM about the fields of %.*s",
                         sonde_class_text(class).size, sonde_class_text(class).bytes);
}

static SondeClassKind kind_of_instances(const SondeClass *class)
{
    SondeGraphText name = sonde_class_text(class);

    if (sonde_graph_text_is(name, "java/lang/ref/Reference")) {
        referent_offset = sonde_class_offset(class, "referent");
        discovered_offset = sonde_class_offset(class, "discovered");
        next_offset = sonde_shape.java_version < 11 ? sonde_class_offset(class, "next") : 0;
        return SONDE_CLASS_REFERENCE;
    }
    return sonde_graph_text_is(name, "java/lang/Class")              ? SONDE_CLASS_MIRROR
           : sonde_graph_text_is(name, "java/lang/VirtualThread")    ? SONDE_CLASS_VIRTUAL_THREAD
           : sonde_graph_text_is(name, "jdk/internal/vm/StackChunk") ? SONDE_CLASS_STACK_CHUNK
           : class->super                                            ? class->super->kind
                                                                     : SONDE_CLASS_PLAIN;
}

static void describe_instances(SondeClass *class, int32_t layout)
{
    SondeJavaFields *fields = &class->fields;
    size_t kept = 0;

    sonde_fields_read(class->klass, fields);
    for (size_t i = 0; i < fields->n; i++)
        if (!fields->items[i].is_injected || fields->items[i].type == SONDE_JAVA_OBJECT)
            fields->items[kept++] = fields->items[i];
    fields->n = kept;

    class->bytes = layout & ~7;
    class->kind = kind_of_instances(class);
    for (const SondeClass *owner = class; owner; owner = owner->super)
        add_slots(class, &owner->fields);
    check_against_oop_map(class);
}

/* An array's layout word has, from the top byte down: its kind, the offset of its elements, their
 * type, and the logarithm of their width. */
static void describe_arrays(SondeClass *class, int32_t layout)
{
    class->kind = layout >> 30 == -1 ? SONDE_CLASS_PRIMITIVE_ARRAY : SONDE_CLASS_OBJECT_ARRAY;
    class->bytes = layout >> 16 & 0xff;
    class->element_shift = layout & 0x3f;
}

static void describe(SondeClass *class)
{
    int32_t layout = SONDE_AT(int32_t, class->klass, sonde_shape.klass.layout);
    uintptr_t super = sonde_word_at(class->klass, sonde_shape.klass.super);

    /* Java says that every array extends Object; HotSpot says that String[] extends Object[]. */
    while (layout < 0 && sonde_word_at(super, sonde_shape.klass.super))
        super = sonde_word_at(super, sonde_shape.klass.super);
    class->super = super ? sonde_class_find(super) : nullptr;
    if (layout < 0)
        describe_arrays(class, layout);
    else
        describe_instances(class, layout);
}

SondeClass *sonde_class_find(uintptr_t klass)
{
    uint32_t place = sonde_index_get(&places, klass);
    if (place)
        return classes.items[place - 1];

    SondeClass *class = calloc(1, sizeof *class);
    sonde_child_need(class);
    class->klass = klass;
    class->mirror = sonde_word_at(klass, sonde_shape.klass.mirror);
    if (sonde_shape.java_version >= 10)
        class->mirror = resolve(class->mirror);
    class->kind = SONDE_CLASS_DORMANT;
    if (class->mirror)
        describe(class);

    class->older = sonde_class_newest();
    sonde_child_need(SONDE_PUSH(classes, class) && sonde_index_put(&places, klass, classes.n));
    return class;
}

SondeClass *sonde_class_newest(void)
{
    return classes.n ? classes.items[classes.n - 1] : nullptr;
}

SondeClass *sonde_class_mirrored(uintptr_t mirror)
{
    uintptr_t klass = sonde_word_at(mirror, sonde_shape.mirror.klass);

    return klass ? sonde_class_find(klass) : nullptr;
}

uintptr_t sonde_class_resolved(const SondeClass *class)
{
    if (class->kind >= SONDE_CLASS_OBJECT_ARRAY)
        return 0;

    uintptr_t pool = sonde_word_at(class->klass, sonde_shape.klass.constants);
    if (sonde_shape.pool.references >= 0)
        return resolve(sonde_word_at(pool, sonde_shape.pool.references));
    uintptr_t cache = sonde_word_at(pool, sonde_shape.pool.cache);
    return cache ? resolve(sonde_word_at(cache, sonde_shape.pool.references_in_cache)) : 0;
}

/* Frames follow the fields, and then a bit for each place where a reference could be. */
static uint64_t stack_chunk_bytes(uintptr_t chunk, const SondeClass *class)
{
    uint64_t words = SONDE_AT(uint32_t, chunk, sonde_class_offset(class, "size"));

    return class->bytes + 8 * (words + (words * 8 / sonde_shape.oop_bytes + 63) / 64);
}

uint64_t sonde_object_bytes(uintptr_t object, const SondeClass *class)
{
    uint64_t bytes = class->bytes, alignment = sonde_shape.alignment;

    if (class->kind == SONDE_CLASS_MIRROR)
        bytes = 8 * (uint64_t)SONDE_AT(uint32_t, object, sonde_shape.mirror.words);
    else if (class->kind == SONDE_CLASS_STACK_CHUNK)
        bytes = stack_chunk_bytes(object, class);
    else if (class->kind >= SONDE_CLASS_OBJECT_ARRAY)
        bytes += (uint64_t)sonde_oop_length(object) << class->element_shift;
    return (bytes + alignment - 1) & -alignment;
}

uint32_t sonde_reference_ignored_offset(uintptr_t reference)
{
    return sonde_oop_at(reference, referent_offset) ? discovered_offset : 0;
}
