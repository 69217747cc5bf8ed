/* glibc.h: what glibc's malloc holds, and how its mappings are told from others. */
#pragma once

#include <sonde/base.h>

typedef struct {
    int64_t arena_used_bytes;      /* SONDE_UNKNOWN if it cannot be told */
    int64_t n_blocks, block_bytes; /* large blocks, each a mapping */
    bool bytes_wrap;               /* at 4 GB, before glibc 2.33 */
} SondeMallocTotals;

/* False if the process has another allocator. */
bool sonde_malloc_is_glibc(void);

/* It locks each arena in turn, while it walks the free blocks there. */
SondeMallocTotals sonde_malloc_totals(void);

/* The first words of a page. */
typedef struct {
    uintptr_t words[4];
} SondePageHead;

bool sonde_malloc_may_start_arena(uintptr_t page);

/* Both return the size of what starts at this page, or 0 if it is something else. */
size_t sonde_malloc_arena_at(uintptr_t page, const SondePageHead *head);
size_t sonde_malloc_block_at(const SondePageHead *head);
