#include "telemetry/occupancy.h"

#include <sys/param.h>

#include "vm/counters.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

enum {
    Z_NUMA_STRIDE = 4096, /* between the nodes' copies of a ZPerNUMA value */
    REGIONS_AHEAD = 8,
};

static const struct {
    const char *flag, *name;
} collectors[] = {
    [SONDE_GC_SERIAL] = {"UseSerialGC", "Serial"},
    [SONDE_GC_PARALLEL] = {"UseParallelGC", "Parallel"},
    [SONDE_GC_CMS] = {"UseConcMarkSweepGC", "CMS"},
    [SONDE_GC_G1] = {"UseG1GC", "G1"},
    [SONDE_GC_Z] = {"UseZGC", "ZGC"},
    [SONDE_GC_SHENANDOAH] = {"UseShenandoahGC", "Shenandoah"},
};

static SondeGcKind kind;
static uintptr_t heap, collections;
static void (*read_sizes)(SondeOccupancy *occupancy);

/* Serial, Parallel and CMS. */
static struct {
    uintptr_t young[3], old;
    SondeCounter old_counter; /* CMS's old generation is no single span */
    int bottom, top;
} spaces;

/* G1. */
static struct {
    uintptr_t table, length, bytes, first_address;
    int bottom, top, tag;
    uint32_t old_mask, young_mask, humongous_tag;
    uintptr_t old_total; /* JDK 8 does not export the tags */
} regions;

/* ZGC and Shenandoah keep count themselves. */
static struct {
    uintptr_t first;
    uint32_t n;
} totals;

/* The address of a field, or 0. */
static uintptr_t member(uintptr_t base, const char *field)
{
    int offset = sonde_vm_offset(field);
    return base && offset >= 0 ? base + offset : 0;
}

/* What a field points to, or 0. */
static uintptr_t follow(uintptr_t base, const char *field)
{
    return sonde_peek_word(member(base, field), 0);
}

static uintptr_t static_word(const char *field)
{
    return sonde_peek_word((uintptr_t)sonde_vm_static(field), 0);
}

static int64_t space_bytes(uintptr_t space)
{
    return sonde_word_at(space, spaces.top) - sonde_word_at(space, spaces.bottom);
}

static void read_spaces(SondeOccupancy *occupancy)
{
    occupancy->old_bytes = spaces.old ? space_bytes(spaces.old) : *spaces.old_counter;
    occupancy->used_bytes = occupancy->old_bytes;
    for (size_t i = 0; i < SONDE_COUNT(spaces.young); i++)
        occupancy->used_bytes += space_bytes(spaces.young[i]);
}

static bool found_spaces(void)
{
    return spaces.young[0] && spaces.young[1] && spaces.young[2] &&
           (spaces.old || spaces.old_counter) && spaces.bottom >= 0 && spaces.top >= 0;
}

static bool find_serial_spaces(void)
{
    uintptr_t generations = member(heap, "GenCollectedHeap::_gens"); /* JDK 8 */
    uintptr_t young = generations
                          ? sonde_peek_word(generations, 0)
                          : follow(heap, "SerialHeap::_young_gen GenCollectedHeap::_young_gen");
    uintptr_t old = generations ? sonde_peek_word(generations, sizeof(void *))
                                : follow(heap, "SerialHeap::_old_gen GenCollectedHeap::_old_gen");

    spaces.young[0] = follow(young, "DefNewGeneration::_eden_space");
    spaces.young[1] = follow(young, "DefNewGeneration::_from_space");
    spaces.young[2] = follow(young, "DefNewGeneration::_to_space");
    if (kind == SONDE_GC_CMS)
        spaces.old_counter = sonde_vm_counter("sun.gc.generation.1.space.0.used");
    else
        spaces.old =
            follow(old, "TenuredGeneration::_the_space OneContigSpaceCardGeneration::_the_space");
    spaces.bottom = sonde_vm_offset("ContiguousSpace::_bottom Space::_bottom");
    spaces.top = sonde_vm_offset("ContiguousSpace::_top");
    return found_spaces();
}

