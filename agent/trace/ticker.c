#include "trace/ticker.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include <sonde/clock.h>

#include "trace/contexts.h"
#include "trace/nodes.h"

/* A short recording needs more looks each second to be as true as a long one. */
#define EARLY_PERIOD_NS (500 * SONDE_US)
#define EARLY_LOOKS 4000
#define PERIOD_NS SONDE_MS
/* With very many threads it looks less often, so as to work a twentieth of the time. */
#define REST_PER_WORK 20
#define MAX_REST_NS (200 * SONDE_MS)
#define MAX_FOLDED_TIMES (1 << 17)

static struct {
    pthread_mutex_t lock;
    pthread_t thread;
    atomic_bool runs;
    int64_t looked_ns;
    SondeFoldedTimes folded;
} ticker = {PTHREAD_MUTEX_INITIALIZER};

static bool give(SondeTraceContext *context, SondeRef node, int64_t ns)
{
    if (sonde_node(node)->depth != SONDE_FOLDED_DEPTH) {
        SONDE_ADD(sonde_node_account(node)->moved_ns, ns);
        return true;
    }
    SondeFoldedTime time = {sonde_ref(context), SONDE_LOAD(context->fold_point), node, ns};
    return ticker.folded.n < MAX_FOLDED_TIMES && SONDE_PUSH(ticker.folded, time);
}

static void look_at(SondeTraceContext *context, int64_t now_ns, int64_t elapsed_ns)
{
    SondeContextGlimpse seen;

    if (SONDE_LOAD(context->current) == SONDE_LOAD(context->anchor) || !context->in_use ||
        !sonde_context_glimpse(context, now_ns, &seen) || seen.current == seen.anchor)
        return;

    /* The anchor cannot give what it does not have, or has already reported. */
    SondeNodeAccount *anchor = sonde_node_account(seen.anchor);
    int64_t available_ns =
        seen.anchor_clocked_ns + SONDE_LOAD(anchor->moved_ns) - SONDE_LOAD(anchor->settled_ns);
    int64_t ns = elapsed_ns < available_ns ? elapsed_ns : available_ns;
    if (ns > 0 && give(context, seen.current, ns))
        SONDE_ADD(anchor->moved_ns, -ns);
}

int64_t sonde_ticker_look(void)
{
    pthread_mutex_lock(&ticker.lock);
    int64_t now_ns = sonde_now_ns();
    SondeTraceContext *end = sonde_contexts_end();
    for (SondeTraceContext *context = sonde_arena->contexts; context < end; context++)
        look_at(context, now_ns, now_ns - ticker.looked_ns);
    ticker.looked_ns = now_ns;
    pthread_mutex_unlock(&ticker.lock);
    return now_ns;
}

static void *run(void *unused)
{
    unsigned seed = 1;
    int64_t last_cpu_ns = sonde_own_cpu_ns();

    pthread_setname_np(pthread_self(), "Sonde ticker");
    for (int64_t looks = 0; ticker.runs; looks++) {
        int64_t period_ns = looks < EARLY_LOOKS ? EARLY_PERIOD_NS : PERIOD_NS;
        sonde_ticker_look();

        int64_t cpu_ns = sonde_own_cpu_ns(), rest_ns = (cpu_ns - last_cpu_ns) * REST_PER_WORK;
        last_cpu_ns = cpu_ns;
        rest_ns = rest_ns < period_ns ? period_ns : rest_ns > MAX_REST_NS ? MAX_REST_NS : rest_ns;
        /* A fixed period could fall into step with a loop of the application's. */
        nanosleep(&(struct timespec){.tv_nsec = rest_ns / 2 + rand_r(&seed) % rest_ns}, nullptr);
    }
    return nullptr;
}

int sonde_ticker_start(void)
{
    ticker.runs = true;
    ticker.looked_ns = sonde_now_ns();
    return -pthread_create(&ticker.thread, nullptr, run, nullptr);
}

void sonde_ticker_stop(void)
{
    ticker.runs = false;
    pthread_join(ticker.thread, nullptr);
    free(sonde_ticker_take_folded().items);
}

SondeFoldedTimes sonde_ticker_take_folded(void)
{
    pthread_mutex_lock(&ticker.lock);
    SondeFoldedTimes taken = ticker.folded;
    ticker.folded = (SondeFoldedTimes){};
    pthread_mutex_unlock(&ticker.lock);
    return taken;
}

void sonde_ticker_hold(void)
{
    pthread_mutex_lock(&ticker.lock);
}

void sonde_ticker_release(void)
{
    pthread_mutex_unlock(&ticker.lock);
}
