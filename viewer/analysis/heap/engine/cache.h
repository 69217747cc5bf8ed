/* cache.h: the private folder where analysed dumps are kept, so that they open again at once.
 *
 * An entry is a file of arrays. It has no name until it is whole, so a crash leaves nothing behind.
 * The cache is a convenience: where it cannot be written, the arrays just stay in memory. */
#pragma once

#include "store.h"

/* Changes whenever the file does. To be freed. */
char *sonde_cache_key(int fd);

/* A nameless file on the cache's disk. Returns -1 on failure. */
int sonde_cache_scratch_file(GError **error);
void sonde_cache_set_write_error(GError **error, int errno_value);

/* Opens a file of the cache, or returns -1. */
int sonde_cache_open(const char *name);
/* Gives a scratch file a name, if it fits, and removes what was used least recently. */
void sonde_cache_publish(int fd, const char *name);

#define SONDE_CACHE_SLOTS 24

typedef struct SondeCacheWriter SondeCacheWriter;

/* It writes on a thread of its own. */
SondeCacheWriter *sonde_cache_writer_new(SondeStore *store);
/* The array must stay as it is until the writer ends. */
void sonde_cache_writer_add(SondeCacheWriter *writer, unsigned slot, const void *array,
                            uint64_t bytes);
/* Once the slot is written, frees the memory of its array, which is the store's, and maps the file
 * in its place. */
void sonde_cache_writer_evict(SondeCacheWriter *writer, unsigned slot);
/* Waits until the slot is written. Any thread may. */
void sonde_cache_writer_await(SondeCacheWriter *writer, unsigned slot);
/* Publishes the entry, unless `name` is nullptr, and frees the writer. */
void sonde_cache_writer_end(SondeCacheWriter *writer, const char *name);

typedef struct {
    void *array;
    uint64_t bytes;
} SondeCacheSlot;

/* Maps the entry's arrays into the store. Returns false if there is no whole entry. */
bool sonde_cache_read(const char *name, SondeStore *store, SondeCacheSlot slots[SONDE_CACHE_SLOTS]);
