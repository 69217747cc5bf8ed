/* history.h: the flushes that the agent keeps for late readers, and the readers that follow them.
 *
 * Detail is capped in bytes and evicted a chunk at a time, with its samples folded into totals.
 * Gauges and rare events last an hour. Of a state, only the latest copy is kept. */
#pragma once

#include <sonde/block.h>
#include <sonde/model.h>
#include <sonde/options.h>

typedef struct {
    SondeBlock *block;
    SondeRetention retention;
    bool starts_chunk;
    const void *state; /* which state this is a copy of */
    int64_t time_ns;
} SondeHistoryEntry;

void sonde_history_configure(const SondeOptions *options);

/* The sequence that the next block must carry. */
uint64_t sonde_history_next_sequence(void);

/* Takes over the block's reference, and hands it to the followers. False without memory. */
bool sonde_history_add(const SondeHistoryEntry *entry);

bool sonde_history_chunk_is_full(void);
void sonde_history_trim(int64_t now_ns);
void sonde_history_discard_statistics(void);

size_t sonde_history_bytes(void);

/* Borrows the block. Anything but 0 stops a replay. */
typedef int (*SondeHistoryReader)(void *data, SondeBlock *block);

/* Gives a reader what came after a sequence. For 0, or if some of that was evicted, it gives
 * everything, after a flush that makes the reader start afresh. */
int sonde_history_replay(uint64_t after, SondeHistoryReader reader, void *data);

/* Gives a reader a fresh start with only the properties and the states. */
int sonde_history_replay_present(SondeHistoryReader reader, void *data);

/* A reader may unfollow from within its own call. */
bool sonde_history_follow(SondeHistoryReader reader, void *data);
void sonde_history_unfollow(SondeHistoryReader reader, void *data);
