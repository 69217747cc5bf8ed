/* Every resident page outside the Java heap and the mapped buffers is counted. Those two may be
 * huge, and get what is left of the kernel's totals, so their size costs nothing. */
#include "ledger/reading.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "ledger/claims.h"
#include "ledger/glibc.h"
#include "ledger/views.h"
#include "telemetry/occupancy.h"
#include "vm/peek.h"

/* Pages of malloc's arenas are counted here at first. */
#define ARENAS SONDE_PART_KEPT

enum {
    MOST_TABLES_PART = 20,
    TABLES_BASE_BYTES = 4 << 20,
    Z_MARK_STACK_BYTES = 32 << 20, /* JDK 11 touches as much at once */
};

typedef struct {
    int pages;
    size_t page_bytes;
    int64_t *bytes;
    SondeResident counted;
    int64_t heap_room, buffer_room; /* the size of their mappings */
    int64_t unfound_block_bytes;
    const SondeClaims *tables;
    size_t next_table;
} Count;

static size_t batch_size(const Count *count, uintptr_t at, uintptr_t end)
{
    return MIN((end - at) / count->page_bytes, (size_t)SONDE_PAGE_BATCH);
}

static void count_page(Count *count, SondePageState state, SondePart part)
{
    if (state == SONDE_PAGE_ABSENT)
        return;
    count->bytes[part] += count->page_bytes;
    *(state == SONDE_PAGE_FILE ? &count->counted.file_bytes : &count->counted.anonymous_bytes) +=
        count->page_bytes;
}

static void count_range(Count *count, uintptr_t at, uintptr_t end, SondePart part)
{
    uint8_t states[SONDE_PAGE_BATCH];

    for (size_t n; at < end; at += n * count->page_bytes) {
        n = batch_size(count, at, end);
        sonde_pages_read(count->pages, at, n, states);
        for (size_t i = 0; i < n; i++)
            count_page(count, states[i], part);
    }
}

/* Addresses must come in their order. */
static bool is_in_table(Count *count, uintptr_t address)
{
    const SondeClaims *tables = count->tables;

    while (count->next_table < tables->n && tables->items[count->next_table].end <= address)
        count->next_table++;
    return count->next_table < tables->n && tables->items[count->next_table].begin <= address;
}

/* Returns the size of the arena or block that starts at this resident page, or 0. */
static size_t find_malloc(Count *count, uintptr_t page, uintptr_t end, SondePart *part)
{
    SondePageHead head;

    if ((count->unfound_block_bytes <= 0 && !sonde_malloc_may_start_arena(page)) ||
        !sonde_peek(&head, page, sizeof head))
        return 0;

    size_t size = sonde_malloc_arena_at(page, &head);
    *part = size ? ARENAS : SONDE_PART_MALLOC;
    if (size)
        return MIN(size, end - page);
    size = sonde_malloc_block_at(&head);
    if (size > end - page)
        return 0;
    count->unfound_block_bytes -= size;
    return size;
}

/* The kernel merges neighbouring mappings, so malloc's may start at any page. */
static void count_anonymous(Count *count, uintptr_t at, uintptr_t end)
{
    uint8_t states[SONDE_PAGE_BATCH];
    uintptr_t malloc_end = 0;
    SondePart malloc_part = SONDE_PART_MALLOC;

    while (at < end) {
        size_t n = batch_size(count, at, end);
        sonde_pages_read(count->pages, at, n, states);
        for (size_t i = 0; i < n; i++, at += count->page_bytes) {
            if (states[i] == SONDE_PAGE_ABSENT)
                continue;
            if (at >= malloc_end)
                malloc_end = at + find_malloc(count, at, end, &malloc_part);
            count_page(count, states[i],
                       at < malloc_end          ? malloc_part
                       : is_in_table(count, at) ? SONDE_PART_GC
                                                : SONDE_PART_UNEXPLAINED);
        }
    }
}

