/* trigger.h: signals for one thread, as it uses CPU time.
 *
 * A CPU timer needs no privilege and no descriptor, but fires only on the kernel's tick. A perf
 * event keeps any interval and notes the kernel's frames. */
#pragma once

#include <sys/types.h>

#include <sonde/base.h>

typedef enum {
    SONDE_TRIGGER_NONE,
    SONDE_TRIGGER_TIMER,
    SONDE_TRIGGER_PERF
} SondeTriggerKind;

typedef struct {
    SondeTriggerKind kind;
    int id;     /* the timer's, or the event's descriptor */
    void *ring; /* may be nullptr */
} SondeTrigger;

/* These return 0 or a negative errno. A timer first fires at the next tick that finds the thread
 * running, so that short threads are seen too. */
int sonde_trigger_open_timer(SondeTrigger *trigger, pid_t tid, int signo, int64_t interval_ns);
int sonde_trigger_open_perf(SondeTrigger *trigger, pid_t tid, int signo, int64_t interval_ns);
void sonde_trigger_close(SondeTrigger *trigger);

int64_t sonde_trigger_tick_ns(void);

/* Gives raw words for the kernel's frames at the last signal, if it was running. Signal-safe. */
size_t sonde_trigger_kernel_frames(const SondeTrigger *trigger, uint64_t *words, size_t max_words);
