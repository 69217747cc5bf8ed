#include "cpu/trigger.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vm/raw.h"
#include "vm/tasks.h"

#ifndef sigev_notify_thread_id /* as in older glibc */
#define sigev_notify_thread_id _sigev_un._tid
#endif

int64_t sonde_trigger_tick_ns(void)
{
    struct timespec tick;
    return clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 ? tick.tv_nsec : 10 * SONDE_MS;
}

/* These are raw system calls because older C libraries keep timers in librt. */
int sonde_trigger_open_timer(SondeTrigger *trigger, pid_t tid, int signo, int64_t interval_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signo};
    struct itimerspec times = {{interval_ns / SONDE_SECOND, interval_ns % SONDE_SECOND}, {0, 1}};
    int id;

    event.sigev_notify_thread_id = tid;
    if (syscall(SYS_timer_create, sonde_task_cpu_clock(tid), &event, &id) != 0)
        return -errno;
    *trigger = (SondeTrigger){SONDE_TRIGGER_TIMER, id};
    int err = syscall(SYS_timer_settime, id, 0, &times, nullptr) == 0 ? 0 : -errno;
    if (err)
        sonde_trigger_close(trigger);
    return err;
}

static size_t ring_size(void)
{
    return 2 * (size_t)getpagesize();
}

/* An event that left out the kernel would give its time to whatever ran next. The event is never
 * re-armed with PERF_EVENT_IOC_REFRESH, which can hang Linux 6.16 and 6.17. */
int sonde_trigger_open_perf(SondeTrigger *trigger, pid_t tid, int signo, int64_t interval_ns)
{
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = interval_ns,
                                    .sample_type = PERF_SAMPLE_CALLCHAIN,
                                    .exclude_callchain_user = 1};
    int fd = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return -errno;

    /* The ring counts as locked memory. Without one, only the kernel's frames are missing. */
    void *ring = mmap(nullptr, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    *trigger = (SondeTrigger){SONDE_TRIGGER_PERF, fd, ring == MAP_FAILED ? nullptr : ring};
    if (fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
        fcntl(fd, F_SETSIG, signo) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0)
        return 0;
    int err = -errno;
    sonde_trigger_close(trigger);
    return err;
}

void sonde_trigger_close(SondeTrigger *trigger)
{
    if (trigger->kind == SONDE_TRIGGER_TIMER)
        syscall(SYS_timer_delete, trigger->id);
    if (trigger->ring)
        munmap(trigger->ring, ring_size());
    if (trigger->kind == SONDE_TRIGGER_PERF) {
        /* A forked child may hold the descriptor too. */
        ioctl(trigger->id, PERF_EVENT_IOC_DISABLE, 0);
        close(trigger->id);
    }
    *trigger = (SondeTrigger){SONDE_TRIGGER_NONE};
}

static uint64_t ring_word(const struct perf_event_mmap_page *ring, uint64_t position)
{
    return *(const uint64_t *)((const char *)ring + ring->data_offset +
                               (position & (ring->data_size - 1)));
}

size_t sonde_trigger_kernel_frames(const SondeTrigger *trigger, uint64_t *words, size_t max_words)
{
    struct perf_event_mmap_page *ring = trigger->ring;
    if (!ring)
        return 0;

    /* A record starts with its type in 32 bits, and has its size in the top 16 of that word. */
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), last = head;
    for (uint64_t at = ring->data_tail, header; at < head && (header = ring_word(ring, at)) >> 48;
         at += header >> 48) {
        if ((uint32_t)header == PERF_RECORD_SAMPLE)
            last = at;
    }

    size_t n = 0;
    for (uint64_t i = 0; last < head && i < ring_word(ring, last + 8) && n < max_words; i++) {
        uint64_t pc = ring_word(ring, last + 16 + 8 * i);
        if (pc < (uint64_t)PERF_CONTEXT_MAX) {
            words[n] = sonde_raw(SONDE_RAW_KERNEL, pc - (n > 0));
            n++;
        }
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    return n;
}
