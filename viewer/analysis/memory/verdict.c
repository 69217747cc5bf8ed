/* A leak's survivors were born all along, and the old ones stay. Start-up data and a cache that has
 * filled have no recent ones; churn has only those; a cache that replaces its entries loses as many
 * as it gains. */
#include "verdict.h"

#include <sonde/table.h>

#include "collections.h"
#include "gauges.h"

#define MINUTE_NS (60.0 * SONDE_SECOND)
/* Of a site's survivors, in each quarter of their time; an even spread gives 0.25. */
#define LEAST_PART 0.06
/* Of what a site has gained since the baseline, the share that is not made up for by deaths. */
#define LEAST_NET_GAIN 0.7
/* Promoted garbage lifts the heap's use too, so it is believed up to this multiple of the leaks. */
#define MOST_HEAP_PACE 1.3

static double checked_bytes(const SondeSurvivors *site)
{
    double bytes = 0;

    for (int i = 0; i < SONDE_SURVIVOR_PARTS; i++)
        bytes += site->parts[i];
    return bytes;
}

static bool has_baseline(const SondeCensus *census)
{
    return census->baseline_ns > census->begin_ns;
}

static bool leaks(const SondeCensus *census, const SondeSurvivors *site)
{
    double bytes = checked_bytes(site);

    if (!has_baseline(census) || site->samples < SONDE_LEAK_MIN_SAMPLES ||
        (double)census->checked_ns - site->first_ns < SONDE_LEAK_MIN_SPAN_NS)
        return false;
    for (int i = 0; i < SONDE_SURVIVOR_PARTS; i++)
        if (site->parts[i] <= LEAST_PART * bytes)
            return false;
    return site->new_bytes > 0 && bytes - site->baseline_bytes >= LEAST_NET_GAIN * site->new_bytes;
}

/* The first part may hold what the site made at start-up. */
static int64_t growth_per_minute(const SondeCensus *census, const SondeSurvivors *site)
{
    double part_ns = ((double)census->checked_ns - site->first_ns) / SONDE_SURVIVOR_PARTS;

    return sonde_round((checked_bytes(site) - site->parts[0]) * MINUTE_NS /
                       (part_ns * (SONDE_SURVIVOR_PARTS - 1)));
}

static int fastest_first(const void *a, const void *b)
{
    const SondeLeak *first = a, *second = b;
    return (first->bytes_per_minute < second->bytes_per_minute) -
           (first->bytes_per_minute > second->bytes_per_minute);
}

GArray *sonde_verdict_leaks(const SondeCensus *census)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(SondeLeak));

    for (size_t i = 0; census && i < census->n_sites; i++) {
        const SondeSurvivors *site = &census->sites[i];
        if (leaks(census, site))
            g_array_append_val(found, ((SondeLeak){site, growth_per_minute(census, site)}));
    }
    g_array_sort(found, fastest_first);
    return found;
}

/* The heap's lowest use after a collection in that time; the value is INT64_MAX without one. */
static SondePoint heap_floor(SondeProfile *profile, SondeRange range)
{
    g_autoptr(GArray) pauses = sonde_gc_pauses(profile, range);
    g_autoptr(GArray) cycles = sonde_gc_cycles(profile, range);
    SondePoint floor = {0, INT64_MAX};

    g_array_append_vals(pauses, cycles->data, cycles->len);
    for (unsigned i = 0; i < pauses->len; i++) {
        const SondeGc *gc = &g_array_index(pauses, SondeGc, i);
        if (gc->after_bytes != SONDE_UNKNOWN && gc->after_bytes < floor.value)
            floor = (SondePoint){gc->time_ns, gc->after_bytes};
    }
    return floor;
}

int64_t sonde_verdict_time_left(SondeProfile *profile, const GArray *leaks)
{
    if (!leaks->len)
        return SONDE_UNKNOWN;

    int64_t limit = sonde_gauge_last(sonde_gauge_find(profile, "heap_limit_bytes"));
    SondeRange span = sonde_gc_observed(
        profile, (SondeRange){g_array_index(leaks, SondeLeak, 0).site->first_ns, INT64_MAX});
    int64_t middle_ns = span.begin_ns / 2 + span.end_ns / 2;
    SondePoint early = heap_floor(profile, (SondeRange){span.begin_ns, middle_ns});
    SondePoint late = heap_floor(profile, (SondeRange){middle_ns, INT64_MAX});
    if (limit == SONDE_UNKNOWN || late.value == INT64_MAX || late.value <= early.value)
        return SONDE_UNKNOWN;

    double leaked_per_ns = 0;
    for (unsigned i = 0; i < leaks->len; i++)
        leaked_per_ns += g_array_index(leaks, SondeLeak, i).bytes_per_minute / MINUTE_NS;
    double per_ns = MIN(((double)late.value - early.value) / ((double)late.time_ns - early.time_ns),
                        MOST_HEAP_PACE * leaked_per_ns);
    double left_ns = ((double)limit - late.value) / per_ns - ((double)span.end_ns - late.time_ns);
    return sonde_round(MAX(left_ns, 0));
}

const char *sonde_verdict_of_none(const SondeCensus *census)
{
    bool has_doubt = false;

    if (!census)
        return "Leaks are found from allocations or from a heap. Record with the mode “alloc” for "
               "half a minute, or take a memory snapshot.";
    for (size_t i = 0; i < census->n_sites; i++)
        has_doubt |=
            census->sites[i].samples + census->sites[i].unchecked_samples >= SONDE_LEAK_MIN_SAMPLES;
    if (has_baseline(census) &&
        (double)census->checked_ns - census->begin_ns >= SONDE_LEAK_MIN_SPAN_NS)
        return "No site's survivors keep growing.";
    return has_doubt || census->survivors_ns == census->begin_ns
               ? "There is no verdict yet. It takes two collections of the whole heap, the second "
                 "after 10 seconds of recording. Keep recording; if none come, run “sonde gc” "
                 "twice, some seconds apart."
               : "No site has had enough survivors to be suspected so far.";
}

char *sonde_frame_place(const SondeDictionary *dictionary, uint32_t id)
{
    SondeFrame frame = dictionary->frames.items[id];
    const char *name = dictionary->methods.items[frame.method].full_name;

    return frame.line ? g_strdup_printf("%s:%u", name, frame.line) : g_strdup(name);
}

char *sonde_verdict_sentence(const SondeDictionary *dictionary, const SondeLeak *leak)
{
    g_autofree char *place = sonde_frame_place(dictionary, leak->site->owner);
    g_autofree char *pace =
        sonde_cell_format(SONDE_COLUMN_BYTES, (SondeCell){leak->bytes_per_minute});

    return g_strdup_printf("The %s objects from %s keep piling up, by %s a minute.",
                           dictionary->strings.items[leak->site->class], place, pace);
}
