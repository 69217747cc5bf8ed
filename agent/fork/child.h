/* child.h: the process that holds a frozen copy of the JVM.
 *
 * It has one thread, a copy of the VM thread at a safepoint. A lock that another thread held at the
 * fork stays locked, so the child may hang, and its parent watches for that. Nothing is freed. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include <sonde/base.h>

/* In memory that both processes share. The child writes it. */
typedef struct {
    _Atomic uint64_t heartbeat;
    _Atomic uint64_t objects_found, objects_written;
    atomic_bool is_sending; /* it may be waiting for its parent to read */
    SondeError error;
} SondeChildStatus;

/* Valid in the child. */
extern SondeChildStatus *sonde_child_status;

/* Like fork(), but the application gets no signal and none of its handlers run. The child keeps
 * only `output`, `status` and private memory. Wait for it with __WALL.
 * Returns a negative errno on failure. */
pid_t sonde_child_fork(int output, SondeChildStatus *status);

/* The rest is for the child. */

/* A SondeGraphSink that writes to the output. */
int sonde_child_send(void *unused, const uint8_t *block, size_t size);

[[noreturn]] void sonde_child_fail(const char *format, ...) SONDE_PRINTF(1, 2);

/* Fails the child unless an allocation succeeded. */
static inline void sonde_child_need(bool allocated)
{
    if (!allocated)
        sonde_child_fail("the copy ran out of memory");
}

static inline void sonde_child_beat(void)
{
    _Atomic uint64_t *heartbeat = &sonde_child_status->heartbeat;
    atomic_store_explicit(heartbeat, atomic_load_explicit(heartbeat, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}
