/* classes.h: what the child knows of each class that it has met. All of it lasts for good. */
#pragma once

#include "fields.h"
#include "shape.h"

typedef enum {
    SONDE_CLASS_PLAIN,
    SONDE_CLASS_REFERENCE, /* java.lang.ref.Reference and below */
    SONDE_CLASS_MIRROR,    /* java.lang.Class */
    SONDE_CLASS_VIRTUAL_THREAD,
    SONDE_CLASS_STACK_CHUNK,
    SONDE_CLASS_OBJECT_ARRAY,
    SONDE_CLASS_PRIMITIVE_ARRAY,
    /* The shared archive holds objects of classes that were never loaded. Java cannot see them. */
    SONDE_CLASS_DORMANT,
} SondeClassKind;

typedef struct {
    uint32_t offset;
    uint32_t width; /* 0 for a reference */
} SondeSlot;

typedef struct SondeClass SondeClass;
struct SondeClass {
    uintptr_t klass, mirror;
    SondeClassKind kind;
    uint32_t bytes; /* of an instance; for an array, before its elements */
    int element_shift;
    /* An instance's fields in the order of graph.h, and the offsets of the references alone. */
    SONDE_ARRAY(SondeSlot) slots;
    SONDE_ARRAY(uint32_t) references;
    bool is_marked, is_written;
    uint32_t number; /* in the graph, once it is written */
    SondeClass *super;
    SondeJavaFields fields; /* its own, without primitives that the JVM added */
    SondeClass *older;
};

#define SONDE_CLASS_CACHE 4096
extern SondeClass *sonde_class_cache[SONDE_CLASS_CACHE];

/* Checks a class against the JVM's own map of its references when it first meets it. */
SondeClass *sonde_class_find(uintptr_t klass);

static inline SondeClass *sonde_class_of(uintptr_t object)
{
    uintptr_t klass = sonde_oop_klass(object);
    SondeClass **cached = &sonde_class_cache[klass * UINT64_C(0x9e3779b97f4a7c15) >> 52];

    if (!*cached || (*cached)->klass != klass)
        *cached = sonde_class_find(klass);
    return *cached;
}

/* Follow `older` from it for all the others. */
SondeClass *sonde_class_newest(void);

/* The class that a java.lang.Class stands for; nullptr for int.class and its like. */
SondeClass *sonde_class_mirrored(uintptr_t mirror);

SondeGraphText sonde_class_text(const SondeClass *class);

/* The offset of an instance field, which may be inherited; 0 if there is none. */
uint32_t sonde_class_offset(const SondeClass *class, const char *field);

/* The same for a field of java.lang.Thread itself, which must exist. */
uint32_t sonde_thread_offset(uintptr_t thread, const char *field);

/* The array of what the class's constant pool has resolved, or 0. */
uintptr_t sonde_class_resolved(const SondeClass *class);

uint64_t sonde_object_bytes(uintptr_t object, const SondeClass *class);

/* The offset of a field in a Reference that does not count, or 0. While G1 marks, `discovered`
 * chains unrelated references that still have their referents. */
uint32_t sonde_reference_ignored_offset(uintptr_t reference);
