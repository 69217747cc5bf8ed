#include "watch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include <sonde/room.h>

#define PERIOD_NS (5 * SONDE_MS)
#define MEGABYTE (INT64_C(1) << 20)

/* A child that gets nowhere is stuck after this long asleep, or after this much CPU time. Waiting
 * for a CPU or for swap does not count. */
#define MAX_ASLEEP_NS SONDE_SECOND
#define MAX_SPINNING_NS (3 * SONDE_SECOND)

typedef struct {
    uint64_t heartbeat;
    int64_t cpu_ns, asleep_ns;
} Progress;

/* A core copies about 2 GB a second, and the watch may be late. */
static int64_t reserve_of(SondeRoom room)
{
    return MIN(MAX(room.limit_bytes / 16, 64 * MEGABYTE), 1024 * MEGABYTE);
}

int sonde_watch_check_room(int64_t bytes, SondeError *error)
{
    SondeRoom room = sonde_room();

    if (room.free_bytes == SONDE_UNKNOWN)
        return sonde_fail(error, -ENOMEM, "/proc does not say how much memory is free");
    if (room.free_bytes >= bytes + reserve_of(room))
        return 0;
    return sonde_fail(error, -ENOMEM, "the %s has %lld MB free, and a fork may need %lld MB",
                      room.is_cgroup ? "cgroup" : "machine",
                      (long long)(room.free_bytes / MEGABYTE),
                      (long long)((bytes + reserve_of(room)) / MEGABYTE));
}

/* The letter in /proc/PID/stat. */
static char state_of(pid_t pid)
{
    char path[32], state = 'R';

    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return state;
    if (fscanf(file, "%*[^)]) %c", &state) != 1)
        state = 'R';
    fclose(file);
    return state;
}

static int64_t cpu_ns_of(pid_t pid)
{
    clockid_t clock;
    struct timespec time;

    if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
        return 0;
    return time.tv_sec * SONDE_SECOND + time.tv_nsec;
}

static bool is_stuck(const SondeWatch *watch, Progress *last)
{
    Progress now = {watch->status->heartbeat, cpu_ns_of(watch->child)};

    if (now.heartbeat != last->heartbeat) {
        *last = now;
        return false;
    }
    /* The naps add up: HotSpot waits for some locks by sleeping a millisecond at a time. */
    char state = state_of(watch->child);
    if (!strchr("RDZ", state) && (state != 'S' || !watch->status->is_sending))
        last->asleep_ns += PERIOD_NS;
    return last->asleep_ns > MAX_ASLEEP_NS || now.cpu_ns - last->cpu_ns > MAX_SPINNING_NS;
}

static void *run(void *data)
{
    SondeWatch *watch = data;
    Progress last = {};

    pthread_setname_np(pthread_self(), "sonde-watch");
    while (!watch->is_over && !watch->verdict) {
        if (sonde_watch_check_room(0, nullptr))
            watch->verdict = SONDE_WATCH_NO_ROOM;
        else if (is_stuck(watch, &last))
            watch->verdict = SONDE_WATCH_STUCK;
        else
            nanosleep(&(struct timespec){.tv_nsec = PERIOD_NS}, nullptr);
    }
    kill(watch->child, SIGKILL);
    return nullptr;
}

int sonde_watch_begin(SondeWatch *watch)
{
    return -pthread_create(&watch->thread, nullptr, run, watch);
}

void sonde_watch_end(SondeWatch *watch)
{
    watch->is_over = true;
    pthread_join(watch->thread, nullptr);
}
