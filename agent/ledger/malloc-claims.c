/* The kernel merges neighbouring mappings, so malloc's may start at any page.
 *
 * An arena's head is unmistakable. A block's head is two words, which metaspace or any other data
 * may hold by chance. So a block that is not known to meet a neighbour at both ends is believed
 * only while glibc's own count of blocks and bytes has room for it. */
#include "ledger/malloc-claims.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "vm/peek.h"

typedef struct {
    uintptr_t begin, end;
    int n_borders; /* how many of its ends meet the end of a mapping, claim, arena or block */
} Block;

typedef struct {
    int pages;
    const SondeMallocTotals *totals;
    SondeClaims found;
    SONDE_ARRAY(Block) blocks;
    int64_t n_bordered, bordered_bytes;
} Search;

static bool is_resident(const Search *search, uintptr_t page)
{
    uint8_t state;

    sonde_pages_read(search->pages, page, 1, &state);
    return state != SONDE_PAGE_ABSENT;
}

static SondePageHead head_of(uintptr_t page)
{
    SondePageHead head;

    return sonde_peek(&head, page, sizeof head) ? head : (SondePageHead){};
}

static bool is_border(const Search *search, uintptr_t page, uintptr_t end)
{
    if (page == end)
        return true;

    SondePageHead head = is_resident(search, page) ? head_of(page) : (SondePageHead){};
    size_t size = sonde_malloc_block_at(&head);
    return sonde_malloc_arena_at(page, &head) || (size && size <= end - page);
}

static bool has_all_blocks(const Search *search)
{
    return search->n_bordered == search->totals->n_blocks &&
           (uint32_t)search->bordered_bytes == (uint32_t)search->totals->block_bytes;
}

/* Returns the end of what starts at this resident page, if nothing else can lie inside it; or 0. */
static uintptr_t look_at(Search *search, uintptr_t page, bool is_at_border, uintptr_t end)
{
    if (has_all_blocks(search) && !sonde_malloc_may_start_arena(page))
        return 0;

    SondePageHead head = head_of(page);
    size_t size = MIN(sonde_malloc_arena_at(page, &head), end - page);
    if (size) {
        sonde_claims_add(&search->found, page, page + size, SONDE_PART_ARENAS);
        return page + size;
    }
    size = sonde_malloc_block_at(&head);
    if (!size || size > end - page)
        return 0;

    Block block = {page, page + size, is_at_border + is_border(search, page + size, end)};
    (void)SONDE_PUSH(search->blocks, block);
    if (!block.n_borders)
        return 0;
    search->n_bordered++;
    search->bordered_bytes += (int64_t)size;
    return block.end;
}

static void search_piece(SondeMappingKind kind, uintptr_t begin, uintptr_t end,
                         const SondeClaim *claim, void *data)
{
    Search *search = data;
    size_t page_bytes = getpagesize();
    uint8_t states[SONDE_PAGE_BATCH];
    uintptr_t border = begin;

    for (uintptr_t at = begin; at < end && !claim && kind == SONDE_MAPPING_ANONYMOUS;
         at = MAX(at, border)) {
        /* At a border, the next head probably says to skip the pages after it. */
        size_t n = at == border ? 1 : MIN((end - at) / page_bytes, (size_t)SONDE_PAGE_BATCH);
        sonde_pages_read(search->pages, at, n, states);
        for (size_t i = 0; i < n && at >= border; i++, at += page_bytes) {
            uintptr_t next =
                states[i] == SONDE_PAGE_ABSENT ? 0 : look_at(search, at, at == border, end);
            border = MAX(border, next);
        }
    }
}

/* Then the larger first, which leaves the least room for a false one. */
static int by_evidence(const void *a, const void *b)
{
    const Block *first = a, *second = b;
    size_t first_size = first->end - first->begin, second_size = second->end - second->begin;

    if (first->n_borders != second->n_borders)
        return second->n_borders - first->n_borders;
    return (second_size > first_size) - (second_size < first_size);
}

/* A sum that wraps is right if all that looks like a block is less than its range. */
static int64_t most_block_bytes(const Search *search)
{
    int64_t seen_bytes = 0;

    for (size_t i = 0; i < search->blocks.n; i++)
        seen_bytes += (int64_t)(search->blocks.items[i].end - search->blocks.items[i].begin);
    return search->totals->bytes_wrap && seen_bytes > UINT32_MAX ? seen_bytes
                                                                 : search->totals->block_bytes;
}

static void choose_blocks(Search *search)
{
    int64_t n_left = search->totals->n_blocks, bytes_left = most_block_bytes(search);

    if (search->blocks.n)
        qsort(search->blocks.items, search->blocks.n, sizeof(Block), by_evidence);
    for (size_t i = 0; i < search->blocks.n; i++) {
        const Block *block = &search->blocks.items[i];
        int64_t size = (int64_t)(block->end - block->begin);
        if (block->n_borders < 2 && (n_left <= 0 || size > bytes_left))
            continue;
        sonde_claims_add(&search->found, block->begin, block->end, SONDE_PART_MALLOC);
        n_left--;
        bytes_left -= size;
    }
}

void sonde_claims_add_malloc(SondeClaims *claims, const SondeMappings *mappings, int pages,
                             const SondeMallocTotals *totals)
{
    Search search = {pages, totals};

    sonde_claims_visit(claims, mappings, search_piece, &search);
    choose_blocks(&search);
    for (size_t i = 0; i < search.found.n; i++)
        (void)SONDE_PUSH(*claims, search.found.items[i]);
    sonde_claims_sort(claims);
    free(search.found.items);
    free(search.blocks.items);
}
