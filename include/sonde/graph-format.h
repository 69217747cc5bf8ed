/* graph-format.h: what the writer and the reader of an object graph agree on.
 * These numbers are stored in snapshots, so none may change. */
#pragma once

#include <sonde/base.h>

#define SONDE_GRAPH_VERSION 1

enum {
    SONDE_GRAPH_RECORDS,
    SONDE_GRAPH_IDS,
    SONDE_GRAPH_LENGTHS,
    SONDE_GRAPH_REFERENCES,
    SONDE_GRAPH_VALUES,
    SONDE_GRAPH_ELEMENTS,
    SONDE_GRAPH_DETAILS,
    SONDE_GRAPH_TEXTS,
    SONDE_GRAPH_N_COLUMNS
};

/* A block starts with the version and the size of each column, 32 bits each. */
#define SONDE_GRAPH_HEAD_BYTES (4 * (1 + SONDE_GRAPH_N_COLUMNS))

enum {
    SONDE_GRAPH_END,
    SONDE_GRAPH_LAYOUT,
    SONDE_GRAPH_CLASS,
    SONDE_GRAPH_ROOT,
    SONDE_GRAPH_TRACE,
    SONDE_GRAPH_ALLOCATION,
    /* Kinds up to here are for later releases. Each has a count in DETAILS and that many bytes in
     * TEXTS, so that a reader can step over those that it does not know. */
    SONDE_GRAPH_FIRST_OBJECT = 16, /* plus twice the class, plus 1 if sized or hashed */
};

/* A reference is 0 for null, odd for a distance, and otherwise a slot in a table of the far targets
 * that were seen last, which catches the constants that many objects share. */
#define SONDE_GRAPH_SLOTS 4096
#define SONDE_GRAPH_FAR 4096

static inline unsigned sonde_graph_slot(uint64_t id)
{
    return id * UINT64_C(0x9e3779b97f4a7c15) >> 52;
}

/* The signed distance between two ids, in words, with its sign in the lowest bit. */
static inline uint64_t sonde_graph_distance(uint64_t from, uint64_t to)
{
    int64_t words = (int64_t)(to - from) >> 3;

    return (uint64_t)words << 1 ^ (uint64_t)(words >> 63);
}

static inline uint64_t sonde_graph_travel(uint64_t from, uint64_t distance)
{
    return from + ((distance >> 1 ^ -(distance & 1)) << 3);
}

/* Seven bits a byte, lowest first. Needs room for ten bytes. */
static inline uint8_t *sonde_varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = value | 0x80;
    *at = value;
    return at + 1;
}

/* Reads ten bytes at most. */
static inline const uint8_t *sonde_varint_get(const uint8_t *at, uint64_t *value)
{
    uint64_t sum = *at & 0x7f;

    for (unsigned shift = 7; *at++ & 0x80 && shift < 64; shift += 7)
        sum |= (uint64_t)(*at & 0x7f) << shift;
    *value = sum;
    return at;
}
