/* dominators.c: the semi-NCA algorithm, on the numbers of a depth-first search.
 *
 * Most objects have one incoming edge, and their dominator is their parent in the search. So there
 * are no lists of predecessors: only the edges outside the search's tree are kept, sorted by their
 * targets, and only those targets are worked on. */
#include "dominators.h"

#include <stdatomic.h>

#include "walk.h"

#define BUCKET_BITS 10
#define N_BUCKETS (1u << BUCKET_BITS)
#define DROPPED 0 /* the target of an edge that cannot matter */
#define PREFETCH_DISTANCE 12
#define SHORT_CLIMB 24

typedef struct {
    SondeStore *store;
    const SondeWatch *watch;
    SondeSearch walk;
    uint64_t n; /* numbers, with 0 */
    /* Two words for each number, which one step after another uses, since fresh pages are slow:
     * first for the numbers of objects, and last for the tree. */
    uint32_t *words;
    /* For sorting the cross edges: first into buckets, by the targets' high bits. */
    SondeCrossEdge *bucketed;
    uint64_t (*slice_offsets)[N_BUCKETS];
    uint64_t bucket_start[N_BUCKETS + 1];
    unsigned low_bits;
} Solver;

static bool run(Solver *solver, size_t n_jobs, void (*job)(void *, size_t, void *), GError **error)
{
    return sonde_parallel_run(&(SondeJobs){.n_jobs = n_jobs, .run = job, .data = solver},
                              solver->watch, error);
}

static void invert_slice(void *data, size_t job, void *scratch)
{
    const Solver *solver = data;
    const uint64_t end = sonde_slice_end(job, solver->n);

    for (uint64_t i = MAX(job * SONDE_SLICE, 1); i < end; i++)
        solver->words[solver->walk.object[i]] = i;
}

/* The last number before the scope whose search found this cross edge. */
static uint32_t scope_floor(const SondeSearch *walk, uint64_t edge)
{
    unsigned scope = 0;

    while (scope + 1 < SONDE_N_SCOPES && edge >= walk->first_cross[scope + 1])
        scope++;
    return walk->scope_start[scope];
}

/* What is reachable in a stronger way is not held by a weaker scope. */
static void number_slice(void *data, size_t job, void *scratch)
{
    Solver *solver = data;
    SondeCrossEdge *cross = solver->walk.cross;
    const uint64_t end = sonde_slice_end(job, solver->walk.n_cross);

    for (uint64_t i = job * SONDE_SLICE; i < end; i++) {
        if (i + 4 * PREFETCH_DISTANCE < end)
            __builtin_prefetch(&solver->words[cross[i + 4 * PREFETCH_DISTANCE].to]);
        uint32_t to = solver->words[cross[i].to];
        bool matters = to != cross[i].from && to > scope_floor(&solver->walk, i);
        cross[i].to = matters ? to : DROPPED;
        solver->slice_offsets[job][to >> solver->low_bits] += matters;
    }
}

static void scatter_slice(void *data, size_t job, void *scratch)
{
    const Solver *solver = data;
    const uint64_t end = sonde_slice_end(job, solver->walk.n_cross);

    for (uint64_t i = job * SONDE_SLICE; i < end; i++) {
        SondeCrossEdge edge = solver->walk.cross[i];
        if (edge.to != DROPPED)
            solver->bucketed[solver->slice_offsets[job][edge.to >> solver->low_bits]++] = edge;
    }
}

static void sort_bucket(void *data, size_t bucket, void *scratch)
{
    const Solver *solver = data;
    const uint64_t begin = solver->bucket_start[bucket], end = solver->bucket_start[bucket + 1];
    const uint32_t mask = (1u << solver->low_bits) - 1;
    uint64_t *offsets = scratch;

    if (begin == end)
        return;
    memset(offsets, 0, (mask + 1) * sizeof *offsets);
    for (uint64_t i = begin; i < end; i++)
        offsets[solver->bucketed[i].to & mask]++;
    for (uint64_t i = 0, sum = begin; i <= mask; i++) {
        sum += offsets[i];
        offsets[i] = sum - offsets[i];
    }
    for (uint64_t i = begin; i < end; i++)
        solver->walk.cross[offsets[solver->bucketed[i].to & mask]++] = solver->bucketed[i];
}

