/* glibc.h: how glibc's malloc lays out its memory.
 *
 * mallinfo() would give some of this, but it locks each arena while it walks the free chunks there.
 * With millions of them, that stalls the application's threads for a second. */
#pragma once

#include "ledger/mappings.h"

/* Large blocks, each a mapping of its own. */
typedef struct {
    int64_t n_blocks, block_bytes;
} SondeMallocTotals;

/* False if the process has another allocator, or has this one lay itself out in explicit huge
 * pages. */
bool sonde_malloc_is_glibc(void);

/* Both are SONDE_UNKNOWN if glibc's counters cannot be found. */
SondeMallocTotals sonde_malloc_totals(const SondeMappings *mappings);

/* The first words of a page. */
typedef struct {
    uintptr_t words[4];
} SondePageHead;

/* Zeros, if it cannot be read. */
SondePageHead sonde_page_head(uintptr_t page);

bool sonde_malloc_may_start_arena(uintptr_t page);

/* Both return the size of what starts at this page, or 0 if it is something else. */
size_t sonde_malloc_arena_at(uintptr_t page, const SondePageHead *head);
size_t sonde_malloc_block_at(const SondePageHead *head);

/* Where the chunks end for now, in an arena's heap or in the program break's. */
uintptr_t sonde_malloc_chunks_end(uintptr_t begin);
