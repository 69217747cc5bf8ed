/* collector-tables.c: finds the collector's side tables, of which HotSpot exports few.
 *
 * Each is a mapping of its own, made when the heap is, and something near the heap's object or
 * among libjvm's variables points to its first page. */
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <sonde/index.h>

#include "agent.h"
#include "ledger/claims.h"
#include "telemetry/occupancy.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

enum {
    HEAP_OBJECT_WORDS = 2048,
    OBJECT_WORDS = 128,
    MAX_OBJECTS = 1500,
    LEVELS = 3,
};

typedef struct {
    const SondeMappings *mappings;
    SondeClaims *claims;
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

/* HotSpot notes a reservation as its two bounds. Failing that, a table ends with its mapping. */
static void claim_table(Search *search, const SondeMapping *mapping, uintptr_t begin,
                        uintptr_t next_word)
{
    bool has_end = next_word > begin && next_word % getpagesize() == 0 &&
                   is_one_reservation(search->mappings, begin, next_word);

    if (has_end || mapping->kind != SONDE_MAPPING_RESERVED)
        sonde_claims_add(search->claims, begin, has_end ? next_word : mapping->end, SONDE_PART_GC);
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

static int search_variables(struct dl_phdr_info *info, size_t size, void *search)
{
    const char *slash = strrchr(info->dlpi_name, '/');

    if (!slash || strcmp(slash, "/libjvm.so") != 0)
        return 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t zeroed = roundup(info->dlpi_addr + segment->p_vaddr + segment->p_filesz, 8);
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

const SondeClaims *sonde_claims_of_collector(const SondeMappings *mappings)
{
    static SondeClaims claims;
    static bool has_searched;

    if (!has_searched && sonde_collected_heap()) {
        Search search = {mappings, &claims};
        claim_mark_stacks(&claims);
        search_from_heap(&search);
        dl_iterate_phdr(search_variables, &search);
        free(search.objects.items);
        sonde_index_clear(&search.seen);
        sonde_claims_sort(&claims);
    }
    has_searched = true;
    return &claims;
}