static void counts_to_offsets(Solver *solver, size_t n_slices)
{
    uint64_t sum = 0;

    for (unsigned bucket = 0; bucket < N_BUCKETS; bucket++) {
        solver->bucket_start[bucket] = sum;
        for (size_t slice = 0; slice < n_slices; slice++) {
            uint64_t count = solver->slice_offsets[slice][bucket];
            solver->slice_offsets[slice][bucket] = sum;
            sum += count;
        }
    }
    solver->bucket_start[N_BUCKETS] = sum;
}

static bool sort_cross_edges(Solver *solver, GError **error)
{
    const size_t n_slices = sonde_slice_count(solver->walk.n_cross);
    g_auto(SondeLoan) offsets =
        sonde_store_lend(solver->store, n_slices * sizeof *solver->slice_offsets, error);

    solver->slice_offsets = offsets.array;
    solver->low_bits = MAX(g_bit_storage(solver->n), BUCKET_BITS) - BUCKET_BITS;
    if (!offsets.array || !run(solver, sonde_slice_count(solver->n), invert_slice, error) ||
        !run(solver, n_slices, number_slice, error))
        return false;
    counts_to_offsets(solver, n_slices);

    const uint64_t n_kept = solver->bucket_start[N_BUCKETS];
    const SondeJobs sorting = {.n_jobs = N_BUCKETS,
                               .run = sort_bucket,
                               .data = solver,
                               .scratch_bytes = sizeof(uint64_t) << solver->low_bits};
    g_auto(SondeLoan) bucketed =
        sonde_store_lend(solver->store, n_kept * sizeof(SondeCrossEdge), error);
    solver->bucketed = bucketed.array;
    if (!bucketed.array || !run(solver, n_slices, scatter_slice, error))
        return false;
    solver->walk.n_cross = n_kept;
    return sonde_parallel_run(&sorting, solver->watch, error);
}

/* The forest of the numbers that are done, with its paths halved as they are used. */
typedef struct {
    uint32_t ancestor;
    uint32_t least; /* semidominator from here up to, but without, the ancestor */
} Link;

static inline uint32_t least_above(Link *links, uint32_t from, uint32_t target)
{
    uint32_t least = from;

    while (from > target) {
        Link *link = &links[from];
        if (link->ancestor > target) {
            Link above = links[link->ancestor];
            *link = (Link){above.ancestor, MIN(link->least, above.least)};
        }
        least = MIN(least, link->least);
        from = link->ancestor;
    }
    return least;
}

/* Replaces the edges with one for each target whose semidominator is not its parent, from that
 * semidominator. They end where the edges ended; returns the first. */
static uint64_t find_semidominators(Solver *solver, Link *links)
{
    SondeCrossEdge *cross = solver->walk.cross;
    const uint32_t *parent = solver->walk.parent;
    uint64_t i = solver->walk.n_cross, found = i;

    for (uint64_t w = solver->n - 1; i; w--) {
        uint32_t semi = parent[w];
        for (; i && cross[i - 1].to == w; i--) {
            if (i > 2 * PREFETCH_DISTANCE) {
                __builtin_prefetch(&links[cross[i - 2 * PREFETCH_DISTANCE].from]);
                __builtin_prefetch(&links[links[cross[i - PREFETCH_DISTANCE].from].ancestor]);
            }
            uint32_t least = semi ? least_above(links, cross[i - 1].from, w) : 0;
            semi = MIN(semi, least);
        }
        links[w] = (Link){parent[w], semi};
        if (semi != parent[w])
            cross[--found] = (SondeCrossEdge){semi, w};
    }
    return found;
}

