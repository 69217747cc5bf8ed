/* queue.h: records of any length, from application threads to the agent's.
 *
 * All queues draw on one pool of fixed size, so memory grows with neither threads nor depth.
 * Writers never wait: where there is no room, the record is counted as lost.
 *
 *     SondeWrite write;
 *     MyRecord *record = sonde_queue_begin(&queue, sizeof *record + SONDE_MAX_STACK_BYTES, &write);
 *     if (record) {
 *         record->n_words = sonde_stack_capture_here(jni, record->words, SONDE_MAX_STACK_WORDS);
 *         sonde_queue_commit(&write, sizeof *record + record->n_words * sizeof(uint64_t));
 *     }
 *
 * Records are aligned to 8 bytes. They come out in no particular order, even those of one thread.
 * Do not block between `begin` and `commit`: that keeps one of the queue's few lanes. */
#pragma once

#include <stdatomic.h>

#include <sonde/base.h>

#define SONDE_MAX_RECORD_BYTES ((size_t)100 * 1024)
#define SONDE_QUEUE_LANES 16

typedef struct {
    alignas(64) atomic_bool busy;
    uint32_t block; /* 0 for none */
} SondeLane;

/* Make it static: a signal may arrive after its collector has stopped. The fields are private. */
typedef struct {
    SondeLane lanes[SONDE_QUEUE_LANES];
    _Atomic uint32_t full;
    _Atomic uint64_t lost;
} SondeQueue;

typedef struct {
    SondeLane *lane;
} SondeWrite;

/* Reserves room for at most `max_size` bytes, or returns nullptr and counts a loss. Signal-safe. */
void *sonde_queue_begin(SondeQueue *queue, size_t max_size, SondeWrite *write);

/* Publishes the first `size` bytes; 0 gives the record up. Signal-safe. */
void sonde_queue_commit(SondeWrite *write, size_t size);

typedef void (*SondeRecordReader)(const void *record, size_t size, void *data);

/* Hands over the committed records and returns their memory to the pool. A lane that is being
 * written to is left for the next time. With a nullptr reader, discards them. One thread at a time.
 */
void sonde_queue_drain(SondeQueue *queue, SondeRecordReader reader, void *data);

/* The records lost since the last call. */
uint64_t sonde_queue_take_lost(SondeQueue *queue);
