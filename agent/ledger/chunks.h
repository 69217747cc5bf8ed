/* chunks.h: how much of a heap of glibc's malloc is free, read without its lock. */
#pragma once

#include <sonde/base.h>

/* Resident bytes. */
typedef struct {
    int64_t free_bytes;
    int64_t unread_bytes; /* behind a header that is swapped out, or that kept changing */
} SondeChunkSums;

/* Adds the heap that starts at `begin` and is accessible up to `end`. Takes about as long as
 * copying what it holds in small chunks. `pages` is from sonde_pages_open(). One thread at a time.
 */
void sonde_chunks_add(int pages, uintptr_t begin, uintptr_t end, SondeChunkSums *sums);
