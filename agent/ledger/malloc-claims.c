/* The kernel merges neighbouring mappings, so malloc's may start at any page.
 *
 * An arena's head is unmistakable. A block's head is two words, which metaspace or any other data
 * may hold by chance. So a block that is not known to meet a neighbour at both ends is believed
 * only while glibc's own count of blocks and bytes has room for it. */
#include "ledger/malloc-claims.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

typedef struct {
    uintptr_t begin, end;
    int n_borders; /* how many of its ends meet the end of a mapping, claim, arena or block */
} Block;

typedef struct {
    int pages;
    const SondeMappings *mappings;
    const SondeMallocTotals *totals;
    uintptr_t run_begin, run_end; /* anonymous and unclaimed */
    SondeClaims found;
    SONDE_ARRAY(Block) blocks;
    int64_t n_bordered, bordered_bytes;
} Search;

static bool starts_mapping(const Search *search, uintptr_t page)
{
    return sonde_mappings_find(search->mappings, page)->begin == page;
}

static bool is_border(const Search *search, uintptr_t page, uintptr_t end)
{
    uint8_t state;

    if (page == end || starts_mapping(search, page))
        return true;
    sonde_pages_read(search->pages, page, 1, &state);

    SondePageHead head = state == SONDE_PAGE_ABSENT ? (SondePageHead){} : sonde_page_head(page);
    size_t size = sonde_malloc_block_at(&head);
    return sonde_malloc_arena_at(page, &head) || (size && size <= end - page);
}

static bool has_all_blocks(const Search *search)
{
    return search->n_bordered == search->totals->n_blocks &&
           search->bordered_bytes == search->totals->block_bytes;
}

/* Returns the end of what starts at this page, if nothing else can lie inside it; or 0. */
static uintptr_t look_at(Search *search, uintptr_t page, bool is_at_border, uintptr_t end)
{
    if (has_all_blocks(search) && !sonde_malloc_may_start_arena(page))
        return 0;

    SondePageHead head = sonde_page_head(page);
    size_t size = MIN(sonde_malloc_arena_at(page, &head), end - page);
    if (size) {
        sonde_claims_add(&search->found, page, page + size, SONDE_PART_ARENAS);
        return page + size;
    }
    size = sonde_malloc_block_at(&head);
    if (!size || size > end - page)
        return 0;

    is_at_border |= starts_mapping(search, page);
    Block block = {page, page + size, is_at_border + is_border(search, page + size, end)};
    (void)SONDE_PUSH(search->blocks, block);
    if (!block.n_borders)
        return 0;
    search->n_bordered++;
    search->bordered_bytes += (int64_t)size;
    return block.end;
}

/* Reading a page that is swapped out brings it in, so that is for the likely ones. */
static bool is_worth_reading(SondePageState state, uintptr_t page, bool is_at_border)
{
    return sonde_page_is_resident(state) ||
           (state == SONDE_PAGE_SWAPPED && (is_at_border || sonde_malloc_may_start_arena(page)));
}

static void search_run(Search *search)
{
    size_t page_bytes = getpagesize();
    uint8_t states[SONDE_PAGE_BATCH];
    uintptr_t border = search->run_begin, end = search->run_end;

    for (uintptr_t at = border; at < end; at = MAX(at, border)) {
        /* At a border, the next head probably says to skip the pages after it. */
        size_t n = at == border ? 1 : MIN((end - at) / page_bytes, (size_t)SONDE_PAGE_BATCH);
        sonde_pages_read(search->pages, at, n, states);
        for (size_t i = 0; i < n && at >= border; i++, at += page_bytes) {
            uintptr_t next = is_worth_reading(states[i], at, at == border)
                                 ? look_at(search, at, at == border, end)
                                 : 0;
            border = MAX(border, next);
        }
    }
}

/* madvise() or mlock() on a part of a block splits its mapping, so neighbours are joined. */
static void add_to_run(SondeMappingKind kind, uintptr_t begin, uintptr_t end,
                       const SondeClaim *claim, void *data)
{
    Search *search = data;

    if (claim || kind != SONDE_MAPPING_ANONYMOUS)
        return;
    if (begin != search->run_end) {
        search_run(search);
        search->run_begin = begin;
    }
    search->run_end = end;
}

/* The main arena, whose mapping may be split likewise. */
static void claim_break(Search *search)
{
    uintptr_t begin = 0, end = 0;

    for (size_t i = 0; i < search->mappings->n; i++) {
        const SondeMapping *mapping = &search->mappings->items[i];
        if (mapping->kind == SONDE_MAPPING_BRK) {
            begin = begin ? begin : mapping->begin;
            end = mapping->end;
        }
    }
    sonde_claims_add(&search->found, begin, end, SONDE_PART_ARENAS);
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

static void choose_blocks(Search *search)
{
    int64_t n_left = MAX(search->totals->n_blocks, 0),
            bytes_left = MAX(search->totals->block_bytes, 0);
    int sure_borders = search->totals->n_blocks == SONDE_UNKNOWN ? 1 : 2;

    if (search->blocks.n)
        qsort(search->blocks.items, search->blocks.n, sizeof(Block), by_evidence);
    for (size_t i = 0; i < search->blocks.n; i++) {
        const Block *block = &search->blocks.items[i];
        int64_t size = (int64_t)(block->end - block->begin);
        if (block->n_borders < sure_borders && (n_left <= 0 || size > bytes_left))
            continue;
        sonde_claims_add(&search->found, block->begin, block->end, SONDE_PART_MALLOC);
        n_left--;
        bytes_left -= size;
    }
}

void sonde_claims_add_malloc(SondeClaims *claims, const SondeMappings *mappings, int pages,
                             const SondeMallocTotals *totals)
{
    Search search = {pages, mappings, totals};

    claim_break(&search);
    sonde_claims_visit(claims, mappings, add_to_run, &search);
    search_run(&search);
    choose_blocks(&search);
    for (size_t i = 0; i < search.found.n; i++)
        (void)SONDE_PUSH(*claims, search.found.items[i]);
    sonde_claims_sort(claims);
    free(search.found.items);
    free(search.blocks.items);
}
