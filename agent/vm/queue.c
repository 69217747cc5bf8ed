/* A queue has a few lanes, each of which fills one block of the pool. A writer takes the first
 * lane that is free, starting at its CPU's. Blocks are numbered from 1. */
#include "vm/queue.h"

#include <assert.h>
#include <sched.h>

#include "agent.h"

static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "handlers need lock-free atomics");

enum {
    BLOCK_BYTES = 128 * 1024 - 8,
    N_BLOCKS = 128,
    WAKE_EVERY = 16,
    LANE_ATTEMPTS = 50
};

typedef struct {
    _Atomic uint32_t next;
    uint32_t used;
    uint64_t data[BLOCK_BYTES / 8]; /* a record's size, then the record */
} Block;

/* Pages cost nothing until they are touched, and the most recently used block is reused first. */
static Block blocks[N_BLOCKS];
static _Atomic uint32_t n_touched, n_filled;
/* The top block in the low half; the high half counts changes, against the ABA problem. */
static _Atomic uint64_t free_list;

static Block *block_at(uint32_t number)
{
    return &blocks[number - 1];
}

static uint64_t with_top(uint64_t list, uint32_t top)
{
    return ((list >> 32) + 1) << 32 | top;
}

/* Signal-safe. */
static uint32_t take_block(void)
{
    uint64_t list = free_list;
    while ((uint32_t)list) {
        if (atomic_compare_exchange_weak(&free_list, &list, with_top(list, block_at(list)->next)))
            return (uint32_t)list;
    }
    uint32_t n = n_touched;
    while (n < N_BLOCKS) {
        if (atomic_compare_exchange_weak(&n_touched, &n, n + 1))
            return n + 1;
    }
    return 0;
}

static void return_block(uint32_t number)
{
    block_at(number)->used = 0;
    uint64_t list = free_list;
    do
        block_at(number)->next = (uint32_t)list;
    while (!atomic_compare_exchange_weak(&free_list, &list, with_top(list, number)));
}

/* Signal-safe. */
static void retire_block(SondeQueue *queue, SondeLane *lane)
{
    uint32_t top = queue->full;
    do
        block_at(lane->block)->next = top;
    while (!atomic_compare_exchange_weak(&queue->full, &top, lane->block));
    lane->block = 0;
}

static bool enter(SondeLane *lane)
{
    return !atomic_exchange_explicit(&lane->busy, true, memory_order_acquire);
}

static void leave(SondeLane *lane)
{
    atomic_store_explicit(&lane->busy, false, memory_order_release);
}

static size_t words_for(size_t size)
{
    return 1 + (size + 7) / 8;
}

/* Signal-safe. */
static bool make_room(SondeQueue *queue, SondeLane *lane, size_t size)
{
    if (lane->block && block_at(lane->block)->used + words_for(size) > BLOCK_BYTES / 8) {
        retire_block(queue, lane);
        if (++n_filled % WAKE_EVERY == 0)
            sonde_agent_wake();
    }
    if (!lane->block)
        lane->block = take_block();
    return lane->block != 0;
}

void *sonde_queue_begin(SondeQueue *queue, size_t max_size, SondeWrite *write)
{
    unsigned first = sched_getcpu();

    for (unsigned i = 0; i < SONDE_QUEUE_LANES && max_size <= SONDE_MAX_RECORD_BYTES; i++) {
        SondeLane *lane = &queue->lanes[(first + i) % SONDE_QUEUE_LANES];
        if (!enter(lane))
            continue;
        if (make_room(queue, lane, max_size)) {
            Block *block = block_at(lane->block);
            write->lane = lane;
            return &block->data[block->used + 1];
        }
        leave(lane);
    }
    queue->lost++;
    return nullptr;
}

void sonde_queue_commit(SondeWrite *write, size_t size)
{
    if (size) {
        Block *block = block_at(write->lane->block);
        block->data[block->used] = size;
        block->used += words_for(size);
    }
    leave(write->lane);
}

static void retire_lane(SondeQueue *queue, SondeLane *lane)
{
    for (int attempt = 0; !enter(lane); attempt++) {
        if (attempt == LANE_ATTEMPTS)
            return;
        sched_yield();
    }
    if (lane->block)
        retire_block(queue, lane);
    leave(lane);
}

static uint32_t oldest_first(uint32_t number)
{
    uint32_t reversed = 0;
    while (number) {
        uint32_t next = atomic_exchange(&block_at(number)->next, reversed);
        reversed = number;
        number = next;
    }
    return reversed;
}

void sonde_queue_drain(SondeQueue *queue, SondeRecordReader reader, void *data)
{
    for (int i = 0; i < SONDE_QUEUE_LANES; i++)
        retire_lane(queue, &queue->lanes[i]);

    uint32_t number = oldest_first(atomic_exchange(&queue->full, 0));
    while (number) {
        const Block *block = block_at(number);
        for (size_t at = 0; reader && at < block->used; at += words_for(block->data[at]))
            reader(&block->data[at + 1], block->data[at], data);

        uint32_t next = block->next;
        return_block(number);
        number = next;
    }
}

uint64_t sonde_queue_take_lost(SondeQueue *queue)
{
    return atomic_exchange(&queue->lost, 0);
}
