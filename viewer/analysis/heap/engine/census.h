/* census.h: the first pass over a dump, which numbers its objects and cuts it into pieces. */
#pragma once

#include <sonde/graph-format.h>

#include "dominators.h"
#include "outline.h"

/* Whole records that one worker reads at a time. */
typedef struct {
    uint64_t begin, end;
    SondeObject first;
    uint32_t n;
} SondePiece;

/* A record that is neither an instance nor an array. */
typedef struct {
    uint64_t offset;
    uint64_t object; /* its number, if it is a class */
} SondeLandmark;

/* A fault in the dump: how often, and where first. */
typedef struct {
    uint64_t count, offset;
} SondeFault;

static inline void sonde_fault_add(SondeFault *fault, SondeFault more)
{
    if (more.count && (!fault->count || more.offset < fault->offset))
        fault->offset = more.offset;
    fault->count += more.count;
}

typedef struct {
    uint64_t n_objects, most_edges;
    uint64_t id_bits;       /* all ids, or-ed together */
    uint64_t narrow_arrays; /* those that had too little room for 8-byte references */
    SondeFault unreadable;  /* segments that end early */
} SondeCensusTotals;

typedef struct {
    SondeCensusTotals totals;
    SONDE_ARRAY(SondePiece) pieces;
    SONDE_ARRAY(SondeLandmark) landmarks;
    SONDE_ARRAY(const uint8_t *) ids; /* of each piece, for sonde_census_next_id() */
    GPtrArray *slabs;                 /* of the store; they hold the ids */
} SondeCensus;

bool sonde_census_take(SondeCensus *census, const SondeOutline *outline, SondeStore *store,
                       const SondeWatch *watch, GError **error);
void sonde_census_clear(SondeCensus *census, SondeStore *store);

/* Start each piece with an id of 0. */
static inline uint64_t sonde_census_next_id(const uint8_t **at, uint64_t id)
{
    uint64_t code;

    *at = sonde_varint_get(*at, &code);
    return id + (code >> 1 ^ -(code & 1));
}
