#include "vm/peek.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    PIPE_ATTEMPTS = 100
};

static pid_t self;
static bool has_vm_readv;

/* Some sandboxes and emulators refuse process_vm_readv. Writing to a pipe checks addresses too. */
static int pipe_ends[2] = {-1, -1};
static atomic_flag pipe_in_use = ATOMIC_FLAG_INIT;

/* These are raw system calls because sanitizers would check the addresses first. */
static bool read_directly(void *to, size_t size, const struct iovec *regions, int n_regions)
{
    struct iovec local = {to, size};
    return syscall(SYS_process_vm_readv, self, &local, 1L, regions, (long)n_regions, 0L) ==
           (long)size;
}

static bool pass_through_pipe(char *to, const char *from, size_t size)
{
    while (size > 0) {
        long n = syscall(SYS_write, pipe_ends[1], from, MIN(size, (size_t)SMALLEST_PAGE));
        if (n <= 0 || read(pipe_ends[0], to, n) != n)
            return false;
        to += n;
        from += n;
        size -= n;
    }
    return true;
}

static bool read_through_pipe(char *to, const struct iovec *regions, int n_regions)
{
    /* The wait is bounded, as a handler may have interrupted the pipe's user. */
    for (int attempt = 0; atomic_flag_test_and_set(&pipe_in_use); attempt++) {
        if (attempt == PIPE_ATTEMPTS)
            return false;
        sched_yield();
    }
    bool ok = true;
    for (int i = 0; ok && i < n_regions; to += regions[i++].iov_len)
        ok = pass_through_pipe(to, regions[i].iov_base, regions[i].iov_len);
    atomic_flag_clear(&pipe_in_use);
    return ok;
}

static void open_pipe_if_needed(void)
{
    if (!has_vm_readv && pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        pipe_ends[0] = pipe_ends[1] = -1;
}

static void choose_method(void)
{
    pid_t copy;
    self = getpid();
    has_vm_readv = read_directly(&copy, sizeof copy, &(struct iovec){&self, sizeof self}, 1);
    open_pipe_if_needed();
}

bool sonde_peek_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_method);
    return has_vm_readv || pipe_ends[0] >= 0;
}

void sonde_peek_follow_fork(void)
{
    self = getpid();
    atomic_flag_clear(&pipe_in_use);
    open_pipe_if_needed();
}

bool sonde_peek_regions(void *to, const struct iovec *regions, int n_regions)
{
    if (!has_vm_readv)
        return read_through_pipe(to, regions, n_regions);

    size_t size = 0;
    for (int i = 0; i < n_regions; i++)
        size += regions[i].iov_len;
    return read_directly(to, size, regions, n_regions);
}

bool sonde_peek(void *to, uintptr_t from, size_t size)
{
    return sonde_peek_regions(to, &(struct iovec){(void *)from, size}, 1);
}

uintptr_t sonde_peek_word(uintptr_t base, intptr_t offset)
{
    uintptr_t word;
    return base && sonde_peek(&word, base + offset, sizeof word) ? word : 0;
}

void sonde_peek_text(char *to, size_t size, uintptr_t from)
{
    size_t n = 0;
    while (n < size - 1) {
        size_t piece = MIN(size - 1 - n, SMALLEST_PAGE - (from + n) % SMALLEST_PAGE);
        if (!sonde_peek(to + n, from + n, piece))
            break;
        if (memchr(to + n, 0, piece))
            return;
        n += piece;
    }
    to[n] = 0;
}