static void count_unclaimed(Count *count, SondeMappingKind kind, uintptr_t begin, uintptr_t end)
{
    static const SondePart parts[] = {
        [SONDE_MAPPING_BRK] = ARENAS,
        [SONDE_MAPPING_MAIN_STACK] = SONDE_PART_STACKS,
        [SONDE_MAPPING_ARCHIVE] = SONDE_PART_ARCHIVE,
        [SONDE_MAPPING_BUFFER] = SONDE_PART_MAPPED,
        [SONDE_MAPPING_FILE] = SONDE_PART_FILES,
    };

    if (kind == SONDE_MAPPING_ANONYMOUS)
        count_anonymous(count, begin, end);
    else if (kind == SONDE_MAPPING_Z_HEAP)
        count->heap_room += end - begin;
    else if (kind == SONDE_MAPPING_BUFFER && sonde_gc_kind() != SONDE_GC_Z)
        count->buffer_room += end - begin;
    else
        count_range(count, begin, end, parts[kind]);
}

static void count_claimed(Count *count, SondeMappingKind kind, uintptr_t begin, uintptr_t end,
                          SondePart part)
{
    if (part == SONDE_PART_HEAP && kind == SONDE_MAPPING_ANONYMOUS)
        count->heap_room += end - begin;
    else
        count_range(count, begin, end, part);
}

static void count_mappings(Count *count, const SondeMappings *mappings, const SondeClaims *claims)
{
    size_t next = 0;

    for (const SondeMapping *mapping = mappings->items; mapping < mappings->items + mappings->n;
         mapping++) {
        for (uintptr_t at = mapping->begin, end;
             at < mapping->end && mapping->kind != SONDE_MAPPING_RESERVED; at = end) {
            while (next < claims->n && claims->items[next].end <= at)
                next++;
            const SondeClaim *claim = next < claims->n ? &claims->items[next] : nullptr;
            if (claim && claim->begin <= at) {
                end = MIN(claim->end, mapping->end);
                count_claimed(count, mapping->kind, at, end, claim->part);
            } else {
                end = claim ? MIN(claim->begin, mapping->end) : mapping->end;
                count_unclaimed(count, mapping->kind, at, end);
            }
        }
    }
}

/* Gives a part as much of what was not counted as it has room for. */
static void give_rest(int64_t *bytes, SondePart part, int64_t rest, int64_t room)
{
    rest = MAX(rest, 0);
    bytes[part] += MIN(rest, room);
    bytes[SONDE_PART_UNEXPLAINED] += rest - MIN(rest, room);
}

static void give_rests(const Count *count, SondeResident totals)
{
    int64_t anonymous = totals.anonymous_bytes - count->counted.anonymous_bytes;
    int64_t file = totals.file_bytes - count->counted.file_bytes;
    bool heap_is_shared = sonde_gc_kind() == SONDE_GC_Z;

    give_rest(count->bytes, SONDE_PART_HEAP, anonymous, heap_is_shared ? 0 : count->heap_room);
    give_rest(count->bytes, heap_is_shared ? SONDE_PART_HEAP : SONDE_PART_MAPPED, file,
              heap_is_shared ? count->heap_room : count->buffer_room);
}

/* Moves up to that much, and returns what it could not move. */
static int64_t move(int64_t *bytes, SondePart from, SondePart to, int64_t amount)
{
    int64_t moved = MIN(bytes[from], MAX(amount, 0));

    bytes[from] -= moved;
    bytes[to] += moved;
    return MAX(amount, 0) - moved;
}

/* The tables' claims may reach into a neighbour, but no collector's tables exceed this. */
static void bound_tables(int64_t *bytes, int64_t committed_heap_bytes)
{
    int64_t most = committed_heap_bytes / MOST_TABLES_PART + TABLES_BASE_BYTES;

    if (sonde_heap_has_views())
        most += Z_MARK_STACK_BYTES;
    move(bytes, SONDE_PART_GC, SONDE_PART_UNEXPLAINED, bytes[SONDE_PART_GC] - most);
}

