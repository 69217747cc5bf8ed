/* collector-tables.c: finds the collector's side tables, of which HotSpot exports few.
 *
 * Each is a mapping of its own, made when the heap is, and something near the heap's object or
 * among libjvm's variables points to its first page. Things there point into metaspace too, which
 * is told by the pointers to libjvm's virtual tables in it. */
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <sonde/index.h>

#include "agent.h"
#include "ledger/claims.h"
#include "telemetry/occupancy.h"
#include "vm/layout.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

enum {
    HEAP_OBJECT_WORDS = 2048,
    OBJECT_WORDS = 128,
    MAX_OBJECTS = 1500,
    LEVELS = 3,
    EXAMINED_PAGES = 4,
};

typedef struct {
    const SondeMappings *mappings;
    const SondeClaims *known;
    int pages;
    SondeClaims *claims;
    SondeClaims open_ended, metadata;
    SondeSpan libjvm;
    SONDE_ARRAY(uintptr_t) objects;
    SondeIndex seen;
} Search;

static bool is_anonymous(const SondeMapping *mapping)
{
    return mapping && mapping->kind <= SONDE_MAPPING_ANONYMOUS;
}

/* Whether the addresses between the two are all mapped, and to no file. */
static bool is_one_reservation(const SondeMappings *mappings, uintptr_t begin, uintptr_t end)
{
    const SondeMapping *mapping = sonde_mappings_find(mappings, begin);

    while (is_anonymous(mapping) && mapping->end < end)
        mapping = sonde_mappings_find(mappings, mapping->end);
    return is_anonymous(mapping);
}

static bool holds_metadata(const Search *search, uintptr_t begin, uintptr_t end)
{
    size_t page_bytes = getpagesize(), n = MIN((end - begin) / page_bytes, (size_t)EXAMINED_PAGES);
    uint8_t states[EXAMINED_PAGES];
    uintptr_t words[512];

    sonde_pages_read(search->pages, begin, n, states);
    for (size_t page = 0; page < n; page++) {
        if (!sonde_page_is_resident(states[page]) ||
            !sonde_peek(words, begin + page * page_bytes, sizeof words))
            continue;
        for (size_t i = 0; i < SONDE_COUNT(words); i++)
            if (sonde_span_has(search->libjvm, words[i]))
                return true;
    }
    return false;
}

/* HotSpot notes a reservation as its two bounds. Failing that, a table ends with its mapping. */
static void claim_table(Search *search, const SondeMapping *mapping, uintptr_t begin,
                        uintptr_t next_word)
{
    bool has_end = next_word > begin && next_word % getpagesize() == 0 &&
                   is_one_reservation(search->mappings, begin, next_word);

    uintptr_t end = has_end ? next_word : mapping->end;

    if (!has_end && mapping->kind == SONDE_MAPPING_RESERVED)
        return;
    SondeClaims *claims = holds_metadata(search, begin, end) ? &search->metadata
                          : has_end                          ? search->claims
                                                             : &search->open_ended;
    sonde_claims_add(claims, begin, end, SONDE_PART_GC);
}

/* A table of unknown size does not start in metadata, and ends before it. */
static void add_open_ended(Search *search)
{
    for (size_t i = 0; i < search->open_ended.n; i++) {
        SondeClaim table = search->open_ended.items[i];
        for (size_t j = 0; j < search->metadata.n; j++)
            if (search->metadata.items[j].end > table.begin)
                table.end = MIN(table.end, search->metadata.items[j].begin);
        sonde_claims_add(search->claims, table.begin, table.end, table.part);
    }
}

/* A stack, for one, holds pointers to whatever the application has mapped. */
static bool is_unclaimed(const Search *search, uintptr_t address)
{
    for (size_t i = 0; i < search->known->n; i++) {
        const SondeClaim *claim = &search->known->items[i];
        if (address >= claim->begin && address < claim->end)
            return false;
    }
    return true;
}

