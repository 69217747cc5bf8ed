#include "ledger/freed.h"

#include <stdlib.h>

#include <sonde/clock.h>

#include "ledger/chunks.h"
#include "ledger/malloc-claims.h"

enum {
    SMALL_ARENA_BYTES = 32 << 20,
    DUTY = 500,      /* walks take at most this fraction of one CPU, while the arenas are level */
    CHANGE_PART = 8, /* a figure holds until they grow or shrink by this part */
    UNREAD_PART = 20,
    MAX_FAILURES = 3, /* in a row, until the last figure is given up */
};

static struct {
    int64_t kept_bytes, arena_bytes, due_ns;
    int n_failures;
} last;

static int64_t walk_arenas(int pages, const SondeClaims *claims, int64_t arena_bytes)
{
    SondeChunkSums sums = {};

    for (size_t i = 0; i < claims->n; i++)
        if (claims->items[i].part == SONDE_PART_ARENAS)
            sonde_chunks_add(pages, claims->items[i].begin, claims->items[i].end, &sums);
    return sums.unread_bytes > arena_bytes / UNREAD_PART ? SONDE_UNKNOWN : sums.free_bytes;
}

int64_t sonde_freed_bytes(int pages, const SondeClaims *claims, int64_t arena_bytes,
                          SondeEffort effort, int64_t *cost_ns)
{
    bool has_changed = llabs(arena_bytes - last.arena_bytes) > last.arena_bytes / CHANGE_PART;
    bool is_due = has_changed || sonde_now_ns() >= last.due_ns;
    bool can_wait = effort != SONDE_EFFORT_QUICK || arena_bytes <= SMALL_ARENA_BYTES;

    if (effort != SONDE_EFFORT_FULL && !(is_due && can_wait))
        return has_changed ? SONDE_UNKNOWN : last.kept_bytes;

    int64_t began_ns = sonde_own_cpu_ns();
    int64_t kept_bytes = walk_arenas(pages, claims, arena_bytes);
    *cost_ns = sonde_own_cpu_ns() - began_ns;
    last.n_failures = kept_bytes == SONDE_UNKNOWN ? last.n_failures + 1 : 0;
    if (!last.n_failures || last.n_failures >= MAX_FAILURES || has_changed) {
        last.kept_bytes = kept_bytes;
        last.arena_bytes = arena_bytes;
    }
    last.due_ns = sonde_now_ns() + *cost_ns * DUTY;
    return last.kept_bytes;
}
