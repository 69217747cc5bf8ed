/* shape.h: how this JVM lays out objects and classes. Numbers are offsets in bytes unless they say
 * otherwise, and -1 where this release has no such field. */
#pragma once

#include "vm/vmstructs.h"

typedef struct {
    uintptr_t heap_begin, heap_end;
    uintptr_t oop_base, klass_base;
    int oop_shift, klass_shift;
    int oop_bytes, header_bytes, alignment;
    int mark_klass_shift; /* with compact headers; otherwise 0 */
    int java_version;
    const uintptr_t *vm_symbols;
    uintptr_t counters; /* the performance counters, or 0 */
    struct {
        int layout, name, super, mirror, vtable_words;
        int size, itable_words, oop_map_words, constants, fields, n_java_fields;
    } klass;
    struct {
        int klass, words;
    } mirror;
    struct {
        int size, cache, references, references_in_cache;
    } pool;
    struct {
        int length, body;
    } symbol;
} SondeShape;

/* Constant once loaded. */
extern SondeShape sonde_shape;

/* Returns 0, or -ENOTSUP and why this JVM's heap cannot be read from a copy. */
int sonde_shape_load(SondeError *error);

static inline uintptr_t sonde_oop_at(uintptr_t object, size_t offset)
{
    if (sonde_shape.oop_bytes == 8)
        return sonde_word_at(object, (intptr_t)offset);
    uintptr_t narrow = SONDE_AT(uint32_t, object, offset);
    return narrow ? sonde_shape.oop_base + (narrow << sonde_shape.oop_shift) : 0;
}

static inline void sonde_oop_put(uintptr_t object, size_t offset, uintptr_t value)
{
    if (sonde_shape.oop_bytes == 8)
        *(uintptr_t *)(object + offset) = value;
    else
        *(uint32_t *)(object + offset) =
            value ? (value - sonde_shape.oop_base) >> sonde_shape.oop_shift : 0;
}

static inline bool sonde_oop_is_in_heap(uintptr_t object)
{
    return object >= sonde_shape.heap_begin && object < sonde_shape.heap_end && object % 8 == 0;
}

static inline uintptr_t sonde_oop_klass(uintptr_t object)
{
    if (sonde_shape.header_bytes == 16)
        return sonde_word_at(object, 8);
    uintptr_t narrow = sonde_shape.mark_klass_shift
                           ? sonde_word_at(object, 0) >> sonde_shape.mark_klass_shift
                           : SONDE_AT(uint32_t, object, 8);
    return sonde_shape.klass_base + (narrow << sonde_shape.klass_shift);
}

static inline uint32_t sonde_oop_length(uintptr_t array)
{
    return SONDE_AT(uint32_t, array, sonde_shape.header_bytes);
}
