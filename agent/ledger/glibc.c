#include "ledger/glibc.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vm/peek.h"

#define ARENA_BYTES ((uintptr_t)64 << 20)
#define BLOCK_IS_MAPPED 2

/* The middle of glibc's private `struct malloc_par`. Since 2.35, padding lies between the two. */
typedef struct {
    int32_t n, most_allowed, peak, has_fixed_threshold;
} BlockCounts;

typedef struct {
    uint64_t now, peak;
    uintptr_t first_break;
} BlockBytes;

typedef struct {
    const SondeMappings *mappings;
    uintptr_t counts, bytes; /* their addresses */
} Search;

bool sonde_malloc_is_glibc(void)
{
    const char *tunables = getenv("GLIBC_TUNABLES");
    const char *huge = tunables ? strstr(tunables, "malloc.hugetlb=") : nullptr;
    Dl_info library;

    if (huge && strtoul(strchr(huge, '=') + 1, nullptr, 0) > 1)
        return false;
    return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &library) && library.dli_fname &&
           strstr(library.dli_fname, "libc.so.6");
}

static bool are_counters(const BlockCounts *counts, const BlockBytes *bytes)
{
    uint64_t page_bytes = getpagesize();

    return counts->n >= 0 && counts->n <= counts->peak && counts->peak > 0 &&
           counts->peak <= counts->most_allowed && (uint32_t)counts->has_fixed_threshold <= 1 &&
           bytes->now % page_bytes == 0 && bytes->peak % page_bytes == 0 &&
           bytes->now <= bytes->peak && bytes->peak >= counts->peak * page_bytes;
}

static void look_at(Search *search, uintptr_t at)
{
    const BlockBytes *bytes = (const BlockBytes *)at;
    const SondeMapping *mapping = sonde_mappings_find(search->mappings, bytes->first_break);

    if (!mapping || mapping->kind != SONDE_MAPPING_BRK)
        return;
    for (size_t padding = 0; padding <= sizeof(int32_t); padding += sizeof(int32_t)) {
        uintptr_t counts = at - padding - sizeof(BlockCounts);
        if (are_counters((const BlockCounts *)counts, bytes))
            *search = (Search){search->mappings, counts, at};
    }
}

static int search_variables(struct dl_phdr_info *info, size_t size, void *data)
{
    Search *search = data;

    if (!strstr(info->dlpi_name, "libc.so.6"))
        return 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t begin = info->dlpi_addr + segment->p_vaddr, end = begin + segment->p_filesz;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        for (uintptr_t at = roundup(begin + 2 * sizeof(BlockCounts), alignof(BlockBytes));
             at + sizeof(BlockBytes) <= end; at += alignof(BlockBytes))
            look_at(search, at);
    }
    return 1;
}

SondeMallocTotals sonde_malloc_totals(const SondeMappings *mappings)
{
    static Search search;
    int32_t n;
    int64_t bytes;

    search.mappings = mappings;
    if (!search.counts)
        dl_iterate_phdr(search_variables, &search);
    if (!sonde_peek(&n, search.counts, sizeof n) || !sonde_peek(&bytes, search.bytes, sizeof bytes))
        return (SondeMallocTotals){SONDE_UNKNOWN, SONDE_UNKNOWN};
    return (SondeMallocTotals){n, bytes};
}

SondePageHead sonde_page_head(uintptr_t page)
{
    SondePageHead head;

    return sonde_peek(&head, page, sizeof head) ? head : (SondePageHead){};
}

bool sonde_malloc_may_start_arena(uintptr_t page)
{
    return page % ARENA_BYTES == 0;
}

/* Its head holds the arena, the heap before it, its size, and the size that is accessible. */
size_t sonde_malloc_arena_at(uintptr_t page, const SondePageHead *head)
{
    uintptr_t arena = head->words[0], size = head->words[2], accessible = head->words[3];
    bool is_arena = sonde_malloc_may_start_arena(page) && arena && arena % ARENA_BYTES < 256 &&
                    head->words[1] % ARENA_BYTES == 0 && size && size <= accessible &&
                    accessible <= ARENA_BYTES && accessible % getpagesize() == 0;

    return is_arena ? ARENA_BYTES : 0;
}

/* Its head holds 0, and its size with a flag. */
size_t sonde_malloc_block_at(const SondePageHead *head)
{
    uintptr_t size = head->words[1] - BLOCK_IS_MAPPED;

    return head->words[0] == 0 && size % getpagesize() == 0 ? size : 0;
}

uintptr_t sonde_malloc_chunks_end(uintptr_t begin)
{
    SondePageHead head = sonde_page_head(begin);

    return sonde_malloc_arena_at(begin, &head) ? begin + head.words[2]
                                               : (uintptr_t)syscall(SYS_brk, 0L);
}
