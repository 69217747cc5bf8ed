/* monitor.h: HotSpot's monitors, and who holds them, read with no safepoint.
 *
 * A monitor names its owner by the address of its JavaThread or of a lock record on its stack, and
 * from JDK 24 by the thread's id. If a waiter has inflated it under lightweight locking, it names
 * nobody, and the object is on its owner's lock stack. Any thread may call these. */
#pragma once

#include "vm/layout.h"

#define SONDE_LOCK_STACK_SLOTS 8

typedef struct {
    uintptr_t address;
    uintptr_t owner;  /* 0 if it is free */
    uintptr_t record; /* from JDK 24: the lock record of an owner that has no name */
    uintptr_t object;
} SondeMonitor;

/* A thread that might hold a monitor. */
typedef struct {
    uintptr_t java_thread;
    SondeSpan stack;
    int64_t id;
} SondeSuspect;

/* Call before the others. False if this JVM does not describe its monitors. */
bool sonde_monitors_init(void);

/* `is_mapped` promises that the memory stays there, which saves system calls. That holds for the
 * calling thread, for one that is held (see look.h), and for the monitors that they wait for. */

/* The monitor that a thread is entering, or 0. */
uintptr_t sonde_monitor_entered_by(uintptr_t java_thread, bool is_mapped);
/* The monitor on which a thread has called wait(), or 0. */
uintptr_t sonde_monitor_awaited_by(uintptr_t java_thread, bool is_mapped);

bool sonde_monitor_read(uintptr_t address, bool is_mapped, SondeMonitor *monitor);
uintptr_t sonde_monitor_owner_address(uintptr_t address);
uintptr_t sonde_monitor_object(const SondeMonitor *monitor); /* for vm/objects.h */

/* The id that a mapped thread puts in the monitors that it takes now, which may be that of the
 * virtual thread on it. 0 before JDK 24. */
int64_t sonde_monitor_id_of(uintptr_t java_thread);
SondeSuspect sonde_monitor_suspect(uintptr_t java_thread, int64_t id, bool is_mapped);

/* Whether the monitor names this thread. */
bool sonde_monitor_names(const SondeMonitor *monitor, const SondeSuspect *suspect);
/* The id by which it names its owner, or 0. */
int64_t sonde_monitor_owner_id(const SondeMonitor *monitor);

bool sonde_monitor_needs_lock_stacks(const SondeMonitor *monitor);
/* How many objects a thread has on its lock stack, and the address of the first. */
int sonde_lock_stack_slots(uintptr_t java_thread, bool is_mapped, uintptr_t *first);
/* `object` is from sonde_monitor_object(). */
bool sonde_lock_stack_has(uintptr_t java_thread, bool is_mapped, uintptr_t object);