static void apply_accounts(int64_t *bytes, const SondeAccounts *accounts, int64_t arena_used_bytes)
{
    /* Another allocator's memory is unexplained, but for what the JVM knows to be in it. */
    SondePart heap = arena_used_bytes == SONDE_UNKNOWN ? SONDE_PART_UNEXPLAINED : SONDE_PART_MALLOC;
    int64_t beside_tables =
        move(bytes, SONDE_PART_UNEXPLAINED, SONDE_PART_METASPACE, accounts->metaspace_bytes);

    move(bytes, SONDE_PART_GC, SONDE_PART_METASPACE, beside_tables);
    move(bytes, ARENAS, heap, arena_used_bytes == SONDE_UNKNOWN ? INT64_MAX : arena_used_bytes);
    move(bytes, SONDE_PART_MALLOC, heap, heap == SONDE_PART_MALLOC ? 0 : INT64_MAX);
    move(bytes, heap, SONDE_PART_DIRECT, accounts->direct_bytes);
    move(bytes, heap, SONDE_PART_AGENT, accounts->history_bytes);
    move(bytes, heap, SONDE_PART_GC, accounts->gc_malloc_bytes);
    move(bytes, heap, SONDE_PART_JVM, accounts->jvm_malloc_bytes);

    if (arena_used_bytes == SONDE_UNKNOWN)
        bytes[SONDE_PART_MALLOC] = bytes[SONDE_PART_KEPT] = SONDE_UNKNOWN;
    if (accounts->metaspace_bytes == SONDE_UNKNOWN)
        bytes[SONDE_PART_METASPACE] = SONDE_UNKNOWN;
    if (accounts->direct_bytes == SONDE_UNKNOWN)
        bytes[SONDE_PART_DIRECT] = SONDE_UNKNOWN;
    if (accounts->jvm_malloc_bytes == SONDE_UNKNOWN)
        bytes[SONDE_PART_JVM] = SONDE_UNKNOWN;
}

static void set_repeats_apart(const Count *count, const SondeMappings *mappings)
{
    if (sonde_heap_has_views())
        move(count->bytes, SONDE_PART_HEAP, SONDE_PART_REPEATED,
             (int64_t)(count->bytes[SONDE_PART_HEAP] *
                       sonde_views_repeated_share(count->pages, mappings)));
    else
        count->bytes[SONDE_PART_REPEATED] = SONDE_UNKNOWN;
}

static int count_all(Count *count, const SondeMappings *mappings, const SondeAccounts *accounts,
                     SondeReading *reading)
{
    SondeMallocTotals malloc_totals =
        reading->has_foreign_malloc ? (SondeMallocTotals){SONDE_UNKNOWN} : sonde_malloc_totals();
    SondeClaims claims = {};
    SondeResident totals;

    count->unfound_block_bytes = malloc_totals.mapped_bytes;
    count->tables = sonde_claims_of_collector(mappings);
    sonde_claims_find(mappings, &claims);
    count_mappings(count, mappings, &claims);
    free(claims.items);
    if (!sonde_resident_totals(&totals) || !count->counted.anonymous_bytes)
        return -ENOTSUP;
    give_rests(count, totals);
    set_repeats_apart(count, mappings);
    bound_tables(reading->bytes, count->heap_room);
    apply_accounts(reading->bytes, accounts, malloc_totals.arena_used_bytes);
    return 0;
}

int sonde_reading_take(const SondeAccounts *accounts, SondeReading *reading)
{
    SondeMappings mappings = {};
    Count count = {sonde_pages_open(), getpagesize(), reading->bytes};

    *reading = (SondeReading){.has_foreign_malloc = !sonde_malloc_is_glibc()};
    if (count.pages < 0)
        return count.pages;

    int err = sonde_peek_init() ? sonde_mappings_read(&mappings) : -ENOTSUP;
    if (!err)
        err = count_all(&count, &mappings, accounts, reading);
    free(mappings.items);
    close(count.pages);
    return err;
}
