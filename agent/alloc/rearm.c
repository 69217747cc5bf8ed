#include "alloc/rearm.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "agent.h"
#include "alloc/chance.h"
#include "telemetry/occupancy.h"
#include "vm/vmstructs.h"

#define WORD ((int)sizeof(uintptr_t))

/* Offsets in a JavaThread. */
static struct {
    bool is_needed;
    int top, end, true_end, distance_armed, distance_drawn;
} layout;

void sonde_rearm_init(void)
{
    int buffer = sonde_vm_offset("Thread::_tlab");
    int end = sonde_vm_offset("ThreadLocalAllocBuffer::_end");
    int waste_limit = sonde_vm_offset("ThreadLocalAllocBuffer::_refill_waste_limit");
    int allocated = sonde_vm_offset("Thread::_allocated_bytes");

    /* Three of the fields are not exported. Those around them show that they are in their places.
     */
    layout.top = buffer + sonde_vm_offset("ThreadLocalAllocBuffer::_top");
    layout.end = buffer + end;
    layout.true_end = layout.end + WORD;
    layout.distance_armed = buffer + waste_limit + 2 * WORD;
    layout.distance_drawn = allocated + WORD;
    layout.is_needed =
        sonde_agent_java_version() == 11 && sonde_gc_kind() != SONDE_GC_Z && buffer > 0 &&
        allocated > 0 && waste_limit == end + 3 * WORD &&
        sonde_vm_offset("ThreadLocalAllocBuffer::_number_of_refills") == waste_limit + 3 * WORD;
}

void sonde_rearm(uintptr_t java_thread, int32_t interval)
{
    if (!layout.is_needed || !java_thread || !interval)
        return;

    uintptr_t distance = (uintptr_t)(-log1p(-sonde_chance()) * interval / WORD) * WORD;
    uintptr_t end = sonde_word_at(java_thread, layout.end);
    uintptr_t true_end = sonde_word_at(java_thread, layout.true_end);
    uintptr_t top = sonde_word_at(java_thread, layout.top);

    *(uintptr_t *)(java_thread + layout.distance_drawn) = distance;
    if (!top || top > end || end > true_end)
        return;
    /* A collection may take the buffer away meanwhile. It clears the end, so then this fails, and
     * only this thread can get another buffer. */
    distance = MIN(distance, true_end - top);
    if (atomic_compare_exchange_strong((_Atomic uintptr_t *)(java_thread + layout.end), &end,
                                       top + distance))
        *(uintptr_t *)(java_thread + layout.distance_armed) = distance;
}
