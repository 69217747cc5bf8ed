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

/* Nothing is written to the two distances until the JVM has been seen to copy the one to the other,
 * which it does after a sample. */
static bool are_distances_proved(uintptr_t java_thread)
{
    static atomic_bool are_proved;
    static thread_local uintptr_t last_drawn;

    if (!are_proved && last_drawn &&
        last_drawn == sonde_word_at(java_thread, layout.distance_armed))
        are_proved = true;
    last_drawn = sonde_word_at(java_thread, layout.distance_drawn);
    return are_proved;
}

/* The end stays between the top and the true end, where the JVM's own sampler puts it. Only this
 * thread moves the top or gets a new buffer. A collection may retire the buffer meanwhile: it fills
 * it up to the true end, and then clears this end, so the exchange fails or is overwritten. */
static bool move_end(uintptr_t java_thread, uintptr_t *distance)
{
    uintptr_t end = sonde_word_at(java_thread, layout.end);
    uintptr_t true_end = sonde_word_at(java_thread, layout.true_end);
    uintptr_t top = sonde_word_at(java_thread, layout.top);

    if (!top || top > end || end > true_end)
        return false;
    *distance = MIN(*distance, true_end - top);
    return atomic_compare_exchange_strong((_Atomic uintptr_t *)(java_thread + layout.end), &end,
                                          top + *distance);
}

void sonde_rearm(uintptr_t java_thread, int32_t interval)
{
    if (!layout.is_needed || !java_thread)
        return;

    uintptr_t distance = (uintptr_t)(-log1p(-sonde_chance()) * interval / WORD) * WORD;
    if (!interval) {
        move_end(java_thread, &distance);
    } else if (are_distances_proved(java_thread)) {
        *(uintptr_t *)(java_thread + layout.distance_drawn) = distance;
        if (move_end(java_thread, &distance))
            *(uintptr_t *)(java_thread + layout.distance_armed) = distance;
    }
}
