#include "shell/stalls.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include <sonde/clock.h>

static FILE *out;
static int64_t woke_ns, woke_cpu_ns;

static int timed_poll(GPollFD *fds, unsigned n, int timeout_ms)
{
    int64_t now = sonde_now_ns();

    if (woke_ns && now - woke_ns > 5 * SONDE_MS) {
        fprintf(out, "%" PRId64 " %" PRId64 " %" PRId64 "\n", now, now - woke_ns,
                sonde_own_cpu_ns() - woke_cpu_ns);
        fflush(out);
    }

    int ready = g_poll(fds, n, timeout_ms);
    woke_ns = sonde_now_ns();
    woke_cpu_ns = sonde_own_cpu_ns();
    return ready;
}

void sonde_stalls_watch(void)
{
    const char *path = g_getenv("SONDE_STALLS");

    out = path ? fopen(path, "ae") : nullptr;
    if (out)
        g_main_context_set_poll_func(nullptr, timed_poll);
}
