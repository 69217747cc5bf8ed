/* Every resident page outside the Java heap and the mapped buffers is counted. Those two may be
 * huge, and get what is left of the kernel's totals, so their size costs nothing. */
#include "ledger/reading.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "ledger/freed.h"
#include "ledger/malloc-claims.h"
#include "ledger/views.h"
#include "telemetry/occupancy.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

enum {
    MOST_TABLES_PART = 20,
    TABLES_BASE_BYTES = 4 << 20,
    HUGE_PAGES_SLACK_BYTES = 24 << 20, /* each table is rounded up */
    Z_MARK_STACK_BYTES = 32 << 20,     /* JDK 11 touches as much at once */
};

typedef struct {
    int pages;
    size_t page_bytes;
    int64_t *bytes;
    SondeResident counted;
    int64_t heap_room, buffer_room; /* the size of their mappings */
    int64_t committed_heap_bytes;
    const SondeClaims *tables;
    size_t next_table;
} Count;

static void count_page(Count *count, SondePageState state, SondePart part)
{
    if (!sonde_page_is_resident(state))
        return;
    count->bytes[part] += count->page_bytes;
    *(state == SONDE_PAGE_FILE ? &count->counted.file_bytes : &count->counted.anonymous_bytes) +=
        count->page_bytes;
}

/* Addresses must come in their order. */
static bool is_in_table(Count *count, uintptr_t address)
{
    const SondeClaims *tables = count->tables;

    while (count->next_table < tables->n && tables->items[count->next_table].end <= address)
        count->next_table++;
    return count->next_table < tables->n && tables->items[count->next_table].begin <= address;
}

/* What has no other owner may be the collector's. */
static void count_range(Count *count, uintptr_t at, uintptr_t end, SondePart part)
{
    uint8_t states[SONDE_PAGE_BATCH];

    while (at < end) {
        size_t n = MIN((end - at) / count->page_bytes, (size_t)SONDE_PAGE_BATCH);
        sonde_pages_read(count->pages, at, n, states);
        for (size_t i = 0; i < n; i++, at += count->page_bytes)
            count_page(count, states[i],
                       part == SONDE_PART_UNEXPLAINED && is_in_table(count, at) ? SONDE_PART_GC
                                                                                : part);
    }
}

static void count_unclaimed(Count *count, SondeMappingKind kind, uintptr_t begin, uintptr_t end)
{
    static const SondePart parts[] = {
        [SONDE_MAPPING_ANONYMOUS] = SONDE_PART_UNEXPLAINED,
        [SONDE_MAPPING_BRK] = SONDE_PART_UNEXPLAINED,
        [SONDE_MAPPING_MAIN_STACK] = SONDE_PART_STACKS,
        [SONDE_MAPPING_ARCHIVE] = SONDE_PART_ARCHIVE,
        [SONDE_MAPPING_BUFFER] = SONDE_PART_MAPPED,
        [SONDE_MAPPING_PRIVATE_BUFFER] = SONDE_PART_MAPPED,
        [SONDE_MAPPING_FILE] = SONDE_PART_FILES,
    };

    if (kind == SONDE_MAPPING_Z_HEAP)
        count->heap_room += end - begin;
    else if (kind == SONDE_MAPPING_BUFFER && sonde_gc_kind() != SONDE_GC_Z)
        count->buffer_room += end - begin;
    else
        count_range(count, begin, end, parts[kind]);
}

static void count_piece(SondeMappingKind kind, uintptr_t begin, uintptr_t end,
                        const SondeClaim *claim, void *data)
{
    Count *count = data;

    if (claim ? claim->part == SONDE_PART_HEAP : kind == SONDE_MAPPING_Z_HEAP)
        count->committed_heap_bytes += end - begin;
    if (!claim)
        count_unclaimed(count, kind, begin, end);
    else if (claim->part == SONDE_PART_HEAP && kind == SONDE_MAPPING_ANONYMOUS)
        count->heap_room += end - begin;
    else
        count_range(count, begin, end, claim->part);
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

    *(heap_is_shared ? &file : &anonymous) += totals.huge_bytes;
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

    if (sonde_vm_flag_bool("UseTransparentHugePages", false) ||
        sonde_vm_flag_bool("UseLargePages", false))
        most += HUGE_PAGES_SLACK_BYTES;
    if (sonde_heap_has_views())
        most += Z_MARK_STACK_BYTES;
    move(bytes, SONDE_PART_GC, SONDE_PART_UNEXPLAINED, bytes[SONDE_PART_GC] - most);
}