static void look_at(Search *search, const uintptr_t *words, size_t n, bool follows)
{
    uintptr_t page = getpagesize();

    for (size_t i = 0; i + 1 < n; i++) {
        if (words[i] < page || words[i] % (follows ? sizeof(void *) : page))
            continue;
        const SondeMapping *mapping = sonde_mappings_find(search->mappings, words[i]);
        if (words[i] % page == 0 && is_anonymous(mapping)) {
            /* A bound from above is no table's beginning. */
            if (i == 0 || words[i - 1] % page || words[i - 1] < page || words[i - 1] >= words[i])
                claim_table(search, mapping, words[i], words[i + 1]);
        } else if (follows && mapping && search->objects.n < MAX_OBJECTS &&
                   (mapping->kind == SONDE_MAPPING_ANONYMOUS ||
                    mapping->kind == SONDE_MAPPING_BRK) &&
                   !sonde_index_get(&search->seen, words[i])) {
            sonde_index_put(&search->seen, words[i], 1);
            if (is_unclaimed(search, words[i]))
                (void)SONDE_PUSH(search->objects, words[i]);
        }
    }
}

static void search_from_heap(Search *search)
{
    static uintptr_t words[HEAP_OBJECT_WORDS];
    int size = sonde_vm_type_size(sonde_gc_kind() == SONDE_GC_G1 ? "G1CollectedHeap" : "");
    size_t n = size > 0 ? MIN(size / sizeof *words, SONDE_COUNT(words)) : SONDE_COUNT(words);

    if (sonde_peek(words, sonde_collected_heap(), n * sizeof *words))
        look_at(search, words, n, true);
    for (size_t level = 1, i = 0; level <= LEVELS; level++)
        for (size_t end = search->objects.n; i < end; i++)
            if (sonde_peek(words, search->objects.items[i], OBJECT_WORDS * sizeof *words))
                look_at(search, words, OBJECT_WORDS, level < LEVELS);
}

static int search_libjvm(struct dl_phdr_info *info, size_t size, void *data)
{
    Search *search = data;
    const char *slash = strrchr(info->dlpi_name, '/');

    if (!slash || strcmp(slash, "/libjvm.so") != 0)
        return 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t zeroed = roundup(info->dlpi_addr + segment->p_vaddr + segment->p_filesz, 8);
        if (segment->p_type == PT_LOAD)
            search->libjvm =
                (SondeSpan){info->dlpi_addr, info->dlpi_addr + segment->p_vaddr + segment->p_memsz};
        if (segment->p_type == PT_LOAD && segment->p_memsz > segment->p_filesz + 8)
            look_at(search, (const uintptr_t *)zeroed,
                    (segment->p_memsz - segment->p_filesz) / sizeof(uintptr_t) - 1, false);
    }
    return 1;
}

/* JDK 11's ZGC has its mark stacks at a fixed place, a terabyte above the heap's last view. */
static void claim_mark_stacks(SondeClaims *claims)
{
    uintptr_t begin = 5 * sonde_vm_constant("ZAddressSpaceStart", 0) + (UINT64_C(1) << 40);

    if (sonde_gc_kind() == SONDE_GC_Z && sonde_agent_java_version() == 11)
        sonde_claims_add(claims, begin, begin + (UINT64_C(8) << 30), SONDE_PART_GC);
}

const SondeClaims *sonde_claims_of_collector(const SondeMappings *mappings,
                                             const SondeClaims *known, int pages)
{
    static SondeClaims claims;
    static bool has_searched;

    if (!has_searched && sonde_collected_heap()) {
        Search search = {mappings, known, pages, &claims};
        claim_mark_stacks(&claims);
        dl_iterate_phdr(search_libjvm, &search);
        search_from_heap(&search);
        add_open_ended(&search);
        free(search.open_ended.items);
        free(search.metadata.items);
        free(search.objects.items);
        sonde_index_clear(&search.seen);
        sonde_claims_sort(&claims);
    }
    has_searched = true;
    return &claims;
}
