#include "alloc/census.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/survivors.h>

#include "alloc/followed.h"
#include "alloc/proof.h"
#include "alloc/sites.h"
#include "recorder.h"

#define ROW_COST_NS (5 * SONDE_MS)
#define MIN_BASELINE_AGE_NS (5 * SONDE_SECOND)
#define FIRST_CHECK_NS (6 * SONDE_SECOND)
#define MIN_CHECK_GAP_NS (7 * SONDE_SECOND)
#define MAX_CHECK_GAP_NS (600 * SONDE_SECOND)
/* Younger objects may only be waiting for their first collection. */
#define SUSPICIOUS_AGE_NS (2 * SONDE_SECOND)

static const SondeField census_fields[] = {
    {"begin_ns", SONDE_FIELD_TIME},    {"survivors_ns", SONDE_FIELD_TIME},
    {"settled_ns", SONDE_FIELD_TIME},  {"checked_ns", SONDE_FIELD_TIME},
    {"baseline_ns", SONDE_FIELD_TIME},
};
static const SondeField site_fields[] = {
    {"class", SONDE_FIELD_STRING},
    {"frame", SONDE_FIELD_FRAME},
    {"owner", SONDE_FIELD_FRAME},
    {"stack", SONDE_FIELD_STACK},
    {"live_bytes", SONDE_FIELD_NUMBER},
    {"live_objects", SONDE_FIELD_NUMBER},
    {"collections", SONDE_FIELD_NUMBER},
    {"samples", SONDE_FIELD_NUMBER},
    {"unchecked_samples", SONDE_FIELD_NUMBER},
    {"first_ns", SONDE_FIELD_TIME},
    {"baseline_bytes", SONDE_FIELD_NUMBER},
    {"new_bytes", SONDE_FIELD_NUMBER},
    {"part0_bytes", SONDE_FIELD_NUMBER},
    {"part1_bytes", SONDE_FIELD_NUMBER},
    {"part2_bytes", SONDE_FIELD_NUMBER},
    {"part3_bytes", SONDE_FIELD_NUMBER},
};
static const SondeEventType census_type = {"alloc_census", SONDE_KEEP_LATEST, census_fields,
                                           SONDE_COUNT(census_fields)};
static const SondeEventType sites_type = {"alloc_sites", SONDE_KEEP_LATEST, site_fields,
                                          SONDE_COUNT(site_fields)};

/* survivors.h explains these. */
typedef struct {
    double live_bytes, live_objects, new_bytes, parts[SONDE_SURVIVOR_PARTS];
    int64_t collections, samples, new_samples, unchecked_samples, first_ns;
    SondeKept *stack;
} Tally;

/* What each site had alive at one collection of the whole heap. */
typedef struct {
    int64_t time_ns; /* 0 if there was none */
    double *bytes;
    size_t n_sites;
} Check;

static Check baseline, next_baseline;
static int64_t begin_ns, next_record_ns, next_look_ns;
static bool has_changed;

static void forget(Check *check)
{
    free(check->bytes);
    *check = (Check){0};
}

void sonde_census_begin(void)
{
    forget(&baseline);
    forget(&next_baseline);
    begin_ns = sonde_now_ns();
    next_record_ns = next_look_ns = 0;
    has_changed = true;
}

void sonde_census_update(void)
{
    int64_t checked_ns = sonde_proof().checked_ns;
    int64_t gap_ns = MAX(MIN_BASELINE_AGE_NS, (checked_ns - begin_ns) / 4);
    size_t n, n_sites = sonde_alloc_sites_limit();
    const SondeFollowed *objects = sonde_followed(&n);

    has_changed = true;
    if (checked_ns < MAX(begin_ns, next_baseline.time_ns) + gap_ns)
        return;
    forget(&baseline);
    baseline = next_baseline;
    next_baseline = (Check){0, calloc(n_sites, sizeof(double)), n_sites};
    next_baseline.time_ns = next_baseline.bytes ? checked_ns : 0;
    for (size_t i = 0; next_baseline.bytes && i < n; i++)
        if (objects[i].born_ns < checked_ns)
            next_baseline.bytes[objects[i].site] += objects[i].objects * objects[i].size;
}

