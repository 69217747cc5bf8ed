/* eviction.c: what a profile gives up to stay within its bounds. */
#include <sonde/table.h>

#include "events.h"
#include "folding.h"
#include "profile-private.h"

enum {
    NODE_BYTES = 32 /* of a stack's node, with its share of the index and of a view's tree */
};

static size_t event_bytes(const SondeProfile *profile, SondeRetention retention)
{
    GHashTableIter each;
    size_t bytes = 0;
    void *events;

    for (g_hash_table_iter_init(&each, profile->events);
         g_hash_table_iter_next(&each, nullptr, &events);)
        bytes += sonde_events_retention(events) == retention ? sonde_events_bytes(events) : 0;
    return bytes;
}

static void drop_events(SondeProfile *profile, SondeRetention retention, int64_t before_ns)
{
    GHashTableIter each;
    void *events;

    for (g_hash_table_iter_init(&each, profile->events);
         g_hash_table_iter_next(&each, nullptr, &events);)
        if (sonde_events_retention(events) == retention)
            sonde_events_drop_before(events, before_ns);
}

static size_t measure_detail(const SondeProfile *profile)
{
    size_t bytes = event_bytes(profile, SONDE_KEEP_DETAIL);

    for (int i = 0; i < SONDE_N_MEASURES; i++)
        bytes += (profile->samples[i]->len - sonde_samples_count_totals(profile->samples[i])) *
                 sizeof(SondeSample);
    return bytes;
}

static void fold_samples(GArray *samples, int64_t before_ns)
{
    SondeSample *all = (SondeSample *)samples->data;
    SondeFolding folding = {};
    unsigned n_kept = 0;

    for (unsigned i = 0; i < samples->len; i++) {
        if (all[i].time_ns < before_ns)
            sonde_folding_add(&folding, all[i]);
        else
            all[n_kept++] = all[i];
    }
    g_array_set_size(samples, n_kept);
    sonde_folding_prepend(&folding, samples);
}

static void evict_detail(SondeProfile *profile, int64_t before_ns)
{
    g_autofree char *since = g_strdup_printf("%" G_GINT64_FORMAT, before_ns);

    for (int i = 0; i < SONDE_N_MEASURES; i++)
        fold_samples(profile->samples[i], before_ns);
    drop_events(profile, SONDE_KEEP_DETAIL, before_ns);
    sonde_profile_put_property(profile, "detail_since_ns", since);
}

static int64_t detail_since(SondeProfile *profile)
{
    const char *since = sonde_profile_property(profile, "detail_since_ns");

    return MAX(since ? g_ascii_strtoll(since, nullptr, 10) : 0, profile->span.begin_ns);
}

static GArray *gauge_at(const SondeProfile *profile, unsigned index)
{
    return g_hash_table_lookup(profile->gauges, profile->gauge_names->pdata[index]);
}

static size_t measure_lasting(const SondeProfile *profile)
{
    size_t bytes = event_bytes(profile, SONDE_KEEP_HOUR);

    for (unsigned i = 0; i < profile->gauge_names->len; i++)
        bytes += gauge_at(profile, i)->len * sizeof(SondePoint);
    return bytes;
}

/* A gauge keeps its last point, which may be the only word on a limit. */
static void evict_lasting(SondeProfile *profile, int64_t before_ns)
{
    for (unsigned i = 0; i < profile->gauge_names->len; i++) {
        GArray *points = gauge_at(profile, i);
        unsigned n = 0;

        while (n + 1 < points->len && g_array_index(points, SondePoint, n).time_ns < before_ns)
            n++;
        g_array_remove_range(points, 0, n);
    }
    drop_events(profile, SONDE_KEEP_HOUR, before_ns);
}

/* Evicts an eighth of the time at a step, and makes room for a while, so that it seldom runs. */
static void shrink(SondeProfile *profile, size_t (*measure)(const SondeProfile *),
                   void (*evict)(SondeProfile *, int64_t), int64_t since_ns, size_t bytes)
{
    if (measure(profile) <= bytes)
        return;
    while (measure(profile) > bytes - bytes / 10 &&
           sonde_sum(since_ns, SONDE_SECOND) < profile->span.end_ns) {
        since_ns += profile->span.end_ns / 8 - since_ns / 8;
        evict(profile, since_ns);
    }
}

void sonde_profile_bound(SondeProfile *profile, size_t detail_bytes, size_t lasting_bytes)
{
    g_rw_lock_writer_lock(&profile->lock);
    profile->detail_bytes = detail_bytes;
    shrink(profile, measure_detail, evict_detail, detail_since(profile), detail_bytes);
    shrink(profile, measure_lasting, evict_lasting, profile->span.begin_ns, lasting_bytes);
    sonde_profile_end_change(profile);
}

static size_t measure_stacks(const SondeProfile *profile)
{
    const SondeStack *stacks = profile->dictionary->stacks.items;
    g_autofree bool *is_used = g_new0(bool, profile->dictionary->stacks.n);
    size_t n = 0;

    for (int measure = 0; measure < SONDE_N_MEASURES; measure++) {
        const GArray *samples = profile->samples[measure];

        for (size_t i = sonde_samples_count_totals(samples); i < samples->len; i++)
            for (uint32_t stack = g_array_index(samples, SondeSample, i).stack;
                 stack && !is_used[stack]; stack = stacks[stack].caller, n++)
                is_used[stack] = true;
    }
    return n * NODE_BYTES;
}

void sonde_profile_bound_stacks(SondeProfile *profile)
{
    g_rw_lock_writer_lock(&profile->lock);
    if (profile->detail_bytes)
        shrink(profile, measure_stacks, evict_detail, detail_since(profile), profile->detail_bytes);
    sonde_profile_end_change(profile);
}