/* Climbing the tree one step at a time is quadratic on a long list whose elements something else
 * holds too. So a long climb builds skew-binary jump pointers, and takes O(log n) steps. */
typedef struct {
    uint32_t depth, jump;
} Rung;

typedef struct {
    const uint32_t *idom;
    Rung *rungs;
    uint64_t n_built;
} Ladder;

static uint32_t climb_far(Ladder *ladder, uint32_t from, uint32_t limit)
{
    Rung *rungs = ladder->rungs;

    if (!ladder->n_built)
        rungs[ladder->n_built++] = (Rung){0, 0};
    for (; ladder->n_built <= from; ladder->n_built++) {
        uint32_t up = ladder->idom[ladder->n_built];
        Rung near = rungs[up], far = rungs[near.jump];
        bool even = near.depth - far.depth == far.depth - rungs[far.jump].depth;
        rungs[ladder->n_built] = (Rung){near.depth + 1, even ? far.jump : up};
    }
    while (from > limit)
        from = rungs[from].jump >= limit ? rungs[from].jump : ladder->idom[from];
    return from;
}

/* Turns `parent` into the immediate dominators. */
static bool find_dominators(Solver *solver, GError **error)
{
    G_STATIC_ASSERT(sizeof(Link) == sizeof(Rung));
    uint32_t *idom = solver->walk.parent;
    Ladder ladder = {idom, (Rung *)solver->words};

    for (uint64_t i = find_semidominators(solver, (Link *)solver->words); i < solver->walk.n_cross;
         i++) {
        const uint32_t semi = solver->walk.cross[i].from, w = solver->walk.cross[i].to;
        uint32_t above = semi ? idom[w] : 0;
        for (int steps = 0; above > semi && steps < SHORT_CLIMB; steps++)
            above = idom[above];
        idom[w] = above > semi ? climb_far(&ladder, above, semi) : above;
    }
    return !g_cancellable_set_error_if_cancelled(solver->watch->cancel, error);
}

/* A dominator's number is lower than those that it dominates, so one pass down counts each subtree
 * and one pass up places it. */
static bool lay_out(Solver *solver, SondeDominators *out, GError **error)
{
    const uint64_t bytes = solver->n * sizeof(uint32_t);
    const uint32_t *idom = solver->walk.parent;
    g_auto(SondeLoan) loan = sonde_store_lend(solver->store, bytes, error);
    if (!loan.array)
        return false;

    out->order = solver->words;
    out->span = solver->words + solver->n;

    uint32_t *below = loan.array;
    for (uint64_t w = solver->n - 1; w; w--)
        below[idom[w]] += below[w] + 1;

    uint32_t *next_place = below;
    next_place[0] = 0;
    for (uint64_t w = 1; w < solver->n; w++) {
        uint32_t span = below[w] + 1, place = next_place[idom[w]];
        next_place[idom[w]] = place + span;
        next_place[w] = place + 1;
        out->order[place] = solver->walk.object[w];
        out->span[place] = span;
    }
    memcpy(out->scope_start, solver->walk.scope_start, sizeof out->scope_start);
    return true;
}

bool sonde_dominators_compute(const SondeGraph *graph, const SondeDominatorRequest *request,
                              SondeDominators *out, GError **error)
{
    Solver solver = {request->store, request->watch, .n = graph->n + UINT64_C(1)};
    bool done = sonde_walk_graph(graph, solver.store, solver.watch, &solver.walk, error);

    if (done && request->walked)
        request->walked(request->data);
    if (done)
        solver.words = sonde_store_alloc(solver.store, solver.n * sizeof(Link), error);
    done = solver.words && sort_cross_edges(&solver, error) && find_dominators(&solver, error);
    sonde_store_release(solver.store, solver.walk.cross);
    done = done && lay_out(&solver, out, error);
    sonde_store_release(solver.store, solver.walk.object);
    sonde_store_release(solver.store, solver.walk.parent);
    if (!done)
        sonde_store_release(solver.store, solver.words);
    return done;
}
