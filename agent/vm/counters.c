#include "vm/counters.h"

#include <stdarg.h>
#include <stdio.h>

#include <sonde/counters.h>

#include "vm/vmstructs.h"

static const char *find(const char *name, SondeCounterType type)
{
    const char *const *start = sonde_vm_static("PerfMemory::_start");
    const char *const *top = sonde_vm_static("PerfMemory::_top");
    size_t size;

    if (!start || !top || !*start)
        return nullptr;
    return sonde_counters_find(*start, *top - *start, name, type, &size);
}

SondeCounter sonde_vm_counter(const char *format, ...)
{
    char name[128];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return (SondeCounter)find(name, SONDE_COUNTER_NUMBER);
}

const char *sonde_vm_counter_text(const char *name)
{
    return find(name, SONDE_COUNTER_TEXT);
}

/* HotSpot does not export this field, which follows the number of all collections. */
const volatile uint32_t *sonde_vm_full_collections(void)
{
    const uintptr_t *heap = sonde_vm_static("Universe::_collectedHeap");
    int collections = sonde_vm_offset("CollectedHeap::_total_collections");

    return heap && collections >= 0 ? (const uint32_t *)(*heap + collections) + 1 : nullptr;
}
