/* compaction.c: a profile never forgets an id, so one that is fed without end is replaced now and
 * then by a copy of what it still refers to. */
#include "copier.h"
#include "events.h"
#include "folding.h"
#include "profile-private.h"
#include "radix.h"

enum {
    FEW_ENTRIES = 500000,
    THREAD_ENTRIES = 8, /* what a thread weighs, with its name and its lane */
};

static size_t count_entries(const SondeProfile *profile)
{
    const SondeDictionary *dictionary = profile->dictionary;
    size_t n = dictionary->strings.n + dictionary->methods.n + dictionary->frames.n +
               dictionary->stacks.n + THREAD_ENTRIES * dictionary->threads.n + profile->n_changes;

    for (int i = 0; i < SONDE_N_MEASURES; i++)
        n += sonde_samples_count_totals(profile->samples[i]);
    return n;
}

static SondeSample copy_sample(SondeCopier *copier, SondeSample sample)
{
    sample.thread = sonde_copier_copy(copier, SONDE_FIELD_THREAD, sample.thread);
    sample.stack = sonde_copier_copy(copier, SONDE_FIELD_STACK, sample.stack);
    sample.label = sonde_copier_copy(copier, SONDE_FIELD_STRING, sample.label);
    return sample;
}

static void copy_timed_samples(SondeCopier *copier, const GArray *from, GArray *to)
{
    for (size_t i = sonde_samples_count_totals(from); i < from->len; i++) {
        SondeSample sample = copy_sample(copier, g_array_index(from, SondeSample, i));
        g_array_append_val(to, sample);
    }
}

/* Each holds its measure and its place; the largest shares of their measures come first. */
static GArray *rank_totals(const SondeProfile *profile)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(SondeKeyed));

    for (uint64_t measure = 0; measure < SONDE_N_MEASURES; measure++) {
        const SondeSample *totals = (const SondeSample *)profile->samples[measure]->data;
        size_t n = sonde_samples_count_totals(profile->samples[measure]);
        double whole = 1;

        for (size_t i = 0; i < n; i++)
            whole += (double)MAX(totals[i].weight, 0);
        for (size_t i = 0; i < n; i++) {
            SondeKeyed rank = {(1 - (double)MAX(totals[i].weight, 0) / whole) * 0x1p48,
                               .number = measure << 32 | i};
            g_array_append_val(ranks, rank);
        }
    }
    sonde_radix_sort((SondeKeyed *)ranks->data, ranks->len);
    return ranks;
}

static void copy_totals(SondeCopier *copier, const SondeProfile *from, SondeProfile *to)
{
    g_autoptr(GArray) ranks = rank_totals(from);
    SondeFolding sums[SONDE_N_MEASURES] = {};
    size_t n_sums = 0;

    sonde_copier_limit(copier, SONDE_MAX_TOTAL_STACKS, SONDE_MAX_TOTAL_THREADS);
    for (unsigned i = 0; i < ranks->len; i++) {
        uint64_t place = g_array_index(ranks, SondeKeyed, i).number;
        SondeFolding *own = &sums[place >> 32];
        SondeSample total = copy_sample(
            copier, g_array_index(from->samples[place >> 32], SondeSample, (uint32_t)place));

        if (n_sums >= SONDE_MAX_TOTALS && !sonde_folding_has(own, &total))
            total.stack = sonde_copier_no_stack(copier);
        n_sums += sonde_folding_add(own, total);
    }
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        sonde_folding_prepend(&sums[i], to->samples[i]);
    if (sonde_copier_was_limited(copier))
        sonde_profile_put_property(to, "warning_totals",
                                   "The run has more distinct stacks or threads than are kept, so "
                                   "its smallest early totals are under “" SONDE_TOO_MANY_STACKS
                                   "” or “[too many threads]”.");
}

static void copy_events(SondeCopier *copier, const SondeProfile *from, SondeProfile *to)
{
    GHashTableIter each;
    void *name, *events;

    for (g_hash_table_iter_init(&each, from->events);
         g_hash_table_iter_next(&each, &name, &events);) {
        SondeEventRows rows;

        sonde_events_describe(events, name, &rows);
        for (size_t row = 0; row < sonde_events_count(events); row++) {
            int64_t values[SONDE_MAX_FIELDS];

            for (size_t i = 0; i < rows.type.n_fields; i++)
                values[i] = sonde_copier_copy(copier, rows.fields[i].type, rows.columns[i][row]);
            sonde_profile_add_event(to, &rows.type, values);
        }
    }
}

static void copy_what_has_no_ids(SondeProfile *from, SondeProfile *to)
{
    size_t n, n_points;

    const char *const *names = sonde_profile_gauge_names(from, &n);
    for (size_t i = 0; i < n; i++) {
        const SondePoint *points = sonde_profile_gauge(from, names[i], &n_points);
        for (const SondePoint *point = points; point < points + n_points; point++)
            sonde_profile_add_gauge(to, names[i], point->time_ns, point->value);
    }

    const SondeProperty *properties = sonde_profile_properties(from, &n);
    for (size_t i = 0; i < n; i++)
        sonde_profile_put_property(to, properties[i].key, properties[i].value);
    to->sequence = from->sequence;
    to->span = from->span;
    to->detail_bytes = from->detail_bytes;
}

static uint32_t copy_id(void *copier, SondeFieldType type, uint32_t id)
{
    return sonde_copier_copy(copier, type, id);
}

SondeProfile *sonde_profile_copy(SondeProfile *from)
{
    SondeProfile *to = sonde_profile_new();

    sonde_profile_lock(from);
    g_autoptr(SondeCopier) copier = sonde_copier_new(from->dictionary, to->dictionary);
    copy_what_has_no_ids(from, to);
    if (!sonde_decoder_take_over(to->decoder, from->decoder, copy_id, copier))
        g_error("Out of memory");
    copy_events(copier, from, to);
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        copy_timed_samples(copier, from->samples[i], to->samples[i]);
    copy_totals(copier, from, to);
    sonde_profile_unlock(from);
    to->compacted_entries = count_entries(to);
    return to;
}

bool sonde_profile_compact(SondeProfile **profile)
{
    SondeProfile *old = *profile;
    size_t entries = count_entries(old);

    if (entries < MAX(old->compacted_entries + old->compacted_entries / 2, FEW_ENTRIES))
        return false;

    sonde_profile_bound_stacks(old);
    g_autoptr(SondeProfile) copy = sonde_profile_copy(old);
    old->compacted_entries = entries;
    if (copy->compacted_entries > entries - entries / 4)
        return false;
    *profile = g_steal_pointer(&copy);
    sonde_profile_unref(old);
    return true;
}