/* Native Memory Tracking counts pages that were never touched too, so there may not be enough. */
static void move_tracked(int64_t *bytes, SondePart from, const SondeAccounts *accounts)
{
    double tracked_bytes = (double)MAX(accounts->gc_malloc_bytes + accounts->jvm_malloc_bytes, 1);
    double share = MIN((double)bytes[from] / tracked_bytes, 1);

    move(bytes, from, SONDE_PART_GC, (int64_t)(share * (double)accounts->gc_malloc_bytes));
    move(bytes, from, SONDE_PART_JVM, (int64_t)(share * (double)accounts->jvm_malloc_bytes));
}

static void apply_accounts(SondeReading *reading, const SondeAccounts *accounts,
                           int64_t freed_bytes)
{
    int64_t *bytes = reading->bytes;
    /* Another allocator's memory is unexplained, but for what the JVM knows to be in it. */
    SondePart heap = reading->has_foreign_malloc ? SONDE_PART_UNEXPLAINED : SONDE_PART_MALLOC;
    int64_t beside_tables =
        move(bytes, SONDE_PART_UNEXPLAINED, SONDE_PART_METASPACE, accounts->metaspace_bytes);

    move(bytes, SONDE_PART_GC, SONDE_PART_METASPACE, beside_tables);
    move(bytes, SONDE_PART_ARENAS, heap, bytes[SONDE_PART_ARENAS] - MAX(freed_bytes, 0));
    /* Buffers may have filled what was free at the last walk. */
    move(bytes, SONDE_PART_KEPT, SONDE_PART_DIRECT,
         move(bytes, heap, SONDE_PART_DIRECT, accounts->direct_bytes));
    move(bytes, heap, SONDE_PART_AGENT, accounts->history_bytes);
    if (accounts->jvm_malloc_bytes != SONDE_UNKNOWN)
        move_tracked(bytes, heap, accounts);

    if (reading->has_foreign_malloc)
        bytes[SONDE_PART_MALLOC] = SONDE_UNKNOWN;
    if (freed_bytes == SONDE_UNKNOWN)
        bytes[SONDE_PART_KEPT] = SONDE_UNKNOWN;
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
                     SondeEffort effort, SondeReading *reading)
{
    SondeClaims claims = {};
    SondeResident totals;
    int64_t freed_bytes = SONDE_UNKNOWN;

    sonde_claims_find(mappings, &claims);
    count->tables = sonde_claims_of_collector(mappings, &claims, count->pages);
    if (!reading->has_foreign_malloc) {
        SondeMallocTotals malloc_totals = sonde_malloc_totals(mappings);
        sonde_claims_add_malloc(&claims, mappings, count->pages, &malloc_totals);
    }
    sonde_claims_visit(&claims, mappings, count_piece, count);

    bool is_counted = sonde_resident_totals(&totals) && count->counted.anonymous_bytes;
    if (is_counted && !reading->has_foreign_malloc)
        freed_bytes = sonde_freed_bytes(count->pages, &claims, reading->bytes[SONDE_PART_ARENAS],
                                        effort, &reading->walk_ns);
    free(claims.items);
    if (!is_counted)
        return -ENOTSUP;
    give_rests(count, totals);
    set_repeats_apart(count, mappings);
    bound_tables(reading->bytes, count->committed_heap_bytes);
    apply_accounts(reading, accounts, freed_bytes);
    return 0;
}

int sonde_reading_take(const SondeAccounts *accounts, SondeEffort effort, SondeReading *reading)
{
    SondeMappings mappings = {};
    Count count = {sonde_pages_open(), getpagesize(), reading->bytes};

    *reading = (SondeReading){.has_foreign_malloc = !sonde_malloc_is_glibc()};
    if (count.pages < 0)
        return count.pages;

    int err = sonde_peek_init() ? sonde_mappings_read(&mappings) : -ENOTSUP;
    if (!err)
        err = count_all(&count, &mappings, accounts, effort, reading);
    free(mappings.items);
    close(count.pages);
    return err;
}
