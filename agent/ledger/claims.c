#include "ledger/claims.h"

#include <link.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "telemetry/occupancy.h"
#include "vm/peek.h"
#include "vm/tasks.h"
#include "vm/vmstructs.h"

void sonde_claims_add(SondeClaims *claims, uintptr_t begin, uintptr_t end, SondePart part)
{
    uintptr_t mask = getpagesize() - 1;

    if (begin < end)
        (void)SONDE_PUSH(*claims, (SondeClaim){begin & ~mask, (end + mask) & ~mask, part});
}

static int by_address(const void *a, const void *b)
{
    const SondeClaim *first = a, *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

void sonde_claims_sort(SondeClaims *claims)
{
    if (claims->n)
        qsort(claims->items, claims->n, sizeof(SondeClaim), by_address);
}

void sonde_claims_visit(const SondeClaims *claims, const SondeMappings *mappings,
                        SondePieceVisitor *visit, void *data)
{
    size_t next = 0;

    for (const SondeMapping *mapping = mappings->items; mapping < mappings->items + mappings->n;
         mapping++) {
        for (uintptr_t at = mapping->begin, end;
             at < mapping->end && mapping->kind != SONDE_MAPPING_RESERVED; at = end) {
            while (next < claims->n && claims->items[next].end <= at)
                next++;
            const SondeClaim *claim = next < claims->n ? &claims->items[next] : nullptr;
            bool is_claimed = claim && claim->begin <= at;
            end = claim ? MIN(is_claimed ? claim->end : claim->begin, mapping->end) : mapping->end;
            visit(mapping->kind, at, end, is_claimed ? claim : nullptr, data);
        }
    }
}

/* The Java heap's reservation; empty if it is not known. */
static SondeClaim heap_claim(void)
{
    int reserved = sonde_vm_offset("CollectedHeap::_reserved");
    uintptr_t region = reserved < 0 || !sonde_collected_heap() || sonde_gc_kind() == SONDE_GC_Z
                           ? 0
                           : sonde_collected_heap() + reserved;
    uintptr_t begin = sonde_peek_word(region, 0), words = sonde_peek_word(region, sizeof begin);

    return (SondeClaim){begin, begin + words * sizeof(void *), SONDE_PART_HEAP};
}

static void claim_code_cache(SondeClaims *claims)
{
    uintptr_t low = (uintptr_t)sonde_vm_static("CodeCache::_low_bound");
    uintptr_t high = (uintptr_t)sonde_vm_static("CodeCache::_high_bound");

    if (!low) { /* JDK 8 has one heap */
        uintptr_t space = sonde_peek_word((uintptr_t)sonde_vm_static("CodeCache::_heap"), 0) +
                          sonde_vm_offset("CodeHeap::_memory");
        low = space + sonde_vm_offset("VirtualSpace::_low_boundary");
        high = space + sonde_vm_offset("VirtualSpace::_high_boundary");
    }
    sonde_claims_add(claims, sonde_peek_word(low, 0), sonde_peek_word(high, 0), SONDE_PART_CODE);
}

/* Through its segments, since a library's zeroed variables are an anonymous mapping. */
static int claim_library(struct dl_phdr_info *info, size_t size, void *claims)
{
    uintptr_t begin = UINTPTR_MAX, end = 0, here = (uintptr_t)claim_library;

    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        begin = begin == UINTPTR_MAX ? info->dlpi_addr + segment->p_vaddr : begin;
        end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    sonde_claims_add(claims, begin, end,
                     here >= begin && here < end ? SONDE_PART_AGENT : SONDE_PART_FILES);
    return 0;
}

typedef struct {
    const SondeMappings *mappings;
    SondeClaims *claims;
} Search;

/* glibc keeps a thread's list of robust mutexes in its descriptor, at the top of its stack, and
 * tells the kernel where that is. Below the stack lies a guard, so its mapping starts with it. */
static void claim_stack(pid_t tid, void *data)
{
    const Search *search = data;
    uintptr_t top = 0;
    size_t size;

    if (tid == getpid() || syscall(SYS_get_robust_list, tid, &top, &size) != 0)
        return;
    const SondeMapping *mapping = sonde_mappings_find(search->mappings, top);
    if (mapping && mapping->kind == SONDE_MAPPING_ANONYMOUS)
        sonde_claims_add(search->claims, mapping->begin, top + 1, SONDE_PART_STACKS);
}

void sonde_claims_find(const SondeMappings *mappings, SondeClaims *claims)
{
    SondeClaim heap = heap_claim();

    sonde_claims_add(claims, heap.begin, heap.end, heap.part);
    claim_code_cache(claims);
    dl_iterate_phdr(claim_library, claims);
    sonde_tasks_visit(claim_stack, &(Search){mappings, claims});
    sonde_claims_sort(claims);
}
