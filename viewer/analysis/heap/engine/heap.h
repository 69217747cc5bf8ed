/* heap.h: an analysed heap dump: its objects, their references, and what each retains.
 *
 * It is built in two stages. What a stage has built never changes, so any thread may read it. */
#pragma once

#include "cache.h"
#include "sizes.h"

/* The file offset of every so many objects is kept, and the rest are found by reading on. */
#define SONDE_CHECKPOINT 32

typedef struct {
    uint64_t objects, shallow_bytes, retained_bytes;
} SondeTally;

typedef struct {
    SondeCensusTotals census;
    SondeIdsShape ids;
    uint32_t scope_start[SONDE_N_SCOPES + 1];
    SondeFault dangling;   /* references to ids that no object has */
    SondeFault misfitting; /* instances whose class is missing, or has other fields */
} SondeHeapFacts;

/* For a file that has its instances and arrays only once they are asked for. */
typedef struct {
    void (*fill)(void *data, uint64_t offset); /* the whole piece there; nullptr for a full file */
    void *data;
    GDestroyNotify destroy;
} SondeFiller;

typedef struct {
    SondeOutline outline;
    SondeFiller filler;
    SondeStore *store;
    char *cache_name;
    SondeCacheWriter *writer;

    /* The first stage. */
    SondeHeapFacts facts;
    SondeLayout layout;
    SondeCatalog catalog;
    SondeIds ids;
    SondeGraph graph;
    SondePiece *pieces;
    size_t n_pieces;
    SondeLandmark *landmarks;
    uint64_t *checkpoints;
    uint32_t *class_of, *words; /* by object */
    SondeTally *plain_tallies;  /* by namesake, of all scopes, without retained sizes */

    /* The second stage. */
    SondeDominators tree;
    SondeSums sums;      /* by place: the words of all objects before it */
    SondeTally *tallies; /* by scope, and within it by namesake */
    bool has_tree;       /* under `lock` */

    /* Made when first needed. */
    uint32_t *place_of;     /* by object */
    SondeObject *holder_of; /* by object: the one before it on a shortest path from the roots */
    SondeLock lock;
} SondeHeap;

typedef struct {
    int fd;          /* a plain HPROF file, which the heap takes over, also on failure */
    const char *key; /* names it in the cache */
    unsigned dump;   /* which of the file's dumps, from 1 */
    uint64_t memory_limit_bytes; /* 0 for what is free */
    SondeFiller filler;          /* taken over too */
} SondeHeapRequest;

/* Builds the first stage, or takes both from the cache. With a filler it only does the latter,
 * and fails without an error if the cache lacks them. */
SondeHeap *sonde_heap_open(const SondeHeapRequest *request, const SondeWatch *watch,
                           GError **error);
void sonde_heap_free(SondeHeap *heap); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeHeap, sonde_heap_free)

/* Each builds its part unless that is there, and may be called again after a failure. */
bool sonde_heap_need_tree(SondeHeap *heap, const SondeWatch *watch, GError **error);
bool sonde_heap_need_places(SondeHeap *heap, const SondeWatch *watch, GError **error);
bool sonde_heap_need_paths(SondeHeap *heap, const SondeWatch *watch, GError **error);

/* Sentences on what is wrong with the dump, to be freed; nullptr if nothing is. */
char *sonde_heap_faults(const SondeHeap *heap);
bool sonde_heap_is_partial(const SondeHeap *heap);

static inline SondeHeapClass *sonde_heap_class(const SondeHeap *heap, SondeObject object)
{
    return heap->catalog.classes.items[heap->class_of[object]];
}

/* The class that a java.lang.Class object stands for; nullptr for any other object. */
static inline SondeHeapClass *sonde_heap_described(const SondeHeap *heap, SondeObject object)
{
    return heap->class_of[object] == heap->catalog.class_class->number
               ? sonde_catalog_described(&heap->catalog, object)
               : nullptr;
}

static inline uint64_t sonde_heap_shallow(const SondeHeap *heap, SondeObject object)
{
    return (uint64_t)heap->words[object] * SONDE_WORD;
}

/* The bytes of the objects at the places from `begin` up to `end`. */
static inline uint64_t sonde_heap_bytes_between(const SondeHeap *heap, uint32_t begin, uint32_t end)
{
    return (sonde_sums_get(&heap->sums, end) - sonde_sums_get(&heap->sums, begin)) * SONDE_WORD;
}

static inline uint64_t sonde_heap_retained_at(const SondeHeap *heap, uint32_t place)
{
    return sonde_heap_bytes_between(heap, place, place + heap->tree.span[place]);
}

typedef struct {
    uint32_t begin, end;
} SondePlaces;

static inline SondePlaces sonde_heap_scope(const SondeHeap *heap, SondeScope scope)
{
    const uint32_t *start = heap->tree.scope_start;

    return scope == SONDE_SCOPE_ALL ? (SondePlaces){0, start[SONDE_N_SCOPES]}
                                    : (SondePlaces){start[scope], start[scope + 1]};
}

/* The places that the object at `place` dominates, without its own. */
static inline SondePlaces sonde_heap_below(const SondeHeap *heap, uint32_t place)
{
    return (SondePlaces){place + 1, place + heap->tree.span[place]};
}

static inline SondeScope sonde_heap_scope_at(const SondeHeap *heap, uint32_t place)
{
    SondeScope scope = SONDE_SCOPE_STRONG;

    while (place >= heap->tree.scope_start[scope + 1])
        scope++;
    return scope;
}

/* link.c: the second pass over the dump, which fills in the arrays of the first stage. */
bool sonde_heap_link(SondeHeap *heap, const SondeWatch *watch, GError **error);

/* tally.c */
bool sonde_heap_sum_up(SondeHeap *heap, const SondeWatch *watch, GError **error);

/* Puts classes into numbered groups, such as packages. */
typedef struct {
    const uint32_t *of_class;
    uint32_t n;
    /* May be nullptr. Gives the group of a class object or a class loader. */
    uint32_t (*of_special)(const void *data, SondeObject object);
    const void *data;
} SondeGrouping;

/* Adds to a tally for each group. What a group retains is what its members dominate. */
void sonde_heap_tally(const SondeHeap *heap, SondePlaces places, const SondeGrouping *grouping,
                      SondeTally *tallies);
