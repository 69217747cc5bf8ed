#include "alloc/pinning.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "telemetry/beans.h"
#include "telemetry/cycles.h"
#include "vm/vmstructs.h"

enum {
    /* Smaller objects are bounded well enough by their number. */
    LARGE_BYTES = 16 * 1024,
    /* This part of the heap is followed in full, and as much again each time that what has been
     * offered grows by a factor of e. */
    FREE_PART = 256,
};

static _Atomic int64_t least_pinned = INT64_MAX, free_bytes, offered_bytes;

void sonde_pinning_begin(JNIEnv *jni)
{
    const size_t *region_bytes = sonde_vm_static("G1HeapRegion::GrainBytes HeapRegion::GrainBytes");

    if (sonde_gc_kind() == SONDE_GC_Z && sonde_cycles_have_generations())
        least_pinned = 0;
    else if (sonde_gc_kind() == SONDE_GC_G1 && region_bytes)
        least_pinned = (int64_t)*region_bytes / 2 + 1;
    free_bytes = MAX(sonde_heap_usage(jni).limit_bytes / FREE_PART, LARGE_BYTES);
    sonde_pinning_forget();
}

void sonde_pinning_forget(void)
{
    offered_bytes = 0;
}

bool sonde_is_pinned(int64_t size)
{
    return size >= least_pinned;
}

double sonde_follow_share(int64_t size)
{
    if (size < LARGE_BYTES || !sonde_is_pinned(size))
        return 1;

    int64_t before = atomic_fetch_add(&offered_bytes, size);
    return before > free_bytes ? (double)free_bytes / before : 1;
}
