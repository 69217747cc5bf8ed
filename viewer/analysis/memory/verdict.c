/* A leak's survivors were born all along, and the old ones stay. Start-up data and a cache that has
 * filled have no recent ones; churn has only those; a cache that replaces its entries loses as many
 * as it gains.
 *
 * Only a collection of the whole heap shows that promoted objects have died. Without one, a site is
 * at most suspected, and only if nothing hints that its objects die in the end.
 *
 * A batch that is built up and then dropped is a leak for as long as it grows. So no site is listed
 * early, and one that has dropped its oldest objects must first outgrow what it dropped. */
#include "verdict.h"

#include <sonde/table.h>

#include "collections.h"
#include "gauges.h"

#define MINUTE_NS (60.0 * SONDE_SECOND)
/* The longer the wait, the more batches and caches have been seen to drop their entries. A steady
 * leak is to be named within 30 seconds. */
#define LEAST_RECORDING_NS (25 * SONDE_SECOND)
/* Of a site's survivors, in each quarter of their time; an even spread gives 0.25. */
#define LEAST_PART 0.06
/* Of what a site has gained since the baseline, the share that is not made up for by deaths. */
#define LEAST_NET_GAIN 0.7
/* Of a suspect's survivors, the share that was born early between two collections. A leak gives
 * half; what is promoted only because it was in use at the collection gives none. */
#define LEAST_EARLY 0.15
/* What a suspect may have lost of its survivors, beside those that it has. */
#define MOST_LOST 0.03
/* A site that has dropped its oldest objects needs this multiple of their size or their age. Two
 * batches seem alive at once where the first is dead but not yet collected. */
#define OUTGROWN 3
/* Promoted garbage lifts the heap's use too, so it is believed up to this multiple of the leaks. */
#define MOST_HEAP_PACE 1.3

#define HOW_TO_CONFIRM                                                                             \
    "collect the whole heap once: click “Confirm”, or run “sonde report TARGET leaks --confirm”."

/* What one collection says of one site. */
typedef struct {
    const SondeEvidence *evidence;
    double bytes, span_ns;
    bool has_baseline;
} Trial;

static Trial trial_of(const SondeCensus *census, const SondeSurvivors *site, bool is_check)
{
    Trial trial = {
        .evidence = is_check ? &site->checked : &site->seen,
        .span_ns = (double)(is_check ? census->checked_ns : census->survivors_ns) - site->first_ns,
        .has_baseline =
            (is_check ? census->baseline_ns : census->seen_baseline_ns) > census->begin_ns,
    };

    for (int i = 0; i < SONDE_SURVIVOR_PARTS; i++)
        trial.bytes += trial.evidence->parts[i];
    return trial;
}

static bool were_born_all_along(Trial trial)
{
    for (int i = 0; i < SONDE_SURVIVOR_PARTS; i++)
        if (trial.evidence->parts[i] <= LEAST_PART * trial.bytes)
            return false;
    return trial.evidence->samples >= SONDE_LEAK_MIN_SAMPLES &&
           trial.span_ns >= SONDE_LEAK_MIN_SPAN_NS;
}

static bool has_lost_old_ones(Trial trial)
{
    return trial.has_baseline && trial.evidence->samples > 0 &&
           trial.bytes - trial.evidence->baseline_bytes <
               LEAST_NET_GAIN * trial.evidence->new_bytes;
}

static bool grows(Trial trial)
{
    return trial.has_baseline && were_born_all_along(trial) && !has_lost_old_ones(trial) &&
           trial.evidence->new_bytes > 0 && trial.evidence->new_bytes < trial.bytes;
}

/* A line that leaks some of its objects and drops others late seems to lose against a loose
 * baseline. Unlike a cache, it has as many from the recording's beginning as from its middle. */
static bool is_undecided(const SondeCensus *census, Trial check)
{
    const int64_t *parts = check.evidence->parts;

    return census->baseline_is_loose == 1 && were_born_all_along(check) &&
           check.span_ns >= 0.9 * ((double)census->checked_ns - census->begin_ns) &&
           parts[0] >= LEAST_NET_GAIN * ((double)parts[1] + parts[2]) / 2;
}

static bool is_suspect(const SondeSurvivors *site, Trial check, Trial seen)
{
    return grows(seen) && !has_lost_old_ones(check) &&
           site->early_bytes >= LEAST_EARLY * seen.bytes &&
           site->lost_bytes <= MOST_LOST * seen.bytes;
}

