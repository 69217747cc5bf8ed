/* ids.h: finds an object by its id.
 *
 * Ids are addresses, so a bitmap with a bit for each possible one is small. Most dumps list objects
 * in the order of their addresses, and then counting the bits before an id gives its object. */
#pragma once

#include "census.h"

#define SONDE_PAGE_BITS 6 /* of a granule's number within its page */

/* 64 possible ids. */
typedef struct {
    uint64_t bits;
    uint32_t first;    /* an object, or if `shuffled` a position in SondeIds.shuffled */
    uint32_t shuffled; /* whether its objects are out of order in the file */
} SondeGranule;

typedef struct {
    uint64_t page; /* plus 1; 0 in a free slot */
    uint64_t first_granule;
} SondePageSlot;

typedef struct {
    uint64_t shift; /* the low bits that no id has */
    uint64_t n_slots, n_granules, n_shuffled;
    uint64_t n_repeated; /* ids that an earlier object has too */
} SondeIdsShape;

typedef struct {
    SondeIdsShape shape;
    SondePageSlot *slots; /* a hash table */
    SondeGranule *granules;
    SondeObject *shuffled;
} SondeIds;

/* The arrays are the store's. */
bool sonde_ids_build(SondeIds *ids, const SondeCensus *census, SondeStore *store,
                     const SondeWatch *watch, GError **error);

/* The distance to the next id that there is, or 0 if that is more than `most`. */
uint64_t sonde_ids_gap(const SondeIds *ids, uint64_t id, uint64_t most);

static inline SondePageSlot *sonde_ids_slot(const SondeIds *ids, uint64_t page)
{
    uint64_t i = page * UINT64_C(0x9e3779b97f4a7c15) >> 32;

    for (;; i++) {
        SondePageSlot *slot = &ids->slots[i & (ids->shape.n_slots - 1)];
        if (slot->page == page + 1 || !slot->page)
            return slot;
    }
}

/* An id that is in no page gets a granule that is empty. */
static inline SondeGranule *sonde_ids_granule(const SondeIds *ids, uint64_t id)
{
    uint64_t granule = id >> ids->shape.shift >> 6;

    return &ids->granules[sonde_ids_slot(ids, granule >> SONDE_PAGE_BITS)->first_granule +
                          granule % (1 << SONDE_PAGE_BITS)];
}

static inline uint64_t sonde_ids_bit(const SondeIds *ids, uint64_t id)
{
    return UINT64_C(1) << (id >> ids->shape.shift) % 64;
}

/* Plain x86-64 has no instruction for this, and the compiler would call a function. */
static inline unsigned sonde_count_bits(uint64_t bits)
{
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return ((bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >>
           56;
}

static inline SondeObject sonde_ids_find_in(const SondeIds *ids, const SondeGranule *granule,
                                            uint64_t id)
{
    const uint64_t bit = sonde_ids_bit(ids, id);
    if (!(granule->bits & bit) || id & ((UINT64_C(1) << ids->shape.shift) - 1))
        return SONDE_NO_OBJECT;

    uint32_t rank = granule->first + sonde_count_bits(granule->bits & (bit - 1));
    return granule->shuffled ? ids->shuffled[rank] : rank;
}

/* Returns SONDE_NO_OBJECT for null, and for an id that no object has. */
static inline SondeObject sonde_ids_find(const SondeIds *ids, uint64_t id)
{
    return id ? sonde_ids_find_in(ids, sonde_ids_granule(ids, id), id) : SONDE_NO_OBJECT;
}