static void tally_object(Tally *tally, const SondeFollowed *object, SondeProof proof,
                         int64_t now_ns)
{
    double bytes = object->objects * object->size;

    if (object->born_ns < sonde_proof_for(object->size).survivor_before_ns) {
        tally->live_bytes += bytes;
        tally->live_objects += object->objects;
        tally->collections = MAX(tally->collections, object->collections_survived);
        tally->stack = object->stack;
    }
    if (object->born_ns >= proof.checked_ns) {
        tally->unchecked_samples += object->born_ns < now_ns - SUSPICIOUS_AGE_NS;
        return;
    }

    double place =
        (double)(object->born_ns - tally->first_ns) / (proof.checked_ns - tally->first_ns);
    tally->parts[MIN((int)(place * SONDE_SURVIVOR_PARTS), SONDE_SURVIVOR_PARTS - 1)] += bytes;
    tally->samples++;
    if (object->born_ns >= baseline.time_ns) {
        tally->new_bytes += bytes;
        tally->new_samples++;
    }
}

/* One for each site, to be freed; NULL without memory. */
static Tally *tally_sites(SondeProof proof)
{
    Tally *tallies = calloc(sonde_alloc_sites_limit(), sizeof *tallies);
    int64_t now_ns = sonde_now_ns();
    size_t n;
    const SondeFollowed *objects = sonde_followed(&n);

    for (size_t i = 0; tallies && i < n; i++) {
        Tally *tally = &tallies[objects[i].site];
        if (!tally->first_ns || objects[i].born_ns < tally->first_ns)
            tally->first_ns = objects[i].born_ns;
    }
    for (size_t i = 0; tallies && i < n; i++)
        tally_object(&tallies[objects[i].site], &objects[i], proof, now_ns);
    return tallies;
}

static void record_site(uint32_t number, const Tally *tally)
{
    const SondeAllocationSite *site = sonde_alloc_site_at(number);
    double baseline_bytes = number < baseline.n_sites ? baseline.bytes[number] : 0;

    sonde_recorder_event(
        &sites_type,
        (int64_t[]){site->class, site->frame, site->owner,
                    tally->samples >= SONDE_LEAK_MIN_SAMPLES ? sonde_kept_id(tally->stack) : 0,
                    llround(tally->live_bytes), llround(tally->live_objects), tally->collections,
                    tally->samples, tally->unchecked_samples, tally->first_ns,
                    llround(baseline_bytes), llround(tally->new_bytes), llround(tally->parts[0]),
                    llround(tally->parts[1]), llround(tally->parts[2]), llround(tally->parts[3])});
}

void sonde_census_record(bool now)
{
    SondeProof proof = sonde_proof();
    Tally *tallies =
        has_changed && (now || sonde_now_ns() >= next_record_ns) ? tally_sites(proof) : NULL;

    if (!tallies)
        return;
    sonde_recorder_event(&census_type,
                         (int64_t[]){begin_ns, MAX(begin_ns, proof.survivor_before_ns),
                                     MAX(begin_ns, proof.long_lived_before_ns),
                                     MAX(begin_ns, proof.checked_ns),
                                     MAX(begin_ns, baseline.time_ns)});
    sonde_recorder_event(&sites_type, NULL);
    next_record_ns = sonde_now_ns();
    for (uint32_t number = 1; number < sonde_alloc_sites_limit(); number++) {
        if (tallies[number].live_bytes > 0) {
            record_site(number, &tallies[number]);
            next_record_ns += ROW_COST_NS;
        }
    }
    has_changed = false;
    free(tallies);
}

bool sonde_census_wants_check(void)
{
    SondeProof proof = sonde_proof();
    int64_t now_ns = sonde_now_ns(), last_ns = MAX(begin_ns, proof.checked_ns);
    int64_t gap_ns = MIN(MAX(MIN_CHECK_GAP_NS, (last_ns - begin_ns) / 2), MAX_CHECK_GAP_NS);

    if (now_ns < MAX(MAX(begin_ns + FIRST_CHECK_NS, last_ns + gap_ns), next_look_ns))
        return false;

    Tally *tallies = tally_sites(proof);
    bool wanted = false;
    for (uint32_t number = 1; tallies && number < sonde_alloc_sites_limit(); number++)
        wanted |= tallies[number].unchecked_samples + tallies[number].new_samples >=
                  SONDE_LEAK_MIN_SAMPLES;
    free(tallies);
    next_look_ns = now_ns + (wanted ? gap_ns : SONDE_SECOND);
    return wanted;
}
