#include "alloc/zgc-pages.h"

#include <sys/param.h>

#include "agent.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

#define WORD ((int)sizeof(uintptr_t))

enum {
    GRANULE_SHIFT = 21,
    PAGE_LARGE = 2,
    GENERATION_OFFSET = 1, /* in a page, after its type */
    N_SEGMENTS = 64,
    /* A forwarding entry is a set bit, the new offset, and the object's old number in its page. */
    ENTRY_OFFSET_BITS = 45,
};

static struct {
    uintptr_t pages, offset_mask;
    int page_cycle, page_start, page_extent;
    bool extent_is_size;
    int marked_cycle, live_segments, bits; /* the live map's, from the page's start */
    int forwarding_start, forwarding_shift, forwarding_length, forwarding_entries;
} layout;

/* The live map is not exported. It follows the page's top, and has two more fields from JDK 25 on.
 */
static void place_live_map(int top)
{
    layout.marked_cycle = top + (sonde_agent_java_version() >= 25 ? 2 : 1) * WORD;
    layout.live_segments = layout.marked_cycle + 2 * WORD;
    layout.bits = layout.live_segments + 2 * WORD;
}

bool sonde_zgc_pages_init(uintptr_t heap)
{
    const uintptr_t *globals = sonde_vm_static("ZGlobalsForVMStructs::_instance_p");
    int mask = sonde_vm_offset("ZGlobalsForVMStructs::_ZAddressOffsetMask");
    int table = sonde_vm_offset("ZHeap::_page_table");
    int map = sonde_vm_offset("ZGranuleMapForPageTable::_map");
    int top = sonde_vm_offset("ZPage::_top");

    layout.page_cycle = sonde_vm_offset("ZPage::_seqnum");
    layout.page_start = sonde_vm_offset("ZPage::_virtual");
    layout.page_extent = layout.page_start + WORD;
    layout.extent_is_size = sonde_vm_offset("ZVirtualMemory::_size") >= 0;
    layout.forwarding_start = sonde_vm_offset("ZForwarding::_virtual");
    layout.forwarding_shift = sonde_vm_offset("ZForwarding::_object_alignment_shift");
    layout.forwarding_length = sonde_vm_offset("ZForwarding::_entries");
    layout.forwarding_entries = sonde_vm_type_size("ZForwarding");
    place_live_map(top);
    if (sonde_agent_java_version() > SONDE_NEWEST_JAVA || !globals ||
        (mask | table | map | top | layout.page_cycle | layout.page_start |
         layout.forwarding_start | layout.forwarding_shift | layout.forwarding_length |
         layout.forwarding_entries) < 0 ||
        layout.bits + 2 * WORD > sonde_vm_type_size("ZPage") ||
        sonde_vm_constant("ZGranuleSizeShift", 0) != GRANULE_SHIFT)
        return false;

    layout.pages = sonde_peek_word(heap, table + map);
    layout.offset_mask = sonde_peek_word(sonde_peek_word(*globals, mask), 0);
    return layout.pages && layout.offset_mask;
}

static intptr_t granule_offset(uintptr_t address)
{
    return (intptr_t)((address & layout.offset_mask) >> GRANULE_SHIFT) * WORD;
}

/* The map has two bits for each address that an object can have. It is cleared lazily, a segment at
 * a time. */
static SondeZgcFate look_up_mark(uintptr_t page, uintptr_t address)
{
    uintptr_t start = sonde_word_at(page, layout.page_start);
    uintptr_t size = sonde_word_at(page, layout.page_extent) - (layout.extent_is_size ? 0 : start);
    uintptr_t within = (address & layout.offset_mask) - start;
    uintptr_t bits = sonde_word_at(page, layout.bits);
    uintptr_t n_bits = sonde_word_at(page, layout.bits + WORD);

    if (within >= size || !bits || n_bits < N_SEGMENTS || !powerof2(n_bits) || n_bits > size / 4)
        return SONDE_ZGC_UNREADABLE;

    uintptr_t bit = within * n_bits / size;
    return sonde_word_at(page, layout.live_segments) >> (within * N_SEGMENTS / size) & 1 &&
                   sonde_word_at(bits, (intptr_t)(bit / 64) * WORD) >> bit % 64 & 1
               ? SONDE_ZGC_ALIVE
               : SONDE_ZGC_DEAD;
}

SondeZgcFate sonde_zgc_fate(uintptr_t address, uintptr_t generation, uint32_t cycle)
{
    uintptr_t page = sonde_word_at(layout.pages, granule_offset(address));

    if (!page)
        return SONDE_ZGC_UNREADABLE;
    if (SONDE_AT(uint8_t, page, GENERATION_OFFSET) != generation)
        return SONDE_ZGC_OTHER_GENERATION;
    if (SONDE_AT(uint32_t, page, layout.page_cycle) == cycle)
        return SONDE_ZGC_ALIVE; /* the page is newer than the cycle, which leaves it alone */
    if (SONDE_AT(uint32_t, page, layout.marked_cycle) != cycle)
        return SONDE_ZGC_DEAD;
    return SONDE_AT(uint8_t, page, 0) == PAGE_LARGE ? SONDE_ZGC_ALIVE : look_up_mark(page, address);
}

bool sonde_zgc_will_move(uintptr_t forwardings, uintptr_t address)
{
    return sonde_word_at(forwardings, granule_offset(address));
}

/* Thomas Wang's 32-bit mix, by which the collector places its entries. */
static uint32_t mix(uint32_t key)
{
    key = (key << 15) - key - 1;
    key = (key ^ key >> 12) * 5;
    key = (key ^ key >> 4) * 2057;
    return key ^ key >> 16;
}

static uintptr_t forward(uintptr_t (*read)(uintptr_t, intptr_t), uintptr_t forwardings,
                         uintptr_t address)
{
    uintptr_t forwarding = read(forwardings, granule_offset(address));
    if (!forwarding)
        return 0;

    uintptr_t within = (address & layout.offset_mask) - read(forwarding, layout.forwarding_start);
    uintptr_t number = within >> (read(forwarding, layout.forwarding_shift) & 63);
    uintptr_t length = read(forwarding, layout.forwarding_length);
    for (uintptr_t i = 0, first = mix((uint32_t)number); i < length; i++) {
        uintptr_t entry = read(forwarding + layout.forwarding_entries,
                               (intptr_t)((first + i) & (length - 1)) * WORD);
        if (!(entry & 1))
            break;
        if (entry >> (1 + ENTRY_OFFSET_BITS) == number)
            return (address & ~layout.offset_mask) | (entry >> 1 & layout.offset_mask);
    }
    return 0;
}

uintptr_t sonde_zgc_forward(uintptr_t forwardings, uintptr_t address)
{
    return forward(sonde_word_at, forwardings, address);
}

uintptr_t sonde_zgc_peek_forward(uintptr_t forwardings, uintptr_t address)
{
    return forward(sonde_peek_word, forwardings, address);
}
