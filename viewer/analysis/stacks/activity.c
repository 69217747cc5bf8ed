#include <sonde/activity.h>

#include "selection.h"

#define MOST_BINS 100000
#define SHORTEST_BIN_NS (10 * SONDE_MS) /* the usual interval; shorter bins show only a comb */

static void lay_out_bins(SondeActivity *activity, SondeRange range, int64_t most)
{
    int64_t length = sonde_sum(range.end_ns, -range.begin_ns);

    /* Tracing reports once a second. */
    activity->bin_ns = activity->measure == SONDE_MEASURE_TRACED ? SONDE_SECOND : SHORTEST_BIN_NS;
    if (length <= 0)
        return;
    while (length / activity->bin_ns + 2 > most)
        activity->bin_ns *= 2;
    activity->begin_ns = range.begin_ns - range.begin_ns % activity->bin_ns;
    activity->n_bins = sonde_sum(range.end_ns - 1, -activity->begin_ns) / activity->bin_ns + 1;
}

/* Returns each thread id's track, or nullptr. */
static SondeTrack **make_tracks(SondeActivity *activity, const SondeStacks *stacks,
                                SondeProfile *profile, size_t most)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autoptr(GArray) shares = sonde_stacks_by_thread(stacks, profile);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    SondeTrack **by_thread = g_new(SondeTrack *, dictionary->threads.n);

    activity->all.bins = g_new0(int64_t, activity->n_bins);
    activity->n_tracks = MIN(shares->len, most);
    activity->tracks = g_new0(SondeTrack, activity->n_tracks);
    for (size_t i = 0; i < activity->n_tracks; i++) {
        SondeTrack *track = &activity->tracks[i];
        track->name = g_array_index(shares, SondeThreadShare, i).name;
        track->bins = g_new0(int64_t, activity->n_bins);
        g_hash_table_insert(by_name, (char *)track->name, track);
    }
    for (size_t i = 0; i < dictionary->threads.n; i++)
        by_thread[i] = g_hash_table_lookup(by_name, sonde_thread_name(dictionary, i));
    return by_thread;
}

static void charge(SondeTrack *track, size_t bin, int64_t amount)
{
    track->total = sonde_sum(track->total, amount);
    track->bins[bin] = sonde_sum(track->bins[bin], amount);
    track->peak = MAX(track->peak, track->bins[bin]);
}

static void charge_both(SondeActivity *activity, SondeTrack *track, size_t bin, int64_t amount)
{
    charge(&activity->all, bin, amount);
    if (track)
        charge(track, bin, amount);
}

/* A wall sample with a state lasts, and belongs to each bin that it reaches. */
static void spread(SondeActivity *activity, SondeTrack *track, const SondeSample *sample)
{
    int64_t from_ns = MAX(sample->time_ns, activity->begin_ns);

    for (size_t bin = ((uint64_t)from_ns - activity->begin_ns) / activity->bin_ns;
         bin < activity->n_bins; bin++) {
        int64_t begin_ns = activity->begin_ns + (int64_t)bin * activity->bin_ns;
        int64_t part_ns =
            sonde_overlap((SondeRange){begin_ns, sonde_sum(begin_ns, activity->bin_ns)},
                          sample->time_ns, sample->weight);
        if (part_ns <= 0)
            return;
        charge_both(activity, track, bin, part_ns);
    }
}

static void fill_tracks(SondeActivity *activity, const SondeStacks *stacks, SondeProfile *profile,
                        SondeTrack *const *by_thread)
{
    const uint8_t *states = stacks->selection->states;
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, stacks->measure, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        SondeCost cost;
        size_t bin = ((uint64_t)sample->time_ns - activity->begin_ns) / activity->bin_ns;
        if (sonde_stacks_node_of(stacks, sample, &cost) == SONDE_NO_NODE)
            continue;
        if (states && states[sample->label] != SONDE_STATE_NONE)
            spread(activity, by_thread[sample->thread], sample);
        else if (sample->time_ns >= activity->begin_ns && bin < activity->n_bins)
            charge_both(activity, by_thread[sample->thread], bin,
                        stacks->tree.nodes[0].weighed ? cost.weight : cost.count);
    }
}

SondeActivity *sonde_activity_new(SondeProfile *profile, const SondeQuery *query,
                                  GCancellable *cancel, GError **error)
{
    int64_t bins = 500, tracks = 64;
    if (!sonde_query_number(query, "bins", &bins, error) ||
        !sonde_query_number(query, "tracks", &tracks, error))
        return nullptr;
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, false, cancel, error);
    if (!stacks)
        return nullptr;

    SondeActivity *activity = g_new0(SondeActivity, 1);
    activity->measure = stacks->measure;
    lay_out_bins(activity,
                 sonde_query_get(query, "sampled") ? sonde_profile_sampled_span(profile)
                                                   : sonde_query_span(query, profile),
                 CLAMP(bins, 4, MOST_BINS));
    g_autofree SondeTrack **by_thread = make_tracks(activity, stacks, profile, tracks);
    fill_tracks(activity, stacks, profile, by_thread);
    return activity;
}

void sonde_activity_free(SondeActivity *activity)
{
    if (!activity)
        return;
    for (size_t i = 0; i < activity->n_tracks; i++)
        g_free(activity->tracks[i].bins);
    g_free(activity->tracks);
    g_free(activity->all.bins);
    g_free(activity);
}
