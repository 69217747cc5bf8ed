/* catalog.h: a dump's classes, roots and followed allocations. */
#pragma once

#include <sonde/index.h>

#include "ids.h"

typedef struct {
    const char *name;
    uint8_t type;
    /* An instance's body has its own class's fields first, so counted from its end a field has
     * the same place in every subclass. */
    uint32_t from_end;
    uint64_t value; /* of a static */
} SondeHeapField;

typedef struct SondeHeapClass SondeHeapClass;

struct SondeHeapClass {
    const char *name; /* "java.util.HashMap$Node" */
    uint32_t number;
    uint64_t id;
    SondeObject object, loader; /* either may be SONDE_NO_OBJECT */
    uint64_t super_id;
    SondeHeapClass *super;
    SondeHeapClass *next_of_loader;
    uint8_t element_type; /* 0 unless it is an array class */

    SondeHeapField *fields;  /* its own */
    SondeHeapField *statics; /* and what else the class object refers to, named like "<loader>" */
    uint32_t n_fields, n_statics;
    uint32_t body_bytes; /* of an instance's record */

    uint32_t *references; /* `from_end` of its own strong references */
    uint32_t n_references;
    const SondeHeapClass *referring_super; /* the nearest one that has any */
    uint32_t referent;                     /* `from_end` in a java.lang.ref.Reference, or 0 */
    SondeScope referent_scope;

    uint32_t instance_bytes, class_bytes;
    bool is_padded;    /* the JVM gives its instances more room than their fields explain */
    bool is_loader;    /* a subclass of ClassLoader */
    bool is_permanent; /* its loader is one of the JVM's own, so it counts as a root */
};

typedef struct {
    SondeObject object;
    uint8_t kind;
    uint32_t thread, frame; /* as in SondeHprofRecord */
} SondeHeapRoot;

static inline bool sonde_root_is_local(const SondeHeapRoot *root)
{
    return root->kind == SONDE_ROOT_JAVA_LOCAL || root->kind == SONDE_ROOT_JNI_LOCAL;
}

typedef struct {
    SondeObject object;
    uint32_t trace, collections;
    int64_t age_ns;
} SondeHeapAllocation;

typedef struct {
    SONDE_ARRAY(SondeHeapClass *) classes; /* the first stands for those that the dump lacks */
    SONDE_ARRAY(SondeHeapClass *) supers_first;
    uint32_t *namesakes; /* by class: the one that stands for all of its name, in any loader */
    SondeHeapClass *primitive_arrays[SONDE_N_JAVA_TYPES], *class_class;
    SONDE_ARRAY(SondeHeapRoot) roots;
    SONDE_ARRAY(SondeHeapAllocation) allocations;
    /* Each gives a position in one of those arrays, plus 1. */
    SondeIndex class_by_id, class_by_object, class_by_loader, root_by_object, allocation_by_object;
    SondeIndex root_by_thread;
    GHashTable *class_by_name;
    GStringChunk *texts;
} SondeCatalog;

void sonde_catalog_read(SondeCatalog *catalog, const SondeOutline *outline, const SondeIds *ids,
                        const SondeLandmark *landmarks, size_t n_landmarks);
void sonde_catalog_clear(SondeCatalog *catalog);

/* Each of these returns nullptr if there is none. Of classes with one name, the JVM's own wins. */
SondeHeapClass *sonde_catalog_named(const SondeCatalog *catalog, const char *name);
/* The class that a java.lang.Class object stands for. */
SondeHeapClass *sonde_catalog_described(const SondeCatalog *catalog, SondeObject object);
/* The start of a list through `next_of_loader`. */
SondeHeapClass *sonde_catalog_defined_by(const SondeCatalog *catalog, SondeObject loader);
const SondeHeapRoot *sonde_catalog_root(const SondeCatalog *catalog, SondeObject object);
const SondeHeapRoot *sonde_catalog_thread(const SondeCatalog *catalog, uint32_t number);
const SondeHeapAllocation *sonde_catalog_allocation(const SondeCatalog *catalog,
                                                    SondeObject object);

/* Its own field or an inherited one. */
const SondeHeapField *sonde_class_field(const SondeHeapClass *class, const char *name);
const SondeHeapField *sonde_class_static(const SondeHeapClass *class, const char *name);
bool sonde_class_extends(const SondeHeapClass *class, const char *name); /* or is it */

/* The first of the classes, for an id that is none. */
static inline SondeHeapClass *sonde_catalog_class(const SondeCatalog *catalog, uint64_t id)
{
    uint32_t found = sonde_index_get(&catalog->class_by_id, id);

    return catalog->classes.items[found ? found - 1 : 0];
}

/* hierarchy.c: links the classes that have been read, and works out what they inherit. */
void sonde_catalog_link(SondeCatalog *catalog, unsigned id_size);
