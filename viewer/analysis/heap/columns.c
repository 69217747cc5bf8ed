#include "columns.h"

#define SLACK 16 /* a damaged number may run past its column */

void sonde_columns_init(SondeColumns *columns, const SondeBlockView *blocks, size_t n_blocks,
                        const SondeWatch *watch)
{
    memset(columns, 0, sizeof *columns);
    columns->blocks = blocks;
    columns->n_blocks = n_blocks;
    columns->watch = watch;
}

void sonde_columns_clear(SondeColumns *columns)
{
    g_clear_pointer(&columns->payload, g_free);
}

static bool read_block(SondeColumns *columns, const SondeBlockView *block)
{
    uint32_t head[1 + SONDE_GRAPH_N_COLUMNS];
    size_t size, at = sizeof head;

    sonde_columns_clear(columns);
    if (sonde_block_expand(block, &columns->payload, &size) || size < sizeof head)
        return false;
    columns->payload = g_realloc(columns->payload, size + SLACK);
    memset(columns->payload + size, 0, SLACK);
    memcpy(head, columns->payload, sizeof head);
    columns->version = GUINT32_FROM_LE(head[0]);

    for (int i = 0; i < SONDE_GRAPH_N_COLUMNS; i++) {
        if (GUINT32_FROM_LE(head[1 + i]) > size - at)
            return false;
        columns->at[i] = columns->payload + at;
        at += GUINT32_FROM_LE(head[1 + i]);
        columns->end[i] = columns->payload + at;
    }
    return columns->version == SONDE_GRAPH_VERSION;
}

void sonde_columns_tell(const SondeColumns *columns, SondeColumnsPlace *place)
{
    place->next_block = columns->next_block;
    for (int i = 0; i < SONDE_GRAPH_N_COLUMNS; i++)
        place->read_bytes[i] = (uintptr_t)columns->at[i] - (uintptr_t)columns->payload;
    place->ids = columns->ids;
}

void sonde_columns_seek(SondeColumns *columns, const SondeColumnsPlace *place)
{
    columns->ids = place->ids;
    if (!place->next_block)
        return;

    columns->failed = place->next_block > columns->n_blocks ||
                      !read_block(columns, &columns->blocks[place->next_block - 1]);
    columns->next_block = place->next_block;
    for (int i = 0; i < SONDE_GRAPH_N_COLUMNS; i++)
        columns->at[i] = columns->failed
                             ? columns->end[i]
                             : MIN(columns->payload + place->read_bytes[i], columns->end[i]);
}

bool sonde_columns_advance(SondeColumns *columns, int column)
{
    while (!columns->failed && columns->at[column] >= columns->end[column]) {
        sonde_progress_report(columns->watch->progress, "Expanding the heap", columns->next_block,
                              columns->n_blocks);
        if (columns->next_block == columns->n_blocks ||
            g_cancellable_is_cancelled(columns->watch->cancel)) {
            columns->failed = true;
        } else {
            const SondeBlockView *block = &columns->blocks[columns->next_block++];
            columns->failed = block->kind == SONDE_BLOCK_HEAP && !read_block(columns, block);
        }
    }
    if (columns->failed)
        memcpy(columns->at, columns->end, sizeof columns->at);
    return !columns->failed;
}

void sonde_columns_bytes(SondeColumns *columns, int column, void *bytes, size_t size)
{
    uint8_t *to = bytes;

    while (size && sonde_columns_advance(columns, column)) {
        size_t n = MIN(size, (size_t)(columns->end[column] - columns->at[column]));
        memcpy(to, columns->at[column], n);
        columns->at[column] += n;
        to += n;
        size -= n;
    }
    memset(to, 0, size);
}
