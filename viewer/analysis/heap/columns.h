/* columns.h: reads the columns that graph.h writes, across their blocks.
 *
 * Failure sticks: past the end of the data, or in a damaged block, everything reads as 0. */
#pragma once

#include <sonde/graph-format.h>

#include <sonde/parallel.h>

/* What earlier records leave for the reading of ids. */
typedef struct {
    uint64_t last_id, anchor;
    uint64_t far[SONDE_GRAPH_SLOTS];
} SondeRecentIds;

typedef struct {
    const uint8_t *at[SONDE_GRAPH_N_COLUMNS], *end[SONDE_GRAPH_N_COLUMNS];
    bool failed;
    uint32_t version; /* of the last block */
    const SondeBlockView *blocks;
    size_t n_blocks, next_block;
    uint8_t *payload;
    const SondeWatch *watch;
    SondeRecentIds ids;
} SondeColumns;

/* All that it takes to go on reading from a place. */
typedef struct {
    uint64_t next_block;
    uint32_t read_bytes[SONDE_GRAPH_N_COLUMNS]; /* within the payload of the block before */
    SondeRecentIds ids;
} SondeColumnsPlace;

/* Blocks of other kinds are passed over. */
void sonde_columns_init(SondeColumns *columns, const SondeBlockView *blocks, size_t n_blocks,
                        const SondeWatch *watch);
void sonde_columns_clear(SondeColumns *columns);

void sonde_columns_tell(const SondeColumns *columns, SondeColumnsPlace *place);
void sonde_columns_seek(SondeColumns *columns, const SondeColumnsPlace *place);

/* Moves on to a block that has something in the column. */
bool sonde_columns_advance(SondeColumns *columns, int column);
void sonde_columns_bytes(SondeColumns *columns, int column, void *bytes, size_t size);

static inline uint64_t sonde_columns_number(SondeColumns *columns, int column)
{
    uint64_t value = 0;

    if (G_LIKELY(columns->at[column] < columns->end[column]) ||
        sonde_columns_advance(columns, column))
        columns->at[column] = sonde_varint_get(columns->at[column], &value);
    return value;
}

static inline uint64_t sonde_columns_value(SondeColumns *columns, unsigned width)
{
    const int column = SONDE_GRAPH_VALUES;
    uint64_t bits = 0;

    if (G_LIKELY(columns->at[column] < columns->end[column]) ||
        sonde_columns_advance(columns, column)) {
        memcpy(&bits, columns->at[column], sizeof bits);
        columns->at[column] += width;
    }
    return GUINT64_FROM_LE(bits) & UINT64_MAX >> (64 - 8 * width);
}

static inline uint64_t sonde_columns_id(SondeColumns *columns)
{
    columns->ids.last_id =
        sonde_graph_travel(columns->ids.last_id, sonde_columns_number(columns, SONDE_GRAPH_IDS));
    return columns->ids.anchor = columns->ids.last_id;
}

static inline uint64_t sonde_columns_reference(SondeColumns *columns, bool in_array)
{
    const uint64_t code = sonde_columns_number(columns, SONDE_GRAPH_REFERENCES);
    if (!code)
        return 0;

    const uint64_t id = code & 1 ? sonde_graph_travel(columns->ids.anchor, code >> 1)
                                 : columns->ids.far[((code >> 1) - 1) % SONDE_GRAPH_SLOTS];
    if (code & 1 && code >> 1 >= SONDE_GRAPH_FAR)
        columns->ids.far[sonde_graph_slot(id)] = id;
    if (in_array)
        columns->ids.anchor = id;
    return id;
}
