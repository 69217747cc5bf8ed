#include "history.h"

#include <errno.h>
#include <stdlib.h>

#include "flush.h"
#include "totals.h"

#define DEFAULT_DETAIL_BYTES (8 << 20)
#define MIN_DETAIL_BYTES (16 << 10)
#define MAX_LASTING_BYTES (16 << 20)
#define LASTING_NS (3600 * SONDE_SECOND)
#define CHUNKS 8

typedef struct Kept {
    SondeHistoryEntry entry;
    uint64_t sequence;
    struct Kept *next;
} Kept;

/* Oldest first. */
typedef struct {
    Kept *first, *last;
    size_t bytes;
} Queue;

typedef struct {
    SondeHistoryReader reader;
    void *data;
} Follower;

static Queue queues[SONDE_N_RETENTIONS];
static SONDE_ARRAY(Follower) followers;
static SondeTotals *totals;
static size_t detail_limit = DEFAULT_DETAIL_BYTES, chunk_bytes;
static uint64_t last_sequence, last_evicted, last_folded, last_chunk;

void sonde_history_configure(const SondeOptions *options)
{
    detail_limit = sonde_options_number(options, "history", detail_limit);
    if (detail_limit < MIN_DETAIL_BYTES)
        detail_limit = MIN_DETAIL_BYTES;
}

uint64_t sonde_history_next_sequence(void)
{
    return last_sequence + 1;
}

static size_t cost(const Kept *kept)
{
    return sizeof *kept + sizeof(SondeBlock) + kept->entry.block->size;
}

/* Removes the entry after `previous`, or the first one. */
static void drop(Queue *queue, Kept *previous)
{
    Kept **link = previous ? &previous->next : &queue->first, *kept = *link;

    *link = kept->next;
    if (queue->last == kept)
        queue->last = previous;
    queue->bytes -= cost(kept);
    sonde_block_unref(kept->entry.block);
    free(kept);
}

static void drop_state(const void *state)
{
    Queue *queue = &queues[SONDE_KEEP_LATEST];

    for (Kept *previous = nullptr, *kept = queue->first; kept; previous = kept, kept = kept->next)
        if (kept->entry.state == state) {
            drop(queue, previous);
            return;
        }
}

bool sonde_history_add(const SondeHistoryEntry *entry)
{
    Kept *kept = malloc(sizeof *kept);
    if (!kept) {
        sonde_block_unref(entry->block);
        return false;
    }
    *kept = (Kept){*entry, ++last_sequence};

    if (entry->retention == SONDE_KEEP_LATEST)
        drop_state(entry->state);
    if (entry->starts_chunk) {
        last_chunk = kept->sequence;
        chunk_bytes = 0;
    }
    if (entry->retention == SONDE_KEEP_DETAIL)
        chunk_bytes += cost(kept);

    Queue *queue = &queues[entry->retention];
    *(queue->last ? &queue->last->next : &queue->first) = kept;
    queue->last = kept;
    queue->bytes += cost(kept);

    for (size_t i = followers.n; i-- > 0;)
        followers.items[i].reader(followers.items[i].data, entry->block);
    return true;
}

bool sonde_history_chunk_is_full(void)
{
    return chunk_bytes > detail_limit / CHUNKS;
}

static void evict_first(Queue *queue)
{
    if (queue->first->sequence > last_evicted)
        last_evicted = queue->first->sequence;
    drop(queue, nullptr);
}

static void fold_oldest_chunk(Queue *queue)
{
    if (!totals && !(totals = sonde_totals_new()))
        sonde_recorder_property("warning_memory", "The run's early samples were lost: the agent "
                                                  "ran out of memory.");
    do {
        if (totals)
            sonde_totals_fold(totals, queue->first->entry.block, queue->first->entry.time_ns);
        last_folded = queue->first->sequence;
        evict_first(queue);
    } while (!queue->first->entry.starts_chunk);
}

void sonde_history_trim(int64_t now_ns)
{
    Queue *queue = &queues[SONDE_KEEP_DETAIL];
    while (queue->bytes > detail_limit && queue->first->sequence < last_chunk)
        fold_oldest_chunk(queue);

    queue = &queues[SONDE_KEEP_HOUR];
    while (queue->first &&
           (queue->bytes > MAX_LASTING_BYTES || queue->first->entry.time_ns < now_ns - LASTING_NS))
        evict_first(queue);
}

void sonde_history_discard_statistics(void)
{
    for (int i = 0; i < SONDE_N_RETENTIONS; i++)
        while (i != SONDE_KEEP_HOUR && queues[i].first)
            drop(&queues[i], nullptr);
    sonde_totals_free(totals);
    totals = nullptr;
}

size_t sonde_history_bytes(void)
{
    size_t bytes = 0;
    for (int i = 0; i < SONDE_N_RETENTIONS; i++)
        bytes += queues[i].bytes;
    return bytes;
}

static int give_once(SondeBlock *block, SondeHistoryReader reader, void *data)
{
    int err = block ? reader(data, block) : -ENOMEM;
    sonde_block_unref(block);
    return err;
}

/* Merges the queues. */
static const Kept *take_oldest(const Kept **heads)
{
    int oldest = -1;
    for (int i = 0; i < SONDE_N_RETENTIONS; i++)
        if (heads[i] && (oldest < 0 || heads[i]->sequence < heads[oldest]->sequence))
            oldest = i;
    if (oldest < 0)
        return nullptr;

    const Kept *kept = heads[oldest];
    heads[oldest] = kept->next;
    return kept;
}

int sonde_history_replay(uint64_t after, SondeHistoryReader reader, void *data)
{
    if (after < last_evicted || after > last_sequence)
        after = 0;
    int err = after ? 0 : give_once(sonde_recorder_preamble(true), reader, data);
    bool owes_totals = !after && totals;

    const Kept *heads[SONDE_N_RETENTIONS], *kept;
    for (int i = 0; i < SONDE_N_RETENTIONS; i++)
        heads[i] = queues[i].first;
    while (!err && (kept = take_oldest(heads))) {
        /* The totals stand where their detail stood: after any reset that came before it. */
        if (owes_totals && kept->sequence > last_folded) {
            owes_totals = false;
            err = give_once(sonde_totals_encode(totals), reader, data);
        }
        if (!err && kept->sequence > after)
            err = reader(data, kept->entry.block);
    }
    return err;
}

int sonde_history_replay_present(SondeHistoryReader reader, void *data)
{
    int err = give_once(sonde_recorder_preamble(false), reader, data);

    for (const Kept *kept = queues[SONDE_KEEP_LATEST].first; kept && !err; kept = kept->next)
        err = reader(data, kept->entry.block);
    return err;
}

bool sonde_history_follow(SondeHistoryReader reader, void *data)
{
    return SONDE_PUSH(followers, (Follower){reader, data});
}

void sonde_history_unfollow(SondeHistoryReader reader, void *data)
{
    for (size_t i = followers.n; i-- > 0;)
        if (followers.items[i].reader == reader && followers.items[i].data == data)
            followers.items[i] = followers.items[--followers.n];
}
