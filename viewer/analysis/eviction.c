/* eviction.c: what a profile gives up to stay within its bounds. */
#include <sonde/index.h>
#include <sonde/table.h>

#include "events.h"
#include "profile-private.h"

static size_t event_bytes(const SondeProfile *profile, SondeRetention retention)
{
    GHashTableIter each;
    size_t bytes = 0;
    void *events;

    for (g_hash_table_iter_init(&each, profile->events);
         g_hash_table_iter_next(&each, NULL, &events);)
        bytes += sonde_events_retention(events) == retention ? sonde_events_bytes(events) : 0;
    return bytes;
}

static void drop_events(SondeProfile *profile, SondeRetention retention, int64_t before_ns)
{
    GHashTableIter each;
    void *events;

    for (g_hash_table_iter_init(&each, profile->events);
         g_hash_table_iter_next(&each, NULL, &events);)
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

static void add_to_totals(GArray *totals, SondeIndex *index, SondeSample sample)
{
    const uint32_t key[] = {sample.thread, sample.stack, sample.label};
    uint64_t hash = sonde_hash(key, sizeof key);
    uint32_t place = sonde_index_get(index, hash);

    if (place) {
        SondeSample *total = &g_array_index(totals, SondeSample, place - 1);
        total->weight = sonde_sum(total->weight, sample.weight);
        total->count = sonde_sum(total->count, sample.count);
    } else {
        sample.time_ns = SONDE_TIME_FOLDED;
        g_array_append_val(totals, sample);
        sonde_index_put(index, hash, totals->len);
    }
}

static void fold_samples(GArray *samples, int64_t before_ns)
{
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(SondeSample));
    SondeSample *all = (SondeSample *)samples->data;
    SondeIndex index = {0};
    unsigned n_kept = 0;

    for (unsigned i = 0; i < samples->len; i++) {
        if (all[i].time_ns < before_ns)
            add_to_totals(totals, &index, all[i]);
        else
            all[n_kept++] = all[i];
    }
    sonde_index_clear(&index);
    g_array_set_size(samples, n_kept);
    g_array_prepend_vals(samples, totals->data, totals->len);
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

    return MAX(since ? g_ascii_strtoll(since, NULL, 10) : 0, profile->span.begin_ns);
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
    shrink(profile, measure_detail, evict_detail, detail_since(profile), detail_bytes);
    shrink(profile, measure_lasting, evict_lasting, profile->span.begin_ns, lasting_bytes);
    sonde_profile_end_change(profile);
}
