#include "wait.h"

#include <sonde/base.h>

gboolean sonde_wait_for(int fd, GIOCondition condition, int64_t deadline_ns, GCancellable *cancel,
                        GError **error)
{
    GPollFD fds[2] = {{.fd = fd, .events = condition}, {.fd = -1}};
    bool cancellable = g_cancellable_make_pollfd(cancel, &fds[1]);
    int64_t left_ns;

    while (!fds[0].revents && !fds[1].revents && (left_ns = deadline_ns - sonde_now_ns()) > 0)
        g_poll(fds, G_N_ELEMENTS(fds), (int)MIN(left_ns / SONDE_MS + 1, G_MAXINT));
    if (cancellable)
        g_cancellable_release_fd(cancel);

    if (g_cancellable_set_error_if_cancelled(cancel, error))
        return FALSE;
    if (!fds[0].revents)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "No answer came in time.");
    return fds[0].revents != 0;
}

gboolean sonde_wait_backoff(int64_t start_ns, GCancellable *cancel, GError **error)
{
    int64_t sleep_ns = (sonde_now_ns() - start_ns) / 8;

    g_usleep(CLAMP(sleep_ns, 100 * SONDE_US, 50 * SONDE_MS) / SONDE_US);
    return !g_cancellable_set_error_if_cancelled(cancel, error);
}
