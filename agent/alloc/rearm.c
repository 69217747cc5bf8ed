#include "alloc/rearm.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "agent.h"
#include "alloc/chance.h"
#include "telemetry/occupancy.h"
#include "vm/vmstructs.h"

#define WORD ((int)sizeof(uintptr_t))

enum {
    PROOFS_NEEDED = 3
};

/* Offsets in a JavaThread. */
static struct {
    bool has_distance, moves_end;
    int top, end, true_end, distance_armed, distance_drawn;
} layout;

/* How many new threads had the distance at its supposed place that the JVM would have drawn. */
static atomic_int n_proofs;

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
    layout.has_distance = allocated > 0 && layout.top > buffer && buffer > 0;
    layout.moves_end =
        sonde_agent_java_version() == 11 && sonde_gc_kind() != SONDE_GC_Z && layout.has_distance &&
        waste_limit == end + 3 * WORD &&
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

static uintptr_t draw(int32_t interval)
{
    return (uintptr_t)(-log1p(-sonde_chance()) * interval / WORD) * WORD;
}

/* The JVM's generator is that of drand48(), and its logarithm is good to three places. */
static bool is_first_distance(uintptr_t address, int32_t interval)
{
    uint64_t state = (UINT64_C(0x5DEECE66D) * (uint32_t)address + 11) << 16;
    double means = -log((double)((state >> 38) + 1) * 0x1p-26);

    return means > 0.1 && fabs((double)sonde_word_at(address, 0) / interval - means) < 0.002;
}

void sonde_rearm_new_thread(uintptr_t java_thread, int32_t interval)
{
    if (!layout.has_distance || !java_thread || !interval || sonde_word_at(java_thread, layout.top))
        return;
    if (n_proofs >= PROOFS_NEEDED)
        *(uintptr_t *)(java_thread + layout.distance_drawn) = draw(interval);
    else
        n_proofs += is_first_distance(java_thread + layout.distance_drawn, interval);
}

void sonde_rearm(uintptr_t java_thread, int32_t interval)
{
    if (!java_thread || (!layout.moves_end && n_proofs < PROOFS_NEEDED))
        return;

    uintptr_t distance = draw(interval);
    if (!layout.moves_end) {
        *(uintptr_t *)(java_thread + layout.distance_drawn) = distance;
    } else if (!interval) {
        move_end(java_thread, &distance);
    } else if (are_distances_proved(java_thread)) {
        *(uintptr_t *)(java_thread + layout.distance_drawn) = distance;
        if (move_end(java_thread, &distance))
            *(uintptr_t *)(java_thread + layout.distance_armed) = distance;
    }
}