static bool find_parallel_spaces(void)
{
    uintptr_t young = static_word("ParallelScavengeHeap::_young_gen");

    spaces.young[0] = follow(young, "PSYoungGen::_eden_space");
    spaces.young[1] = follow(young, "PSYoungGen::_from_space");
    spaces.young[2] = follow(young, "PSYoungGen::_to_space");
    spaces.old = follow(static_word("ParallelScavengeHeap::_old_gen"), "PSOldGen::_object_space");
    spaces.bottom = sonde_vm_offset("MutableSpace::_bottom ImmutableSpace::_bottom");
    spaces.top = sonde_vm_offset("MutableSpace::_top");
    return found_spaces();
}

/* G1's own total leaves out the regions that threads are still filling. */
static void read_regions(SondeOccupancy *occupancy)
{
    const uintptr_t *table = (const uintptr_t *)regions.table;
    int64_t used = 0, old = 0;

    for (size_t i = 0; i < regions.length; i++) {
        if (i + REGIONS_AHEAD < regions.length)
            __builtin_prefetch((const char *)table[i + REGIONS_AHEAD] + regions.top);
        if (!table[i])
            continue;
        /* On JDK 8 the first region of a humongous object reaches over the others. */
        uintptr_t bytes =
            sonde_word_at(table[i], regions.top) - sonde_word_at(table[i], regions.bottom);
        used += MIN(bytes, regions.bytes);
        uint32_t tag = regions.tag >= 0 ? SONDE_AT(uint32_t, table[i], regions.tag) : 0;
        if (tag & regions.old_mask)
            old += bytes;
        if (tag & regions.young_mask)
            occupancy->young_print += table[i] + bytes;
    }
    occupancy->used_bytes = used;
    occupancy->old_bytes = regions.tag >= 0    ? old
                           : regions.old_total ? (int64_t)sonde_word_at(regions.old_total, 0)
                                               : SONDE_UNKNOWN;
}

static bool find_regions(uintptr_t manager)
{
    uintptr_t table = member(manager, "G1HeapRegionManager::_regions HeapRegionManager::_regions");
    uintptr_t reserved = member(heap, "CollectedHeap::_reserved");

    regions.table = follow(table, "G1HeapRegionTable::_base");
    regions.length = follow(table, "G1HeapRegionTable::_length");
    regions.bytes = static_word("G1HeapRegion::GrainBytes HeapRegion::GrainBytes");
    regions.bottom = sonde_vm_offset("G1HeapRegion::_bottom HeapRegion::_bottom Space::_bottom");
    regions.top = sonde_vm_offset("G1HeapRegion::_top HeapRegion::_top G1ContiguousSpace::_top "
                                  "G1OffsetTableContigSpace::_top");
    regions.old_mask = sonde_vm_constant("G1HeapRegionType::OldMask HeapRegionType::OldMask", 0);
    regions.young_mask =
        sonde_vm_constant("G1HeapRegionType::YoungMask HeapRegionType::YoungMask", 0);
    regions.humongous_tag = sonde_vm_constant(
        "G1HeapRegionType::StartsHumongousTag HeapRegionType::StartsHumongousTag", 0);
    regions.first_address = follow(reserved, "MemRegion::_start");
    regions.tag = regions.old_mask ? sonde_vm_offset("G1HeapRegion::_type HeapRegion::_type") : -1;
    regions.old_total =
        member(follow(heap, "G1CollectedHeap::_g1mm"), "G1MonitoringSupport::_old_used");

    return regions.table && regions.bottom >= 0 && regions.top >= 0 &&
           regions.length * regions.bytes ==
               follow(reserved, "MemRegion::_word_size") * sizeof(void *);
}

/* JDK 12 to 15 hold the manager by a pointer. */
static bool find_g1_regions(void)
{
    return find_regions(member(heap, "G1CollectedHeap::_hrm")) ||
           find_regions(follow(heap, "G1CollectedHeap::_hrm"));
}

