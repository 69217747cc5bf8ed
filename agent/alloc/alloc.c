/* alloc.c: the mode that records allocations, and follows the sampled objects. */
#include <errno.h>
#include <math.h>

#include "alloc/census.h"
#include "alloc/chance.h"
#include "alloc/check.h"
#include "alloc/followed.h"
#include "alloc/pace.h"
#include "alloc/sampler.h"
#include "alloc/sites.h"
#include "collector.h"
#include "recorder.h"

static bool may_collect;
static int64_t n_taken, n_lost;

static void record_allocation(JNIEnv *jni, const SondeAllocation *allocation, size_t n_words)
{
    double objects = allocation->objects;
    SondeKept *stack = sonde_kept_new(jni, allocation->words, n_words);
    SondeSample sample = {
        .time_ns = allocation->time_ns,
        .weight = llround(objects * allocation->size),
        .count = (int64_t)(objects + sonde_chance()), /* rounded so that sums are right */
        .thread = sonde_who_id(jni, &allocation->who),
        .stack = sonde_kept_id(stack),
        .label = sonde_allocated_class_label(allocation->class),
    };

    sonde_recorder_sample(SONDE_MEASURE_ALLOC, &sample);
    sonde_pace_count(allocation->size, sample.weight);
    n_taken++;
    if (allocation->watch.weak || allocation->watch.place)
        sonde_followed_add(jni,
                           &(SondeFollowed){allocation->watch, stack, allocation->time_ns,
                                            allocation->size, objects / allocation->follow_share,
                                            sonde_alloc_site_of(sample.label, stack)});
    else
        sonde_kept_unref(stack);
}

static void record_loss(void)
{
    SondeAllocationLoss loss = sonde_alloc_sampler_take_loss();
    uint32_t frame = sonde_note_frame(SONDE_NOTE_LOST);

    if (!loss.samples)
        return;
    n_lost += loss.samples;
    sonde_pace_count(0, loss.bytes);
    sonde_recorder_sample(
        SONDE_MEASURE_ALLOC,
        &(SondeSample){sonde_now_ns(), loss.bytes, loss.objects,
                       .stack = sonde_dictionary_push(sonde_recorder_dictionary(), 0, frame)});
}

static void collect_samples(JNIEnv *jni)
{
    sonde_alloc_sampler_drain(jni, record_allocation);
    record_loss();
    if (sonde_followed_sweep(jni))
        sonde_census_update();
}

static void drain(JNIEnv *jni)
{
    collect_samples(jni);
    if (sonde_pace_adapt())
        sonde_alloc_sampler_set_interval(sonde_pace_interval());
}

static void record_counts(void)
{
    sonde_recorder_property("alloc_samples_taken", "%lld", (long long)n_taken);
    sonde_recorder_property("alloc_samples_lost", "%lld", (long long)n_lost);
    sonde_recorder_property("alloc_interval_bytes", "%d", sonde_pace_interval().recorded);
    if (!sonde_watches_work())
        sonde_recorder_property(
            "warning_alloc_following",
            "Sampled objects are not followed, because this JVM's collector is "
            "not laid out as Sonde knows it. Live bytes are unknown; for leaks, "
            "take a memory snapshot.");
}

static void tick(JNIEnv *jni)
{
    record_counts();
    sonde_census_record(false);
    if (may_collect)
        sonde_check_if_due(jni);
}

static void sum_up(JNIEnv *jni)
{
    sonde_census_record(true);
}

static void forget_objects(JNIEnv *jni)
{
    sonde_followed_clear(jni);
    sonde_alloc_sites_clear();
    sonde_kept_sweep();
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    int64_t wanted = sonde_options_number(options, "alloc-interval", SONDE_UNKNOWN);

    if (wanted > INT32_MAX)
        return sonde_fail(error, -EINVAL, "alloc-interval must be under 2g.");
    may_collect =
        sonde_options_has(options, "leak-check") && !sonde_options_has(options, "no-leak-check");
    sonde_pace_begin(wanted);
    sonde_census_begin();
    sonde_check_begin();
    sonde_watches_begin(jni);

    int err = sonde_alloc_sampler_start(jni, sonde_pace_interval(), error);
    if (err)
        sonde_watches_end(jni);
    return err;
}

static void stop(JNIEnv *jni, bool exiting)
{
    sonde_alloc_sampler_stop(jni);
    collect_samples(jni);
    record_counts();
    sonde_census_record(true);
    if (!exiting) {
        forget_objects(jni);
        sonde_watches_end(jni);
    }
}

static void reset(JNIEnv *jni)
{
    n_taken = n_lost = 0;
    forget_objects(jni);
    sonde_census_begin();
    sonde_check_begin();
    if (sonde_recorder_get_property("alloc_samples_taken"))
        record_counts();
}

const SondeCollector sonde_alloc_collector = {
    .name = "alloc",
    .start = start,
    .stop = stop,
    .drain = drain,
    .tick = tick,
    .sum_up = sum_up,
    .reset = reset,
};
