/* dominators.c: the semi-NCA algorithm, on the numbers of a depth-first search.
 *
 * Most objects have one incoming edge, and their dominator is their parent in the search. So there
 * are no lists of predecessors: only the edges outside the search's tree are kept, sorted by their
 * targets, and only those targets are worked on. */
#include "dominators.h"

#include "walk.h"

#define BUCKET_BITS 10
#define N_BUCKETS (1u << BUCKET_BITS)
#define N_BATCHES 8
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
    /* Each slice of the cross edges is first sorted into buckets, by the targets' high bits. Then
     * a batch of buckets at a time is gathered and sorted, so that no second copy is needed. */
    unsigned low_bits;
    size_t n_slices;
    uint32_t (*slice_starts)[N_BUCKETS + 1];
    uint64_t bucket_start[N_BUCKETS + 1];
    unsigned first_bucket; /* of the batch */
    SondeCrossEdge *batch;
    /* An edge to each target whose semidominator is not its parent, from that semidominator. */
    SondeCrossEdge *found;
    uint64_t n_found;
} Solver;

static bool run(Solver *solver, size_t n_jobs, void (*job)(void *, size_t, void *),
                size_t scratch_bytes, GError **error)
{
    return sonde_parallel_run(&(SondeJobs){nullptr, n_jobs, job, solver, scratch_bytes},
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
static void bucket_slice(void *data, size_t job, void *scratch)
{
    const Solver *solver = data;
    const uint64_t first = job * SONDE_SLICE,
                   n = sonde_slice_end(job, solver->walk.n_cross) - first;
    SondeCrossEdge *cross = solver->walk.cross + first, *kept = scratch;
    uint32_t *starts = solver->slice_starts[job], next[N_BUCKETS], n_kept = 0;

    for (uint64_t i = 0; i < n; i++) {
        if (i + 4 * PREFETCH_DISTANCE < n)
            __builtin_prefetch(&solver->words[cross[i + 4 * PREFETCH_DISTANCE].to]);
        const uint32_t to = solver->words[cross[i].to];
        const bool matters = to != cross[i].from && to > scope_floor(&solver->walk, first + i);
        kept[n_kept] = (SondeCrossEdge){cross[i].from, to};
        n_kept += matters;
        starts[(to >> solver->low_bits) + 1] += matters;
    }
    for (unsigned bucket = 0; bucket < N_BUCKETS; bucket++)
        starts[bucket + 1] += next[bucket] = starts[bucket];
    for (uint32_t i = 0; i < n_kept; i++)
        cross[next[kept[i].to >> solver->low_bits]++] = kept[i];
}

static bool bucket_edges(Solver *solver, GError **error)
{
    if (!run(solver, sonde_slice_count(solver->n), invert_slice, 0, error) ||
        !run(solver, solver->n_slices, bucket_slice,
             MIN(solver->walk.n_cross, SONDE_SLICE) * sizeof(SondeCrossEdge), error))
        return false;
    for (size_t slice = 0; slice < solver->n_slices; slice++)
        for (unsigned bucket = 0; bucket <= N_BUCKETS; bucket++)
            solver->bucket_start[bucket] += solver->slice_starts[slice][bucket];
    return true;
}

/* Counts the bucket's edges by target, or with `sorted`, puts them where the counts say. */
static inline void pass_over_bucket(const Solver *solver, unsigned bucket, uint64_t *offsets,
                                    SondeCrossEdge *sorted)
{
    const uint32_t mask = (1u << solver->low_bits) - 1;

    for (size_t slice = 0; slice < solver->n_slices; slice++) {
        const SondeCrossEdge *cross = solver->walk.cross + slice * SONDE_SLICE;
        const uint32_t *starts = solver->slice_starts[slice] + bucket;
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            const uint64_t offset = offsets[cross[i].to & mask]++;
            if (sorted)
                sorted[offset] = cross[i];
        }
    }
}

static void sort_bucket(void *data, size_t job, void *scratch)
{
    const Solver *solver = data;
    const unsigned bucket = solver->first_bucket + job;
    const uint64_t *starts = solver->bucket_start, n_targets = UINT64_C(1) << solver->low_bits;
    uint64_t *offsets = scratch;

    if (starts[bucket] == starts[bucket + 1])
        return;
    memset(offsets, 0, n_targets * sizeof *offsets);
    pass_over_bucket(solver, bucket, offsets, nullptr);
    for (uint64_t i = 0, sum = starts[bucket] - starts[solver->first_bucket]; i < n_targets; i++) {
        sum += offsets[i];
        offsets[i] = sum - offsets[i];
    }
    pass_over_bucket(solver, bucket, offsets, solver->batch);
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

/* Works down through the numbers of the batch's buckets, whose last is before `end_bucket`. */
static void link_batch(Solver *solver, unsigned end_bucket)
{
    Link *links = (Link *)solver->words;
    const SondeCrossEdge *cross = solver->batch;
    const uint32_t *parent = solver->walk.parent;
    const uint64_t lowest = (uint64_t)solver->first_bucket << solver->low_bits;
    uint64_t i = solver->bucket_start[end_bucket] - solver->bucket_start[solver->first_bucket];

    for (uint64_t w = MIN((uint64_t)end_bucket << solver->low_bits, solver->n); w-- > lowest;) {
        if (!i && !solver->bucket_start[solver->first_bucket])
            return;
        uint32_t semi = parent[w];
        for (; i && cross[i - 1].to == w; i--) {
            if (i > 2 * PREFETCH_DISTANCE) {
                const uint32_t soon = cross[i - PREFETCH_DISTANCE].from;
                __builtin_prefetch(&links[cross[i - 2 * PREFETCH_DISTANCE].from]);
                __builtin_prefetch(&links[links[soon].ancestor]);
            }
            uint32_t least = semi ? least_above(links, cross[i - 1].from, w) : 0;
            semi = MIN(semi, least);
        }
        links[w] = (Link){parent[w], semi};
        if (semi != parent[w])
            solver->found[solver->n_found++] = (SondeCrossEdge){semi, w};
    }
}

static bool link_batches(Solver *solver, GError **error)
{
    const uint64_t *starts = solver->bucket_start;
    uint64_t room = MAX(starts[N_BUCKETS] / N_BATCHES, 1);

    for (unsigned bucket = 0; bucket < N_BUCKETS; bucket++)
        room = MAX(room, starts[bucket + 1] - starts[bucket]);
    g_auto(SondeLoan) batch = sonde_store_lend(solver->store, room * sizeof(SondeCrossEdge), error);
    if (!(solver->batch = batch.array))
        return false;

    for (unsigned end = N_BUCKETS; starts[end]; end = solver->first_bucket) {
        solver->first_bucket = end;
        while (solver->first_bucket && starts[end] - starts[solver->first_bucket - 1] <= room)
            solver->first_bucket--;
        if (!run(solver, end - solver->first_bucket, sort_bucket,
                 sizeof(uint64_t) << solver->low_bits, error))
            return false;
        link_batch(solver, end);
    }
    return true;
}

static bool find_semidominators(Solver *solver, GError **error)
{
    const uint64_t most_bytes = MIN(solver->walk.n_cross, solver->n) * sizeof(SondeCrossEdge);

    solver->n_slices = sonde_slice_count(solver->walk.n_cross);
    solver->low_bits = MAX(g_bit_storage(solver->n), BUCKET_BITS) - BUCKET_BITS;
    g_auto(SondeLoan) starts =
        sonde_store_lend(solver->store, solver->n_slices * sizeof *solver->slice_starts, error);
    return (solver->slice_starts = starts.array) &&
           (solver->found =
                sonde_store_reserve(solver->store, most_bytes, most_bytes / 2, error)) &&
           bucket_edges(solver, error) && link_batches(solver, error);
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
    static_assert(sizeof(Link) == sizeof(Rung));
    uint32_t *idom = solver->walk.parent;
    Ladder ladder = {idom, (Rung *)solver->words};

    for (uint64_t i = solver->n_found; i--;) {
        const uint32_t semi = solver->found[i].from, w = solver->found[i].to;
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
    bool done = sonde_walk_graph(graph, request, &solver.walk, error);

    if (done && request->walked)
        request->walked(request->data);
    if (done)
        solver.words = sonde_store_alloc(solver.store, solver.n * sizeof(Link), error);
    done = solver.words && find_semidominators(&solver, error);
    sonde_store_release(solver.store, solver.walk.cross);
    done = done && find_dominators(&solver, error);
    sonde_store_release(solver.store, solver.found);
    done = done && lay_out(&solver, out, error);
    sonde_store_release(solver.store, solver.walk.object);
    sonde_store_release(solver.store, solver.walk.parent);
    if (!done)
        sonde_store_release(solver.store, solver.words);
    return done;
}