int64_t sonde_g1_least_humongous_bytes(void)
{
    return read_sizes == read_regions && regions.tag >= 0 && regions.humongous_tag
               ? (int64_t)regions.bytes / 2 + 1
               : SONDE_UNKNOWN;
}

bool sonde_g1_has_humongous_at(uintptr_t address)
{
    size_t i = (address - regions.first_address) / regions.bytes;
    uintptr_t region = i < regions.length ? ((const uintptr_t *)regions.table)[i] : 0;

    return region && SONDE_AT(uint32_t, region, regions.tag) == regions.humongous_tag;
}

static void read_totals(SondeOccupancy *occupancy)
{
    occupancy->used_bytes = 0;
    for (uint32_t i = 0; i < totals.n; i++)
        occupancy->used_bytes += sonde_word_at(totals.first, (intptr_t)i * Z_NUMA_STRIDE);
}

static bool find_z_totals(void)
{
    uintptr_t allocator = member(member(heap, "ZCollectedHeap::_heap"), "ZHeap::_page_allocator");
    const uint32_t *n_nodes = sonde_vm_static("ZNUMA::_count");
    uintptr_t partition =
        follow(member(allocator, "ZPageAllocator::_partitions"), "ZPerNUMAZPartition::_addr");

    totals.n = partition && n_nodes ? *n_nodes : 1;
    if (partition) /* JDK 25 */
        totals.first = member(partition, "ZPartition::_used");
    else if (sonde_vm_flag_bool("ZGenerational", true))
        totals.first = member(allocator, "ZPageAllocator::_used");
    else /* JDK 21 to 23 call the older design X */
        totals.first =
            member(member(member(heap, "XCollectedHeap::_heap"), "XHeap::_page_allocator"),
                   "XPageAllocator::_used");
    return totals.first;
}

static bool find_shenandoah_total(void)
{
    uintptr_t generation = follow(heap, "ShenandoahHeap::_global_generation");

    totals.n = 1;
    totals.first = generation ? member(generation, "ShenandoahGeneration::_used")
                              : member(heap, "ShenandoahHeap::_used");
    return totals.first;
}

void sonde_occupancy_init(void)
{
    for (size_t i = 1; i < SONDE_COUNT(collectors); i++)
        if (sonde_vm_flag_bool(collectors[i].flag, false))
            kind = i;
    heap = sonde_peek_init() ? static_word("Universe::_collectedHeap") : 0;
    collections = member(heap, "CollectedHeap::_total_collections");

    if (kind == SONDE_GC_SERIAL || kind == SONDE_GC_CMS)
        read_sizes = find_serial_spaces() ? read_spaces : nullptr;
    else if (kind == SONDE_GC_PARALLEL)
        read_sizes = find_parallel_spaces() ? read_spaces : nullptr;
    else if (kind == SONDE_GC_G1)
        read_sizes = find_g1_regions() ? read_regions : nullptr;
    else if (kind == SONDE_GC_Z)
        read_sizes = find_z_totals() ? read_totals : nullptr;
    else if (kind == SONDE_GC_SHENANDOAH)
        read_sizes = find_shenandoah_total() ? read_totals : nullptr;
}

SondeGcKind sonde_gc_kind(void)
{
    return kind;
}

const char *sonde_gc_name(void)
{
    return collectors[kind].name;
}

uintptr_t sonde_collected_heap(void)
{
    return heap;
}

SondeOccupancy sonde_occupancy_read(void)
{
    SondeOccupancy occupancy = {SONDE_UNKNOWN, SONDE_UNKNOWN, SONDE_UNKNOWN, SONDE_UNKNOWN};

    if (read_sizes)
        read_sizes(&occupancy);
    if (collections) {
        /* The count of full collections is not exported. It has been the next field since JDK 5. */
        occupancy.collections = SONDE_AT(uint32_t, collections, 0);
        uint32_t full = SONDE_AT(uint32_t, collections, sizeof(uint32_t));
        occupancy.full_collections = full <= occupancy.collections ? full : SONDE_UNKNOWN;
    }
    return occupancy;
}
