#include "trace/nodes.h"

#include <pthread.h>
#include <string.h>

#include <sonde/index.h>

#define MAX_DEPTH 1024

static struct {
    pthread_mutex_t lock;
    size_t capacity, fresh, used;
    SondeIndex free_runs; /* from a length to the first such run; accounts' `older` links them */
} pool = {PTHREAD_MUTEX_INITIALIZER};

/* The last quarter is for folded nodes. */
static int32_t depth_limit_at(size_t percent_used)
{
    static const struct {
        uint8_t below_percent;
        int16_t depth;
    } steps[] = {{40, MAX_DEPTH}, {50, 48}, {58, 32}, {64, 24}, {69, 16}, {72, 12}, {75, 8}};

    for (size_t i = 0; i < SONDE_COUNT(steps); i++)
        if (percent_used < steps[i].below_percent)
            return steps[i].depth;
    return 0;
}

static void set_used(size_t used)
{
    int32_t depth_limit = depth_limit_at(100 * used / pool.capacity);

    pool.used = used;
    if (sonde_arena->depth_limit != depth_limit)
        sonde_arena->depth_limit = depth_limit;
}

int sonde_nodes_open(size_t max_bytes)
{
    pool.capacity = max_bytes / SONDE_BYTES_PER_NODE;
    int err = sonde_arena_open(pool.capacity);
    if (err)
        return err;

    pool.fresh = 0;
    sonde_arena->exhausted = false;
    set_used(0);
    return 0;
}

void sonde_nodes_close(void)
{
    sonde_zero_pages(sonde_arena->nodes, pool.fresh * sizeof(SondeTraceNode));
    sonde_zero_pages(sonde_node_account(sonde_ref(sonde_arena->nodes)),
                     pool.fresh * sizeof(SondeNodeAccount));
    sonde_index_clear(&pool.free_runs);
}

static SondeRef take_run(size_t n)
{
    SondeRef first = sonde_index_get(&pool.free_runs, n);

    if (first && sonde_node_account(first)->older) {
        sonde_index_put(&pool.free_runs, n, sonde_node_account(first)->older);
    } else if (first) {
        sonde_index_remove(&pool.free_runs, n);
    } else if (pool.fresh + n <= pool.capacity) {
        first = sonde_ref(&sonde_arena->nodes[pool.fresh]);
        pool.fresh += n;
    }
    return first;
}

SondeRef sonde_nodes_take(size_t n)
{
    pthread_mutex_lock(&pool.lock);
    SondeRef first = take_run(n);
    if (first) {
        set_used(pool.used + n);
    } else {
        sonde_arena->depth_limit = 0;
        sonde_arena->exhausted = true;
    }
    pthread_mutex_unlock(&pool.lock);

    if (first) {
        memset(sonde_node(first), 0, n * sizeof(SondeTraceNode));
        memset(sonde_node_account(first), 0, n * sizeof(SondeNodeAccount));
    }
    return first;
}

void sonde_nodes_give_back(SondeRef first, size_t n)
{
    pthread_mutex_lock(&pool.lock);
    sonde_node_account(first)->older = sonde_index_get(&pool.free_runs, n);
    sonde_index_put(&pool.free_runs, n, first);
    set_used(pool.used - n);
    sonde_arena->exhausted = false;
    pthread_mutex_unlock(&pool.lock);
}

size_t sonde_nodes_used_bytes(void)
{
    pthread_mutex_lock(&pool.lock);
    size_t fresh = pool.fresh;
    pthread_mutex_unlock(&pool.lock);
    return fresh * SONDE_BYTES_PER_NODE;
}
