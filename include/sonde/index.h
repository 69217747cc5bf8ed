/* index.h: a hash table from 64-bit keys to numbers that are not 0. A zeroed one is empty. */
#pragma once

#include <sonde/base.h>

typedef struct SondeIndexSlot SondeIndexSlot;

typedef struct {
    SondeIndexSlot *slots;
    size_t n, capacity;
} SondeIndex;

/* Returns 0 if the key is absent. */
uint32_t sonde_index_get(const SondeIndex *index, uint64_t key);

/* Starts to fetch what a look-up of the key will need. */
void sonde_index_prefetch(const SondeIndex *index, uint64_t key);

/* Makes room for that many keys in all. Returns false if memory ran out. */
bool sonde_index_reserve(SondeIndex *index, size_t n);

/* Adds or replaces. Returns false if memory ran out. */
bool sonde_index_put(SondeIndex *index, uint64_t key, uint32_t value);

void sonde_index_remove(SondeIndex *index, uint64_t key);

/* Empties the index and frees its memory. */
void sonde_index_clear(SondeIndex *index);

uint64_t sonde_hash(const void *data, size_t size);
