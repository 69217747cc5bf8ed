/* snapshot.c: reads Sonde's own files. Other threads unpack the flushes ahead of their turn. */
#include <errno.h>

#include "format.h"
#include "profile-private.h"

#define MOST_THREADS 3
/* These are of expanded bytes. */
#define BATCH_BYTES (128 << 10)
#define ALWAYS_READ_BYTES (16 << 20)
#define AHEAD_BYTES (4 << 20)
#define BLOCK_BYTES 1024 /* what any block is charged besides */

typedef struct {
    SondeBlockView view;
    size_t offset;
    SondeUnpacked *flush;
} Block;

typedef struct {
    GArray *blocks;
    size_t bytes;
} Batch;

typedef struct {
    const uint8_t *data;
    size_t size, at;
    int err; /* why there is no block at `at` */
    bool ended;
    SondePool *pool;
    GQueue ahead; /* of Batch */
    size_t ahead_bytes, first_damage;
} Reader;

static bool recognises(const uint8_t *head, size_t size)
{
    return sonde_file_version(head, size) != 0;
}

static void unpack_batch(void *task, void *unused)
{
    const Batch *batch = task;

    for (size_t i = 0; i < batch->blocks->len; i++) {
        Block *block = &g_array_index(batch->blocks, Block, i);
        if (block->view.kind == SONDE_BLOCK_FLUSH)
            block->flush = sonde_flush_unpack(&block->view);
    }
}

static void free_batch(void *data)
{
    Batch *batch = data;

    for (size_t i = 0; i < batch->blocks->len; i++)
        sonde_unpacked_free(g_array_index(batch->blocks, Block, i).flush);
    g_array_unref(batch->blocks);
    g_free(batch);
}

static bool next_block(Reader *reader, Block *block)
{
    *block = (Block){.offset = reader->at};
    reader->err =
        sonde_block_parse(reader->data + reader->at, reader->size - reader->at, &block->view);
    reader->ended = reader->err || block->view.kind == SONDE_BLOCK_END;
    reader->at += reader->ended ? 0 : SONDE_BLOCK_HEADER_BYTES + block->view.size;
    return !reader->ended;
}

static size_t cost_of(const SondeBlockView *view)
{
    const uint64_t bytes = view->kind == SONDE_BLOCK_FLUSH ? sonde_block_expanded_size(view) : 0;

    return BLOCK_BYTES + MIN(bytes, AHEAD_BYTES);
}

/* Returns the next batch, unpacked, or nullptr at the end. */
static Batch *next_batch(Reader *reader)
{
    while (!reader->ended && reader->ahead_bytes < AHEAD_BYTES) {
        Batch *batch = g_new(Batch, 1);
        *batch = (Batch){g_array_new(FALSE, FALSE, sizeof(Block))};
        for (Block block; batch->bytes < BATCH_BYTES && next_block(reader, &block);) {
            g_array_append_val(batch->blocks, block);
            batch->bytes += cost_of(&block.view);
        }
        reader->ahead_bytes += batch->bytes;
        g_queue_push_tail(&reader->ahead, batch);
        sonde_pool_add(reader->pool, batch);
    }

    Batch *batch = g_queue_pop_head(&reader->ahead);
    sonde_pool_await(reader->pool, batch);
    reader->ahead_bytes -= batch ? batch->bytes : 0;
    return batch;
}

static void take_batch(Reader *reader, const Batch *batch, SondeProfile *profile)
{
    g_rw_lock_writer_lock(&profile->lock);
    for (size_t i = 0; i < batch->blocks->len; i++) {
        const Block *block = &g_array_index(batch->blocks, Block, i);
        if (block->view.kind != SONDE_BLOCK_FLUSH)
            g_array_append_vals(profile->blocks, &block->view, 1);
        else if (sonde_decoder_take(profile->decoder, block->flush) && !reader->first_damage)
            reader->first_damage = block->offset;
    }
    sonde_profile_end_change(profile);
}

static void read_blocks(Reader *reader, SondeProfile *profile, const SondeInput *input)
{
    const unsigned n_threads = MIN(g_get_num_processors() - 1, MOST_THREADS);

    reader->pool = sonde_pool_new("sonde-unpack", n_threads, unpack_batch, nullptr);
    for (Batch *batch;
         !g_cancellable_is_cancelled(input->cancel) && (batch = next_batch(reader));) {
        sonde_progress_report(input->progress, "Reading", reader->at, reader->size);
        take_batch(reader, batch, profile);
        free_batch(batch);
    }
    sonde_pool_free(reader->pool);
    g_queue_clear_full(&reader->ahead, free_batch);
}

static gboolean tell_damage(const Reader *reader, SondeProfile *profile, GError **error)
{
    if (reader->err && reader->at == SONDE_FILE_HEADER_BYTES) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            "it is cut short or damaged before its first second of data");
        return FALSE;
    }
    if (reader->first_damage)
        sonde_profile_add_note(profile,
                               "The snapshot is damaged at byte %zu. What depends on that part is "
                               "missing; the rest is shown.",
                               reader->first_damage);
    if (reader->err)
        sonde_profile_add_note(
            profile,
            "The snapshot is partial: it is %s at byte %zu. What came before is "
            "shown.",
            reader->err == -EAGAIN ? "cut short, or still being written," : "damaged", reader->at);
    return TRUE;
}

/* An object graph may expand far more, as a heap of empty arrays does; it is never all in memory.
 */
static gboolean check_expansion(Reader reader, GError **error)
{
    uint64_t bytes = 0;

    for (Block block; next_block(&reader, &block);) {
        const uint64_t size =
            block.view.kind == SONDE_BLOCK_FLUSH ? sonde_block_expanded_size(&block.view) : 0;
        bytes += size <= SONDE_BLOCK_MAX_BYTES ? size : 0;
    }
    if (bytes <= MAX(reader.size * SONDE_MAX_EXPANSION, ALWAYS_READ_BYTES))
        return TRUE;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "it expands to over %d times its size, which no recording does",
                SONDE_MAX_EXPANSION);
    return FALSE;
}

static gboolean load(SondeProfile *profile, const SondeInput *input, GError **error)
{
    uint32_t version = sonde_file_version(input->head, input->head_size);
    if (version > SONDE_FORMAT_VERSION) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    "its format, version %u, is newer than this release reads (%d). Upgrade Sonde",
                    version, SONDE_FORMAT_VERSION);
        return FALSE;
    }

    GBytes *bytes = sonde_input_contents(input, profile, error);
    if (!bytes)
        return FALSE;
    sonde_profile_attach(profile, "snapshot-bytes", bytes, (GDestroyNotify)g_bytes_unref);
    profile->only_measure = input->measure ? sonde_measure_find(input->measure) : -1;
    profile->only_samples = input->only_samples && (!input->measure || profile->only_measure >= 0);

    Reader reader = {g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes),
                     SONDE_FILE_HEADER_BYTES};
    if (!check_expansion(reader, error))
        return FALSE;
    read_blocks(&reader, profile, input);
    return !g_cancellable_set_error_if_cancelled(input->cancel, error) &&
           tell_damage(&reader, profile, error);
}

const SondeFormat sonde_snapshot_format = {"Sonde snapshot", recognises, load};
