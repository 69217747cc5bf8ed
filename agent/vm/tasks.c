#include "vm/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    KEPT_NAME_BYTES = 15
};

pid_t sonde_task_self(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* What pthread_getcpuclockid computes, for a thread of which only the tid is known. */
clockid_t sonde_task_cpu_clock(pid_t tid)
{
    enum {
        SCHEDULER_TIME_OF_THREAD = 6
    };
    return (clockid_t)(~(unsigned)tid << 3 | SCHEDULER_TIME_OF_THREAD);
}

long sonde_tasks_count(void)
{
    struct stat status;
    return stat("/proc/self/task", &status) == 0 ? (long)status.st_nlink - 2 : -1;
}

int sonde_tasks_visit(void (*visit)(pid_t tid, void *data), void *data)
{
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t tid = (pid_t)strtol(entry->d_name, nullptr, 10);
        if (tid > 0)
            visit(tid, data);
    }
    closedir(folder);
    return 0;
}

/* Without its last byte, which is a newline if it all fits. */
static bool read_task_file(pid_t tid, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t n = read(fd, text, size);
    close(fd);
    if (n <= 0)
        return false;
    text[n - 1] = 0;
    return true;
}

bool sonde_task_name(pid_t tid, char *name, size_t size)
{
    return read_task_file(tid, "comm", name, size);
}

const char *sonde_task_whole_name(const char *name)
{
    static const char *const long_names[] = {
        "C1 CompilerThread",        "C2 CompilerThread",         "JVMCI CompilerThread",
        "VM Periodic Task Thread",  "Monitor Deflation Thread",  "StringDedupThread",
        "G1 Young RemSet Sampling", "Shenandoah Control Thread", "Shenandoah GC Threads",
        "JFR Recorder Thread",      "JFR Sampler Thread",        "JFR Thread Sampler",
        "ArchiveWorkerThread",      "Native Heap Trimmer",
    };

    for (size_t i = 0; strlen(name) == KEPT_NAME_BYTES && i < SONDE_COUNT(long_names); i++)
        if (strncmp(long_names[i], name, KEPT_NAME_BYTES) == 0)
            return long_names[i];
    return name;
}

bool sonde_task_is_asleep(pid_t tid)
{
    char text[64]; /* "TID (NAME) STATE NUMBERS", where the name may hold anything */
    const char *end = read_task_file(tid, "stat", text, sizeof text) ? strrchr(text, ')') : nullptr;
    return end && end[1] && (end[2] == 'S' || end[2] == 'D');
}

int64_t sonde_task_delay_ns(pid_t tid)
{
    char text[80]; /* "CPU DELAY TURNS" */
    const char *at =
        read_task_file(tid, "schedstat", text, sizeof text) ? strchr(text, ' ') : nullptr;
    return at ? strtoll(at, nullptr, 10) : SONDE_UNKNOWN;
}
