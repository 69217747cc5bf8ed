#include "fork.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent.h"
#include "freeze.h"
#include "shape.h"
#include "watch.h"

#define ATTEMPTS 3 /* a child hangs if it was forked while a thread was inside malloc */
#define POLL_MS 100
#define PIPE_BYTES (1 << 20)

typedef struct {
    SondeCall *call;
    SondeFreeze freeze;
    int input;
    bool has_sent;
    SONDE_ARRAY(uint8_t) buffer;
} Capture;

static int64_t resident_heap_bytes(void)
{
    unsigned char pages[16384];
    size_t page = getpagesize(), step = sizeof pages * page;
    int64_t bytes = 0;

    for (uintptr_t at = sonde_shape.heap_begin; at < sonde_shape.heap_end; at += step) {
        size_t size = MIN(step, sonde_shape.heap_end - at);
        bool is_known = mincore((void *)at, size, pages) == 0;
        for (size_t i = 0; i < size / page; i++)
            bytes += !is_known || pages[i] & 1 ? (int64_t)page : 0;
    }
    return bytes;
}

static void report_progress(const Capture *capture)
{
    const SondeChildStatus *status = capture->freeze.status;

    if (capture->has_sent)
        sonde_call_progress(capture->call, "Writing objects", status->objects_written,
                            status->objects_found);
    else
        sonde_call_progress(capture->call, "Finding objects", 0, 0);
}

/* Reads until the buffer holds `size` bytes. Returns 0, -ENODATA at the end, or another errno. */
static int fill(Capture *capture, size_t size)
{
    if (!SONDE_RESERVE(capture->buffer, size))
        return -ENOMEM;
    while (capture->buffer.n < size) {
        if (sonde_call_is_cancelled(capture->call))
            return -ECANCELED;
        if (poll(&(struct pollfd){capture->input, POLLIN}, 1, POLL_MS) <= 0)
            continue;
        ssize_t n = read(capture->input, capture->buffer.items + capture->buffer.n,
                         size - capture->buffer.n);
        if (n == 0 || (n < 0 && errno != EINTR))
            return -ENODATA;
        capture->buffer.n += MAX(n, 0);
    }
    return 0;
}

static int relay(Capture *capture)
{
    int err = 0;

    for (capture->buffer.n = 0; !err;) {
        SondeBlockView view;
        err = sonde_block_parse(capture->buffer.items, capture->buffer.n, &view);
        if (err == -EAGAIN) {
            report_progress(capture);
            err = fill(capture, SONDE_BLOCK_HEADER_BYTES + view.size);
        } else if (!err) {
            capture->has_sent = true;
            capture->buffer.n = 0;
            err = sonde_call_send(capture->call, sonde_block_copy(&view));
        }
    }
    return err == -ENODATA ? 0 : err;
}

static int judge(const Capture *capture, SondeWatchVerdict verdict, int status, SondeError *why)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return 0;
    if (verdict == SONDE_WATCH_NO_ROOM)
        return sonde_fail(why, -ENOMEM, "memory ran low, so the copy was ended");
    if (verdict == SONDE_WATCH_STUCK)
        return sonde_fail(why, -EAGAIN, "the copy hung, and was ended");
    if (WIFSIGNALED(status))
        return sonde_fail(why, -EIO, "the copy died of signal %d", WTERMSIG(status));
    *why = capture->freeze.status->error;
    return -EIO;
}

static int follow_child(Capture *capture, SondeError *why)
{
    SondeWatch watch = {.child = capture->freeze.child, .status = capture->freeze.status};
    int status = -1, err = sonde_watch_begin(&watch);

    if (err) {
        kill(watch.child, SIGKILL);
    } else {
        err = relay(capture);
        sonde_watch_end(&watch);
    }
    while (waitpid(watch.child, &status, __WALL) < 0 && errno == EINTR)
        continue;
    return err ? sonde_fail(why, err, "%s", strerror(-err))
               : judge(capture, watch.verdict, status, why);
}

static int attempt(Capture *capture, SondeFork *fork, SondeError *why)
{
    SondeFreeze *freeze = &capture->freeze;
    int ends[2], err;

    if (pipe2(ends, O_CLOEXEC))
        return sonde_fail(why, -EIO, "no pipe could be made (%s)", strerror(errno));
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    *freeze->status = (SondeChildStatus){};
    *freeze = (SondeFreeze){freeze->writer, ends[1], freeze->status, fork->redacts, fork->origins};
    capture->input = ends[0];

    bool has_run = sonde_agent_run(sonde_freeze, freeze);
    close(ends[1]);
    fork->pause_ns += freeze->pause_ns;
    if (!has_run)
        err = -ECANCELED;
    else if (freeze->child < 0)
        err = sonde_fail(why, -EIO, "%s", freeze->status->error.text);
    else
        err = follow_child(capture, why);
    close(ends[0]);
    return err;
}

static int run(Capture *capture, SondeFork *fork, SondeError *why)
{
    SondeFreeze *freeze = &capture->freeze;
    int err = -EAGAIN;

    freeze->writer = sonde_graph_writer_new(sonde_child_send, nullptr);
    freeze->status = mmap(nullptr, sizeof *freeze->status, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!freeze->writer || freeze->status == MAP_FAILED)
        err = sonde_fail(why, -ENOMEM, "the agent ran out of memory");
    for (int i = 0; i < ATTEMPTS && err == -EAGAIN && !capture->has_sent; i++)
        err = attempt(capture, fork, why);

    if (freeze->status != MAP_FAILED)
        munmap(freeze->status, sizeof *freeze->status);
    sonde_graph_writer_free(freeze->writer);
    free(capture->buffer.items);
    return err;
}

int sonde_fork_capture(SondeCall *call, SondeFork *fork, SondeError *error)
{
    Capture capture = {.call = call};
    SondeError why = {""};

    if (sonde_shape_load(error) ||
        sonde_watch_check_room(fork->takes_less_room ? 0 : resident_heap_bytes(), error))
        return -ENOTSUP;

    int err = run(&capture, fork, &why);
    if (err == -ECANCELED)
        return sonde_fail(error, err, "The snapshot was cancelled, or the JVM is ending.");
    if (err && !capture.has_sent)
        return sonde_fail(error, -ENOTSUP, "%s", why.text);
    if (err)
        return sonde_fail(error, -EIO, "The snapshot failed, and the application runs on: %s.",
                          why.text);
    return 0;
}
