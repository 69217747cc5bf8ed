#include "alloc/census.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include <sonde/survivors.h>

#include "alloc/baselines.h"
#include "alloc/followed.h"
#include "alloc/sites.h"
#include "recorder.h"

#define ROW_COST_NS (5 * SONDE_MS)
/* Younger objects may only be waiting for their first collection. */
#define SUSPICIOUS_AGE_NS (2 * SONDE_SECOND)

#define EVIDENCE_FIELDS(prefix)                                                                    \
    {prefix "samples", SONDE_FIELD_NUMBER}, {prefix "baseline_bytes", SONDE_FIELD_NUMBER},         \
        {prefix "new_bytes", SONDE_FIELD_NUMBER}, {prefix "part0_bytes", SONDE_FIELD_NUMBER},      \
        {prefix "part1_bytes", SONDE_FIELD_NUMBER}, {prefix "part2_bytes", SONDE_FIELD_NUMBER},    \
        {prefix "part3_bytes", SONDE_FIELD_NUMBER},
#define EVIDENCE_VALUES(evidence)                                                                  \
    (evidence).samples, llround((evidence).baseline_bytes), llround((evidence).new_bytes),         \
        llround((evidence).parts[0]), llround((evidence).parts[1]), llround((evidence).parts[2]),  \
        llround((evidence).parts[3])

static const SondeField census_fields[] = {
    {"begin_ns", SONDE_FIELD_TIME},
    {"survivors_ns", SONDE_FIELD_TIME},
    {"settled_ns", SONDE_FIELD_TIME},
    {"checked_ns", SONDE_FIELD_TIME},
    {"baseline_ns", SONDE_FIELD_TIME},
    {"seen_baseline_ns", SONDE_FIELD_TIME},
    {"baseline_is_loose", SONDE_FIELD_NUMBER},
    {"reachable_ns", SONDE_FIELD_TIME},
};
static const SondeField site_fields[] = {{"class", SONDE_FIELD_STRING},
                                         {"frame", SONDE_FIELD_FRAME},
                                         {"owner", SONDE_FIELD_FRAME},
                                         {"stack", SONDE_FIELD_STACK},
                                         {"live_bytes", SONDE_FIELD_NUMBER},
                                         {"live_objects", SONDE_FIELD_NUMBER},
                                         {"collections", SONDE_FIELD_NUMBER},
                                         {"first_ns", SONDE_FIELD_TIME},
                                         {"early_bytes", SONDE_FIELD_NUMBER},
                                         {"lost_bytes", SONDE_FIELD_NUMBER},
                                         {"lost_most_bytes", SONDE_FIELD_NUMBER},
                                         {"lost_first_ns", SONDE_FIELD_TIME},
                                         {"lost_life_ns", SONDE_FIELD_NUMBER},
                                         EVIDENCE_FIELDS("") EVIDENCE_FIELDS("seen_")};
static const SondeEventType census_type = {"alloc_census", SONDE_KEEP_LATEST, census_fields,
                                           SONDE_COUNT(census_fields)};
static const SondeEventType sites_type = {"alloc_sites", SONDE_KEEP_LATEST, site_fields,
                                          SONDE_COUNT(site_fields)};

/* survivors.h explains these. */
typedef struct {
    int64_t samples;
    double baseline_bytes, new_bytes, parts[SONDE_SURVIVOR_PARTS];
} Evidence;

typedef struct {
    double live_bytes, live_objects, early_bytes;
    int64_t collections, first_ns;
    Evidence checked, seen;
    SondeKept *stack;
} Tally;

static int64_t begin_ns, next_record_ns;
static bool has_changed;

void sonde_census_begin(void)
{
    begin_ns = sonde_now_ns();
    sonde_baselines_begin(begin_ns);
    next_record_ns = 0;
    has_changed = true;
}

void sonde_census_update(void)
{
    sonde_baselines_update(sonde_followed_proof());
    has_changed = true;
}

static void add_evidence(Evidence *evidence, const SondeFollowed *object, int64_t first_ns,
                         int64_t trial_ns, SondeTrial trial)
{
    if (object->born_ns >= trial_ns)
        return;

    double bytes = sonde_followed_bytes(object);
    double place = (double)(object->born_ns - first_ns) / (trial_ns - first_ns);
    evidence->parts[MIN((int)(place * SONDE_SURVIVOR_PARTS), SONDE_SURVIVOR_PARTS - 1)] += bytes;
    evidence->samples++;
    evidence->baseline_bytes = sonde_alloc_site_at(object->site)->baselines[trial].chosen;
    if (object->born_ns >= sonde_baseline_for(trial).time_ns)
        evidence->new_bytes += bytes;
}

