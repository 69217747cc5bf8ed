/* tasks.h: the process's threads, as Linux sees them. */
#pragma once

#include <sys/types.h>
#include <time.h>

#include <sonde/base.h>

/* Signal-safe. */
pid_t sonde_task_self(void);
clockid_t sonde_task_cpu_clock(pid_t tid);

/* Cheap. Returns -1 if it is unknown. */
long sonde_tasks_count(void);

/* Returns 0 or a negative errno. */
int sonde_tasks_visit(void (*visit)(pid_t tid, void *data), void *data);

/* The kernel keeps 15 bytes of a name. False if the thread is gone. */
bool sonde_task_name(pid_t tid, char *name, size_t size);

/* The kernel cuts names short. This completes those of HotSpot's own threads. */
const char *sonde_task_whole_name(const char *name);

/* Whether it waits in the kernel, as opposed to running or waiting for a CPU. */
bool sonde_task_is_asleep(pid_t tid);

/* How long it has waited for a CPU in all, or SONDE_UNKNOWN. */
int64_t sonde_task_delay_ns(pid_t tid);
