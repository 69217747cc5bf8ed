#include "alloc/zgc.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/places.h"
#include "alloc/zgc-pages.h"
#include "telemetry/occupancy.h"
#include "vm/vmstructs.h"

/* The flags of a place. One that is moving has the address that it had before. */
enum {
    IS_OLD = 1,
    IS_MOVING = 2,
};

enum {
    MAX_GENERATION_BYTES = 16384
};

typedef enum {
    PHASE_MARK,
    PHASE_MARK_COMPLETE,
    PHASE_RELOCATE
} Phase;

/* Two adjacent fields of a ZGeneration. */
typedef struct {
    uint32_t phase, cycle;
} Progress;

/* A ZGeneration's first fields. */
typedef struct {
    uintptr_t methods;
    uint8_t id;
    uintptr_t page_allocator, page_table;
    uintptr_t n_granules, forwardings;
} Head;

typedef struct {
    uintptr_t address, forwardings;
    uintptr_t flag; /* 0 or IS_OLD, which is also its id */
    uint32_t cycle;
    int64_t marking_ns;
    /* A copy from the pause's beginning: whole while its progress is sought, then only of that. */
    uint32_t before[MAX_GENERATION_BYTES / sizeof(uint32_t)];
} Generation;

static Generation generations[2];
static size_t generation_bytes;
static int progress_offset; /* 0 until a pause has shown it */
static atomic_bool is_strange;
static _Atomic int64_t checked_ns;
static int64_t collections_before;

/* The generations are not exported. They lie within the heap and point to two of its parts. */
static bool find_generations(uintptr_t heap)
{
    uintptr_t allocator = heap + sonde_vm_offset("ZHeap::_page_allocator");
    uintptr_t table = heap + sonde_vm_offset("ZHeap::_page_table");
    uintptr_t end = heap + sonde_vm_type_size("ZHeap");

    for (uintptr_t at = heap; at + sizeof(Head) <= end; at += sizeof(uintptr_t)) {
        const Head *head = (const Head *)at;
        if (head->page_allocator == allocator && head->page_table == table && head->id <= IS_OLD &&
            head->n_granules && head->n_granules <= sonde_word_at(table, 0))
            generations[head->id] = (Generation){at, head->forwardings, head->id};
    }

    uintptr_t first = MIN(generations[0].address, generations[1].address);
    uintptr_t second = MAX(generations[0].address, generations[1].address);
    generation_bytes = MIN(MIN(second - first, end - second), MAX_GENERATION_BYTES);
    return first;
}

bool sonde_zgc_init(void)
{
    int offset = sonde_vm_offset("ZCollectedHeap::_heap");
    uintptr_t heap = sonde_collected_heap() + offset;

    return sonde_collected_heap() && offset >= 0 && sonde_zgc_pages_init(heap) &&
           find_generations(heap);
}

static Progress progress_of(const Generation *generation)
{
    return SONDE_AT(Progress, generation->address, progress_offset);
}

/* The one pair of fields that a Mark Start takes from (Relocate, n) to (Mark, n + 1), where n is
 * the number of collections that have begun. */
static void find_progress(void)
{
    const uint32_t *now = (const uint32_t *)generations[0].address;
    const uint32_t *before = generations[0].before;
    int64_t n = sonde_occupancy_read().collections;
    int n_found = 0, offset = 0;

    if (n == collections_before)
        return;
    for (size_t i = 0; i + 1 < generation_bytes / sizeof *now; i++) {
        if (before[i] == PHASE_RELOCATE && before[i + 1] == n && now[i] == PHASE_MARK &&
            now[i + 1] == n + 1) {
            offset = (int)(i * sizeof *now);
            n_found++;
        }
    }
    is_strange = n_found != 1;
    progress_offset = is_strange ? 0 : offset;
}

static uintptr_t address_in(uintptr_t place)
{
    return place & ~(uintptr_t)SONDE_PLACE_FLAGS;
}

static uintptr_t at_mark_end(uintptr_t place, const void *data)
{
    const Generation *generation = data;
    uintptr_t address = address_in(place);

    if ((place & IS_OLD) != generation->flag)
        return place;
    if (place & IS_MOVING && !(address = sonde_zgc_forward(generation->forwardings, address)))
        return SONDE_PLACE_LOST;

    switch (sonde_zgc_fate(address, generation->flag, generation->cycle)) {
    case SONDE_ZGC_ALIVE:
        return address | generation->flag;
    case SONDE_ZGC_DEAD:
        return SONDE_PLACE_DEAD;
    case SONDE_ZGC_OTHER_GENERATION:
        /* The old generation's cycle begins with a young one, so this is seen in time. */
        return generation->flag == IS_OLD ? SONDE_PLACE_LOST : address | IS_OLD;
    default:
        return SONDE_PLACE_LOST;
    }
}

static uintptr_t at_relocate_start(uintptr_t place, const void *data)
{
    const Generation *generation = data;
    uintptr_t address = address_in(place);

    return !(place & IS_MOVING) && sonde_zgc_will_move(generation->forwardings, address)
               ? address | generation->flag | IS_MOVING
               : place;
}

void sonde_zgc_pause_begins(void)
{
    for (size_t i = 0; i < SONDE_COUNT(generations); i++) {
        size_t bytes = progress_offset ? sizeof(Progress) : generation_bytes;
        memcpy(generations[i].before + progress_offset / sizeof(uint32_t),
               (const char *)generations[i].address + progress_offset, bytes);
    }
    collections_before = sonde_occupancy_read().collections;
}

static void step(Generation *generation)
{
    uint32_t phase = progress_of(generation).phase;

    generation->cycle = progress_of(generation).cycle;
    if (phase == generation->before[progress_offset / sizeof(uint32_t)])
        return;

    if (phase == PHASE_MARK) {
        generation->marking_ns = sonde_now_ns();
    } else if (phase == PHASE_RELOCATE) {
        sonde_places_update(at_relocate_start, generation);
    } else {
        sonde_places_update(at_mark_end, generation);
        if (generation->flag == IS_OLD && generation->marking_ns)
            checked_ns = generation->marking_ns;
    }
}

void sonde_zgc_pause_ends(void)
{
    if (!progress_offset && !is_strange)
        find_progress();
    for (size_t i = 0; progress_offset && i < SONDE_COUNT(generations); i++)
        step(&generations[i]);
}

bool sonde_zgc_is_strange(void)
{
    return is_strange;
}

int64_t sonde_zgc_checked_ns(void)
{
    return checked_ns;
}

uintptr_t sonde_zgc_address(uintptr_t place)
{
    return place & IS_MOVING
               ? sonde_zgc_peek_forward(generations[place & IS_OLD].forwardings, address_in(place))
               : address_in(place);
}
