#include "shape.h"

#include <errno.h>

#include "agent.h"

SondeShape sonde_shape;

static const char *missing;

static void load_encodings(SondeShape *shape)
{
    shape->oop_bytes = sonde_vm_flag_bool("UseCompressedOops", false) ? 4 : 8;
    shape->oop_base = *(const uintptr_t *)sonde_vm_need_static(
        &missing,
        "CompressedOops::_base CompressedOops::_narrow_oop._base Universe::_narrow_oop._base");
    shape->oop_shift = *(const int *)sonde_vm_need_static(
        &missing,
        "CompressedOops::_shift CompressedOops::_narrow_oop._shift Universe::_narrow_oop._shift");
    shape->klass_base = *(const uintptr_t *)sonde_vm_need_static(
        &missing, "CompressedKlassPointers::_base "
                  "CompressedKlassPointers::_narrow_klass._base "
                  "Universe::_narrow_klass._base");
    shape->klass_shift = *(const int *)sonde_vm_need_static(
        &missing, "CompressedKlassPointers::_shift "
                  "CompressedKlassPointers::_narrow_klass._shift "
                  "Universe::_narrow_klass._shift");
    shape->alignment = (int)sonde_vm_flag_number("ObjectAlignmentInBytes", 8);
    shape->header_bytes = sonde_vm_flag_bool("UseCompressedClassPointers", true) ? 12 : 16;
    if (sonde_vm_flag_bool("UseCompactObjectHeaders", false)) {
        shape->header_bytes = 8;
        shape->mark_klass_shift = (int)sonde_vm_constant("markWord::klass_shift", 0);
        if (!shape->mark_klass_shift)
            missing = "markWord::klass_shift";
    }
}

static void load_classes(SondeShape *shape)
{
    shape->klass.layout = sonde_vm_need_offset(&missing, "Klass::_layout_helper");
    shape->klass.name = sonde_vm_need_offset(&missing, "Klass::_name");
    shape->klass.super = sonde_vm_need_offset(&missing, "Klass::_super");
    shape->klass.mirror = sonde_vm_need_offset(&missing, "Klass::_java_mirror");
    shape->klass.vtable_words =
        sonde_vm_need_offset(&missing, "Klass::_vtable_len InstanceKlass::_vtable_len");
    shape->klass.size = sonde_vm_need_size(&missing, "InstanceKlass");
    shape->klass.itable_words = sonde_vm_need_offset(&missing, "InstanceKlass::_itable_len");
    shape->klass.oop_map_words =
        sonde_vm_need_offset(&missing, "InstanceKlass::_nonstatic_oop_map_size");
    shape->klass.constants = sonde_vm_need_offset(&missing, "InstanceKlass::_constants");
    shape->klass.fields =
        sonde_vm_need_offset(&missing, "InstanceKlass::_fieldinfo_stream InstanceKlass::_fields");
    shape->klass.n_java_fields = sonde_vm_offset("InstanceKlass::_java_fields_count");
    shape->mirror.klass =
        *(const int *)sonde_vm_need_static(&missing, "java_lang_Class::_klass_offset");
    shape->mirror.words =
        *(const int *)sonde_vm_need_static(&missing, "java_lang_Class::_oop_size_offset");
    shape->pool.size = sonde_vm_need_size(&missing, "ConstantPool");
    shape->pool.cache = sonde_vm_need_offset(&missing, "ConstantPool::_cache");
    shape->pool.references = sonde_vm_offset("ConstantPool::_resolved_references");
    if (shape->pool.references < 0)
        shape->pool.references_in_cache =
            sonde_vm_need_offset(&missing, "ConstantPoolCache::_resolved_references");
    shape->symbol.length = sonde_vm_need_offset(&missing, "Symbol::_length");
    shape->symbol.body = sonde_vm_need_offset(&missing, "Symbol::_body");
    shape->vm_symbols =
        sonde_vm_need_static(&missing, "Symbol::_vm_symbols[0] vmSymbols::_symbols[0]");
}

static int load_heap(SondeShape *shape, SondeError *error)
{
    uintptr_t heap = *(const uintptr_t *)sonde_vm_need_static(&missing, "Universe::_collectedHeap");
    shape->counters = *(const uintptr_t *)sonde_vm_need_static(&missing, "PerfMemory::_prologue");
    int region = sonde_vm_need_offset(&missing, "CollectedHeap::_reserved");
    int start = sonde_vm_need_offset(&missing, "MemRegion::_start");
    int words = sonde_vm_need_offset(&missing, "MemRegion::_word_size");

    if (missing)
        return sonde_fail(error, -ENOTSUP, "this JVM does not describe %s", missing);
    shape->heap_begin = sonde_word_at(heap, region + start);
    shape->heap_end = shape->heap_begin + 8 * sonde_word_at(heap, region + words);
    return 0;
}

static int check_collector(SondeError *error)
{
    if (sonde_vm_flag_bool("UseZGC", false))
        return sonde_fail(error, -ENOTSUP,
                          "ZGC's heap is shared memory, which a fork cannot freeze");
    if (sonde_vm_flag_bool("UseLargePages", false) &&
        !sonde_vm_flag_bool("UseTransparentHugePages", false))
        return sonde_fail(error, -ENOTSUP, "the heap is in reserved huge pages, which may run out");
    if (sonde_vm_flag_bool("UseG1GC", false) || sonde_vm_flag_bool("UseParallelGC", false) ||
        sonde_vm_flag_bool("UseSerialGC", false))
        return 0;
    return sonde_fail(error, -ENOTSUP, "a fork serves only the G1, Parallel and Serial collectors");
}

int sonde_shape_load(SondeError *error)
{
    SondeShape shape = {.java_version = sonde_agent_java_version()};

    if (!sonde_vm_is_hotspot() || shape.java_version > SONDE_NEWEST_JAVA)
        return sonde_fail(error, -ENOTSUP, "a fork serves only HotSpot up to JDK %d",
                          SONDE_NEWEST_JAVA);
    int err = check_collector(error);
    if (err)
        return err;

    missing = nullptr;
    load_encodings(&shape);
    load_classes(&shape);
    err = load_heap(&shape, error);
    if (!err)
        sonde_shape = shape;
    return err;
}
