#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shape.h"
#include "vm/peek.h"

/* Much lower, and a busy application would copy its whole heap before the child was done. */
#define NICENESS 5

SondeChildStatus *sonde_child_status;

void sonde_child_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sonde_child_status->error.text, sizeof sonde_child_status->error.text, format,
              arguments);
    va_end(arguments);
    _exit(1);
}

/* The output becomes descriptor 3, where nothing that the JVM prints can reach it. */
#define OUTPUT 3

static void close_all_but(int output)
{
    struct rlimit files;

    if (dup2(output, OUTPUT) < 0)
        sonde_child_fail("the copy lost its output (error %d)", errno);
    for (int fd = 0; fd < OUTPUT; fd++)
        close(fd);
    if (syscall(SYS_close_range, OUTPUT + 1, ~0U, 0) == 0 || getrlimit(RLIMIT_NOFILE, &files))
        return;
    for (rlim_t fd = OUTPUT + 1; fd < files.rlim_max; fd++)
        close((int)fd);
}

/* `line` is "BEGIN-END rw-s ...". */
static void drop_if_shared(const char *line)
{
    char *rest;
    uintptr_t begin = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

    if (rest[4] != 's' || begin == (uintptr_t)sonde_child_status)
        return;
    if (begin < sonde_shape.heap_end && end > sonde_shape.heap_begin)
        sonde_child_fail("the heap is shared memory, which a fork cannot freeze");

    size_t size = end - begin;
    bool has_counters = sonde_shape.counters - begin < size;
    void *own = mmap(nullptr, size, has_counters ? PROT_READ | PROT_WRITE : PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (own != MAP_FAILED && has_counters)
        memcpy(own, (const void *)begin, size);
    if (own == MAP_FAILED ||
        mremap(own, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, begin) == MAP_FAILED)
        sonde_child_fail("the copy could not let go of shared memory (error %d)", errno);
}

/* The JVM's code would write to the parent's counters, and a mapping keeps its file's locks. */
static void drop_shared_memory(void)
{
    char buffer[4096], line[48];
    size_t used = 0;
    ssize_t n;
    int fd = open("/proc/self/maps", O_RDONLY);

    while ((n = read(fd, buffer, sizeof buffer)) > 0)
        for (ssize_t i = 0; i < n; i++) {
            if (used < sizeof line - 1)
                line[used++] = buffer[i];
            if (buffer[i] == '\n') {
                line[used] = '\0';
                drop_if_shared(line);
                used = 0;
            }
        }
    if (n < 0)
        sonde_child_fail("the copy could not read /proc/self/maps");
    close(fd);
}

static void offer_to_oom_killer(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY);

    sonde_write_all(fd, "1000", 4);
    close(fd);
}

static void isolate(pid_t parent, int output)
{
    close_all_but(output);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    sonde_peek_follow_fork();
    prctl(PR_SET_NAME, "sonde-snapshot");
    offer_to_oom_killer();
    drop_shared_memory();
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);

    /* No core file; and the JVM's error handler can neither write a log nor run OnError. */
    prctl(PR_SET_DUMPABLE, 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0});
}

pid_t sonde_child_fork(int output, SondeChildStatus *status)
{
    sigset_t all, before;
    pid_t parent = getpid();

    /* The child keeps them blocked, so a fault ends it without the JVM's handler. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (pid == 0) {
        sonde_child_status = status;
        isolate(parent, output);
        return 0;
    }
    pid = pid < 0 ? -errno : pid;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return pid;
}

int sonde_child_send(void *unused, const uint8_t *block, size_t size)
{
    sonde_child_status->is_sending = true;
    if (sonde_write_all(OUTPUT, block, size))
        _exit(1);
    sonde_child_beat();
    sonde_child_status->is_sending = false;
    return 0;
}