static void tally_survivor(Tally *tally, const SondeFollowed *object, SondeProof proof)
{
    tally->live_bytes += sonde_followed_bytes(object);
    tally->live_objects += object->objects;
    tally->early_bytes += object->was_early ? sonde_followed_bytes(object) : 0;
    tally->collections = MAX(tally->collections, object->collections_survived);
    tally->stack = object->stack;
    add_evidence(&tally->checked, object, tally->first_ns, proof.checked_ns, SONDE_TRIAL_CHECK);
    add_evidence(&tally->seen, object, tally->first_ns, proof.survivor_before_ns,
                 SONDE_TRIAL_COLLECTION);
}

/* One for each site, to be freed; nullptr without memory. */
static Tally *tally_sites(SondeProof proof)
{
    Tally *tallies = calloc(sonde_alloc_sites_limit(), sizeof *tallies);
    size_t n;
    const SondeFollowed *objects = sonde_followed(&n);

    for (size_t i = 0; tallies && i < n; i++) {
        Tally *tally = &tallies[objects[i].site];
        if (!tally->first_ns || objects[i].born_ns < tally->first_ns)
            tally->first_ns = objects[i].born_ns;
    }
    for (size_t i = 0; tallies && i < n; i++)
        if (objects[i].born_ns < proof.survivor_before_ns)
            tally_survivor(&tallies[objects[i].site], &objects[i], proof);
    return tallies;
}

static void record_site(const SondeAllocationSite *site, const Tally *tally)
{
    uint32_t stack =
        tally->seen.samples >= SONDE_LEAK_MIN_SAMPLES ? sonde_kept_id(tally->stack) : 0;

    sonde_recorder_event(
        &sites_type,
        (int64_t[]){site->key.class, site->key.frame, site->key.owner, stack,
                    llround(tally->live_bytes), llround(tally->live_objects), tally->collections,
                    tally->first_ns, llround(tally->early_bytes), llround(site->lost.bytes),
                    llround(site->lost.most_bytes), site->lost.first_ns, site->lost.life_ns,
                    EVIDENCE_VALUES(tally->checked), EVIDENCE_VALUES(tally->seen)});
}

static void record_times(SondeProof proof)
{
    SondeBaseline baseline = sonde_baseline_for(SONDE_TRIAL_CHECK);

    sonde_recorder_event(
        &census_type,
        (int64_t[]){begin_ns, MAX(begin_ns, proof.survivor_before_ns),
                    MAX(begin_ns, proof.long_lived_before_ns), MAX(begin_ns, proof.checked_ns),
                    MAX(begin_ns, baseline.time_ns),
                    MAX(begin_ns, sonde_baseline_for(SONDE_TRIAL_COLLECTION).time_ns),
                    baseline.trial != SONDE_TRIAL_CHECK, MAX(begin_ns, proof.reachable_ns)});
}

void sonde_census_record(bool now)
{
    SondeProof proof = sonde_followed_proof();

    sonde_baselines_update(proof);
    Tally *tallies =
        has_changed && (now || sonde_now_ns() >= next_record_ns) ? tally_sites(proof) : nullptr;
    if (!tallies)
        return;
    record_times(proof);
    sonde_recorder_event(&sites_type, nullptr);
    next_record_ns = sonde_now_ns();
    for (uint32_t number = 1; number < sonde_alloc_sites_limit(); number++) {
        if (tallies[number].live_bytes > 0) {
            record_site(sonde_alloc_site_at(number), &tallies[number]);
            next_record_ns += ROW_COST_NS;
        }
    }
    has_changed = false;
    free(tallies);
}

bool sonde_census_has_doubt(void)
{
    uint32_t *counts = calloc(sonde_alloc_sites_limit(), sizeof *counts);
    int64_t from_ns = sonde_baseline_for(SONDE_TRIAL_CHECK).time_ns;
    int64_t until_ns = sonde_now_ns() - SUSPICIOUS_AGE_NS;
    size_t n;
    const SondeFollowed *objects = sonde_followed(&n);
    bool has_doubt = false;

    for (size_t i = 0; counts && !has_doubt && i < n; i++)
        has_doubt = objects[i].born_ns >= from_ns && objects[i].born_ns < until_ns &&
                    ++counts[objects[i].site] == SONDE_LEAK_MIN_SAMPLES;
    free(counts);
    return has_doubt;
}