/* A line that leaks only some of its objects loses others too, but keeps some of its first. */
static bool stays_within_what_it_dropped(const SondeCensus *census, const SondeSurvivors *site)
{
    double dropped_ns = MIN((double)site->first_ns - site->lost_first_ns, site->lost_life_ns);

    return site->live_bytes < OUTGROWN * (double)site->lost_most_bytes &&
           (double)census->survivors_ns - site->first_ns < OUTGROWN * dropped_ns;
}

static bool is_old_enough(const SondeSurvivors *site, int64_t time_ns)
{
    return (double)time_ns - site->first_ns >= SONDE_LEAK_MIN_AGE_NS;
}

/* The first part may hold what the site made at start-up. */
static int64_t growth_per_minute(Trial trial)
{
    return sonde_round((trial.bytes - trial.evidence->parts[0]) * MINUTE_NS * SONDE_SURVIVOR_PARTS /
                       (trial.span_ns * (SONDE_SURVIVOR_PARTS - 1)));
}

static void judge(const SondeCensus *census, const SondeSurvivors *site, GArray *found)
{
    Trial check = trial_of(census, site, true), seen = trial_of(census, site, false);
    bool has_stopped = seen.evidence->samples > 0 &&
                       seen.evidence->parts[SONDE_SURVIVOR_PARTS - 1] <= LEAST_PART * seen.bytes;

    bool is_confirmed = grows(check) && is_old_enough(site, census->reachable_ns);

    if (has_stopped || !is_old_enough(site, census->end_ns) ||
        stays_within_what_it_dropped(census, site))
        return;
    if (grows(check) || is_undecided(census, check))
        g_array_append_val(found, ((SondeLeak){site, growth_per_minute(check), is_confirmed}));
    else if (is_suspect(site, check, seen))
        g_array_append_val(found, ((SondeLeak){site, growth_per_minute(seen)}));
}

static int surest_and_fastest_first(const void *a, const void *b)
{
    const SondeLeak *first = a, *second = b;

    if (first->is_confirmed != second->is_confirmed)
        return second->is_confirmed - first->is_confirmed;
    return (first->bytes_per_minute < second->bytes_per_minute) -
           (first->bytes_per_minute > second->bytes_per_minute);
}

static bool is_too_early(const SondeCensus *census)
{
    return (double)census->end_ns - census->begin_ns < LEAST_RECORDING_NS;
}

GArray *sonde_verdict_leaks(const SondeCensus *census)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(SondeLeak));

    for (size_t i = 0; census && !is_too_early(census) && i < census->n_sites; i++)
        judge(census, &census->sites[i], found);
    g_array_sort(found, surest_and_fastest_first);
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

static const char *explain_none(const SondeCensus *census)
{
    double watched_ns = (double)census->survivors_ns - census->begin_ns;
    double checked_ns = (double)census->checked_ns - census->begin_ns;

    if (watched_ns < SONDE_LEAK_MIN_SPAN_NS || is_too_early(census))
        return "There is no verdict yet. It takes 25 seconds of recording, and a collection after "
               "the first 10. Keep recording; if none comes, " HOW_TO_CONFIRM;
    if (census->baseline_ns > census->begin_ns && checked_ns >= SONDE_LEAK_MIN_SPAN_NS &&
        checked_ns >= watched_ns / 2)
        return "No site's survivors keep growing.";
    return "No site is suspected. To find one that leaks only some of its long-lived "
           "objects, " HOW_TO_CONFIRM;
}

const char *sonde_verdict_note(const SondeCensus *census, const GArray *leaks)
{
    if (!census)
        return "Leaks are found from allocations or from a heap. Record with the mode “alloc” for "
               "half a minute, or take a memory snapshot.";
    for (unsigned i = 0; i < leaks->len; i++)
        if (!g_array_index(leaks, SondeLeak, i).is_confirmed)
            return "A suspected line may be a cache or a batch whose dropped entries wait in the "
                   "old generation. To tell, " HOW_TO_CONFIRM;
    return leaks->len ? nullptr : explain_none(census);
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

    return g_strdup_printf(
        "The %s objects from %s %s, by %s a minute.%s",
        dictionary->strings.items[leak->site->class], place,
        leak->is_confirmed ? "keep piling up" : "seem to pile up", pace,
        leak->is_confirmed ? "" : " No collection of the whole heap has confirmed that yet.");
}
