#include <sonde/timeline.h>

#include <sonde/stacks.h>
#include <sonde/stretches.h>

#include "curve.h"
#include "sums.h"
#include "waits.h"

char *sonde_pool_name(const char *thread_name)
{
    const char *end = thread_name + strlen(thread_name);
    while (end > thread_name && !g_ascii_isdigit(end[-1]))
        end--;
    const char *start = end;
    while (start > thread_name && g_ascii_isdigit(start[-1]))
        start--;

    /* The digit of "G1 Service" or "C2 Compiler" numbers nothing. */
    if (start == end || (*end && start > thread_name && g_ascii_isalpha(start[-1])))
        return g_strdup(thread_name);
    return g_strdup_printf("%.*s*%s", (int)(start - thread_name), thread_name, end);
}

static void free_lane(void *data)
{
    SondeThreadLane *lane = data;

    if (lane->members) {
        g_ptr_array_unref(lane->members);
        g_free((char *)lane->name);
    }
    sonde_curve_free(lane->curve);
    g_free(lane);
}

typedef struct {
    SondeLanes *timeline;
    const SondeDictionary *dictionary;
    const bool *passes;
} Builder;

static void add(const Builder *builder, uint32_t thread, int64_t time_ns, int64_t duration_ns,
                SondeState state)
{
    SondeThreadLane **lane = &builder->timeline->by_thread[thread];
    if (!thread || !builder->passes[thread] || time_ns == SONDE_TIME_FOLDED || duration_ns <= 0)
        return;

    if (!*lane) {
        *lane = g_new(SondeThreadLane, 1);
        **lane = (SondeThreadLane){sonde_thread_name(builder->dictionary, thread), thread,
                                   .curve = sonde_curve_new()};
    }
    sonde_curve_add((*lane)->curve, time_ns, duration_ns, state);
    if (state <= SONDE_STATE_BLOCKED)
        (*lane)->active_ns = sonde_sum((*lane)->active_ns, duration_ns);
}

static void add_stretches(const Builder *builder, SondeProfile *profile)
{
    g_autofree uint8_t *states = sonde_label_states(builder->dictionary);
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_WALL, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (states[sample->label] == SONDE_STATE_NONE)
            continue;
        builder->timeline->has_states = true;
        add(builder, sample->thread, sample->time_ns, sample->weight, states[sample->label]);
    }
}

/* A CPU sample stands for the time before it. */
static void add_cpu_samples(const Builder *builder, SondeProfile *profile)
{
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_CPU, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (sample->time_ns >= 0 && sample->weight > 0)
            add(builder, sample->thread, sample->time_ns - sample->weight, sample->weight,
                SONDE_STATE_RUNNING);
    }
}

/* Wall samples show an unmounted virtual thread only as one of a crowd. */
static void add_waits(const Builder *builder, SondeProfile *profile)
{
    g_autoptr(SondeQuery) everything = sonde_query_new();
    g_autoptr(GArray) pieces = sonde_pieces_select(profile, everything);

    for (unsigned i = 0; i < pieces->len; i++) {
        const SondePiece *piece = &g_array_index(pieces, SondePiece, i);
        if (!builder->timeline->has_states ||
            builder->dictionary->threads.items[piece->waiter].kind == SONDE_THREAD_VIRTUAL)
            add(builder, piece->waiter, piece->time_ns, piece->duration_ns, SONDE_STATE_BLOCKED);
    }
}

static int compare_activity(const void *a, const void *b)
{
    const SondeThreadLane *first = *(SondeThreadLane **)a, *second = *(SondeThreadLane **)b;
    /* Coarse, so that a live timeline's tracks do not keep changing places. */
    int order = (int)g_bit_storage(second->active_ns / (50 * SONDE_MS) * 2 + 1) -
                (int)g_bit_storage(first->active_ns / (50 * SONDE_MS) * 2 + 1);
    return order ? order : strverscmp(first->name, second->name);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp((*(SondeThreadLane **)a)->name, (*(SondeThreadLane **)b)->name);
}

/* Takes the array, and returns the pool, or its only thread. */
static SondeThreadLane *make_pool(GPtrArray *members)
{
    SondeThreadLane *first = members->pdata[0];
    if (members->len == 1) {
        g_ptr_array_unref(members);
        return first;
    }

    SondeThreadLane *pool = g_new(SondeThreadLane, 1);
    *pool = (SondeThreadLane){sonde_pool_name(first->name), .members = members,
                              .curve = sonde_curve_new()};
    g_ptr_array_set_free_func(members, free_lane);
    g_ptr_array_sort(members, compare_names);
    for (unsigned i = 0; i < members->len; i++) {
        SondeThreadLane *member = members->pdata[i];
        member->pool = pool;
        pool->active_ns = sonde_sum(pool->active_ns, member->active_ns);
        sonde_curve_add_all(pool->curve, member->curve);
    }
    pool->most_threads = sonde_curve_finish(pool->curve);
    return pool;
}

static void group(SondeLanes *timeline, const SondeDictionary *dictionary)
{
    g_autofree uint32_t *alike = sonde_threads_alike(dictionary, true);
    g_autofree GPtrArray **pools = g_new0(GPtrArray *, timeline->n_threads);

    for (size_t id = 0; id < timeline->n_threads; id++) {
        SondeThreadLane *lane = timeline->by_thread[id];
        if (!lane)
            continue;
        lane->most_threads = sonde_curve_finish(lane->curve);
        if (!pools[alike[id]])
            pools[alike[id]] = g_ptr_array_new();
        g_ptr_array_add(pools[alike[id]], lane);
    }
    for (size_t id = 0; id < timeline->n_threads; id++) {
        if (pools[id])
            g_ptr_array_add(timeline->lanes, make_pool(pools[id]));
    }
    g_ptr_array_sort(timeline->lanes, compare_activity);
}

SondeLanes *sonde_lanes_new(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                            GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree bool *passes = sonde_query_threads(query, profile);
    SondeLanes *timeline = g_new(SondeLanes, 1);
    Builder builder = {timeline, dictionary, passes};

    *timeline =
        (SondeLanes){g_ptr_array_new_with_free_func(free_lane),
                     g_new0(SondeThreadLane *, dictionary->threads.n), dictionary->threads.n};
    add_stretches(&builder, profile);
    if (!timeline->has_states)
        add_cpu_samples(&builder, profile);
    add_waits(&builder, profile);
    group(timeline, dictionary);
    return timeline;
}

void sonde_lanes_free(SondeLanes *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->lanes);
    g_free(timeline->by_thread);
    g_free(timeline);
}

void sonde_lane_mix(const SondeThreadLane *lane, SondeRange range, size_t n, SondeMix *mixes)
{
    sonde_curve_mix(lane->curve, range, n, mixes);
}
