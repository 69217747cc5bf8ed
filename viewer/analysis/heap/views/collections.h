/* collections.h: the insides of the JDK's collections. */
#pragma once

#include "heap/engine/reader.h"

typedef enum {
    SONDE_SHAPE_ARRAY,   /* the elements are in an array */
    SONDE_SHAPE_RING,    /* the same, from the index in the field "head" */
    SONDE_SHAPE_BUCKETS, /* an array of chains of entries */
    SONDE_SHAPE_PAIRS,   /* an array of keys and values in turn */
    SONDE_SHAPE_CHAIN,   /* linked nodes */
    SONDE_SHAPE_TREE,
    SONDE_SHAPE_KEYS, /* a set that is the keys of a map */
} SondeShape;

typedef struct {
    const char *class_name;
    SondeShape shape;
    const char *storage; /* the field with the array, the first node or the map */
    const char *size;    /* the field with the size; nullptr if it must be counted */
} SondeCollectionKind;

/* Of that class or a superclass; nullptr if it is no collection that we know. */
const SondeCollectionKind *sonde_collection_kind(const SondeHeapClass *class);

typedef struct {
    const SondeCollectionKind *kind; /* for a set, that of its map */
    SondeObject object;              /* for a set, its map */
    SondeObject storage;             /* may be SONDE_NO_OBJECT */
    bool is_set;
    int64_t size;      /* may be SONDE_UNKNOWN */
    uint32_t capacity; /* the length of its array, or 0 */
} SondeCollection;

SondeCollection sonde_collection_read(SondeReader *reader, SondeObject object,
                                      const SondeCollectionKind *kind);

/* SONDE_NO_OBJECT is null. Only maps have keys. */
typedef struct {
    SondeObject key, value;
} SondeItem;

bool sonde_collection_is_map(const SondeCollection *collection);
/* The first `most` of them, as an array of SondeItem. */
GArray *sonde_collection_items(SondeReader *reader, const SondeCollection *collection, size_t most);

/* The elements of an array of objects that are not null. */
uint32_t sonde_array_count_used(const SondeHeap *heap, SondeObject array);
