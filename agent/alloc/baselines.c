#include "alloc/baselines.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/followed.h"
#include "alloc/sites.h"

#define MIN_AGE_NS (5 * SONDE_SECOND)

static int64_t begin_ns;
static struct {
    int64_t last_ns, earlier_ns, later_ns;
    SondeBaseline chosen;
} trials[SONDE_N_TRIALS];

void sonde_baselines_begin(int64_t now_ns)
{
    begin_ns = now_ns;
    memset(trials, 0, sizeof trials);
}

/* Too recent a one shows no growth, and too old a one shows a cache's filling. */
static bool suits(int64_t baseline_ns, int64_t time_ns)
{
    int64_t span_ns = time_ns - begin_ns;

    return baseline_ns >= begin_ns + span_ns / 4 &&
           baseline_ns <= time_ns - MAX(MIN_AGE_NS, span_ns / 5);
}

/* Takes the closest that suits. */
static void choose(SondeTrial trial, int64_t time_ns)
{
    trials[trial].chosen = (SondeBaseline){};
    for (SondeTrial from = trial; from < SONDE_N_TRIALS; from++) {
        bool is_later = suits(trials[from].later_ns, time_ns);
        if (!is_later && !suits(trials[from].earlier_ns, time_ns))
            continue;

        trials[trial].chosen =
            (SondeBaseline){is_later ? trials[from].later_ns : trials[from].earlier_ns, from};
        for (uint32_t number = 1; number < sonde_alloc_sites_limit(); number++) {
            SondeBaselineBytes *bytes = sonde_alloc_site_at(number)->baselines;
            bytes[trial].chosen = is_later ? bytes[from].later : bytes[from].earlier;
        }
        return;
    }
}

static void take(SondeTrial trial, int64_t time_ns)
{
    size_t n;
    const SondeFollowed *objects = sonde_followed(&n);

    trials[trial].earlier_ns = trials[trial].later_ns;
    trials[trial].later_ns = time_ns;
    for (uint32_t number = 1; number < sonde_alloc_sites_limit(); number++) {
        SondeBaselineBytes *bytes = &sonde_alloc_site_at(number)->baselines[trial];
        bytes->earlier = bytes->later;
        bytes->later = 0;
    }
    for (size_t i = 0; i < n; i++)
        if (objects[i].born_ns < time_ns)
            sonde_alloc_site_at(objects[i].site)->baselines[trial].later +=
                (float)sonde_followed_bytes(&objects[i]);
}

void sonde_baselines_update(SondeProof proof)
{
    const int64_t times[SONDE_N_TRIALS] = {proof.checked_ns, proof.survivor_before_ns,
                                           sonde_now_ns()};

    for (SondeTrial trial = 0; trial < SONDE_N_TRIALS; trial++) {
        int64_t time_ns = times[trial], gap_ns = MAX(MIN_AGE_NS, (time_ns - begin_ns) / 4);
        if (time_ns <= MAX(begin_ns, trials[trial].last_ns))
            continue;
        trials[trial].last_ns = time_ns;
        if (trial != SONDE_TRIAL_NONE)
            choose(trial, time_ns);
        if (time_ns >= MAX(begin_ns, trials[trial].later_ns) + gap_ns)
            take(trial, time_ns);
    }
}

SondeBaseline sonde_baseline_for(SondeTrial trial)
{
    return trials[trial].chosen;
}
