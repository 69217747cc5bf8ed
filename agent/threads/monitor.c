#include "threads/monitor.h"

#include <pthread.h>

#include "agent.h"
#include "vm/objects.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

enum {
    ANONYMOUS_OWNER = 1,
    DEFLATING = 2
};

static struct {
    int entering, awaiting, stack_base, stack_size, id;
    int lock_stack_top, lock_stack_slots;
    int owner, object, record;
    bool has_ids, has_handles;
} layout;

static void read_layout(void)
{
    layout.entering =
        sonde_vm_offset("JavaThread::_current_pending_monitor Thread::_current_pending_monitor");
    layout.awaiting =
        sonde_vm_offset("JavaThread::_current_waiting_monitor Thread::_current_waiting_monitor");
    layout.stack_base = sonde_vm_offset("JavaThread::_stack_base Thread::_stack_base");
    layout.stack_size = sonde_vm_offset("JavaThread::_stack_size Thread::_stack_size");
    layout.id = sonde_vm_offset("JavaThread::_monitor_owner_id");
    layout.owner = sonde_vm_offset("ObjectMonitor::_owner");
    layout.object = sonde_vm_offset("ObjectMonitor::_object");
    layout.record = sonde_vm_offset("ObjectMonitor::_stack_locker");
    layout.has_ids = sonde_agent_java_version() >= 24;
    layout.has_handles = sonde_agent_java_version() >= 16;

    int lock_stack = sonde_vm_offset("JavaThread::_lock_stack");
    if (lock_stack >= 0) {
        layout.lock_stack_top = lock_stack + sonde_vm_offset("LockStack::_top");
        layout.lock_stack_slots = lock_stack + sonde_vm_offset("LockStack::_base[0]");
    }
}

bool sonde_monitors_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_layout);
    return sonde_peek_init() && (layout.entering | layout.awaiting | layout.stack_base |
                                 layout.stack_size | layout.owner | layout.object) >= 0;
}

static uintptr_t word(uintptr_t base, int offset, bool is_mapped)
{
    if (!base || offset < 0)
        return 0;
    return is_mapped ? sonde_word_at(base, offset) : sonde_peek_word(base, offset);
}

uintptr_t sonde_monitor_entered_by(uintptr_t java_thread, bool is_mapped)
{
    return word(java_thread, layout.entering, is_mapped);
}

uintptr_t sonde_monitor_awaited_by(uintptr_t java_thread, bool is_mapped)
{
    return word(java_thread, layout.awaiting, is_mapped);
}

bool sonde_monitor_read(uintptr_t address, bool is_mapped, SondeMonitor *monitor)
{
    *monitor = (SondeMonitor){address, word(address, layout.owner, is_mapped),
                              .object = word(address, layout.object, is_mapped)};
    if (monitor->owner == ANONYMOUS_OWNER)
        monitor->record = word(address, layout.record, is_mapped);
    if (monitor->owner == (layout.has_ids || layout.lock_stack_top ? DEFLATING : UINTPTR_MAX))
        monitor->owner = 0;
    return monitor->object != 0;
}

uintptr_t sonde_monitor_owner_address(uintptr_t address)
{
    return address + layout.owner;
}

uintptr_t sonde_monitor_object(const SondeMonitor *monitor)
{
    return layout.has_handles ? sonde_object_of_word(sonde_peek_word(monitor->object, 0))
                              : monitor->object;
}

int64_t sonde_monitor_id_of(uintptr_t java_thread)
{
    return (int64_t)word(java_thread, layout.id, true);
}

SondeSuspect sonde_monitor_suspect(uintptr_t java_thread, int64_t id, bool is_mapped)
{
    uintptr_t base = word(java_thread, layout.stack_base, is_mapped);
    return (SondeSuspect){
        java_thread, {base - word(java_thread, layout.stack_size, is_mapped), base}, id};
}

int64_t sonde_monitor_owner_id(const SondeMonitor *monitor)
{
    return layout.has_ids && monitor->owner != ANONYMOUS_OWNER ? (int64_t)monitor->owner : 0;
}

bool sonde_monitor_names(const SondeMonitor *monitor, const SondeSuspect *suspect)
{
    if (monitor->owner == ANONYMOUS_OWNER)
        return sonde_span_has(suspect->stack, monitor->record);
    if (layout.has_ids)
        return monitor->owner && (int64_t)monitor->owner == suspect->id;
    return monitor->owner && (monitor->owner == suspect->java_thread ||
                              sonde_span_has(suspect->stack, monitor->owner));
}

bool sonde_monitor_needs_lock_stacks(const SondeMonitor *monitor)
{
    return monitor->owner == ANONYMOUS_OWNER && !monitor->record && layout.lock_stack_top;
}

int sonde_lock_stack_slots(uintptr_t java_thread, bool is_mapped, uintptr_t *first)
{
    /* The top is an offset in the JavaThread. */
    int top = layout.lock_stack_top ? (int)word(java_thread, layout.lock_stack_top, is_mapped) : 0;
    int n =
        top > layout.lock_stack_slots ? (top - layout.lock_stack_slots) / (int)sizeof *first : 0;

    *first = java_thread + layout.lock_stack_slots;
    return n <= SONDE_LOCK_STACK_SLOTS ? n : 0;
}

bool sonde_lock_stack_has(uintptr_t java_thread, bool is_mapped, uintptr_t object)
{
    uintptr_t first;
    for (int i = sonde_lock_stack_slots(java_thread, is_mapped, &first); i-- > 0;) {
        if (word(first, i * (int)sizeof first, is_mapped) == object)
            return true;
    }
    return false;
}
