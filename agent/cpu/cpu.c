/* The `cpu` mode: chooses a sampler, and keeps the summary's counts. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "collector.h"
#include "cpu/sampler.h"
#include "recorder.h"
#include "vm/raw.h"
#include "vm/stack.h"
#include "vm/vmstructs.h"

#define DEFAULT_INTERVAL_NS (10 * SONDE_MS)
#define MIN_INTERVAL_NS (100 * SONDE_US)

static const SondeSampler *sampler;
static struct {
    int64_t taken, broken, lost;
} counts;

void sonde_cpu_record(JNIEnv *jni, SondeSample *sample, const uint64_t *words, size_t n_words)
{
    sample->stack = sonde_stack_decode(jni, words, n_words);
    sample->count = 1;
    sonde_recorder_sample(SONDE_MEASURE_CPU, sample);
    counts.taken++;
    counts.broken += sonde_stack_is_broken(words, n_words);
}

static void record_under_note(SondeSample sample, SondeNote note)
{
    sample.stack = sonde_dictionary_push(sonde_recorder_dictionary(), 0, sonde_note_frame(note));
    sonde_recorder_sample(SONDE_MEASURE_CPU, &sample);
}

void sonde_cpu_record_lost(SondeSample sample)
{
    record_under_note(sample, SONDE_NOTE_LOST);
    counts.lost += sample.count;
}

void sonde_cpu_record_unsampled(SondeSample sample)
{
    record_under_note(sample, SONDE_NOTE_NOT_SAMPLED);
}

static void tick(JNIEnv *jni)
{
    sonde_recorder_property("cpu_sampler", "%s", sampler->describe());
    sonde_recorder_property("samples_taken", "%" PRId64, counts.taken);
    sonde_recorder_property("samples_broken", "%" PRId64, counts.broken);
    sonde_recorder_property("samples_lost", "%" PRId64, counts.lost);
    sonde_recorder_property("warning_samples_lost", "%s",
                            counts.lost
                                ? "Samples came faster than the agent could store them, and "
                                  "their time is under “[lost]”. Use a longer interval."
                                : "");
}

/* Without this flag, compilers note the method and line only at safepoints. It costs no speed, and
 * has to be set before code is compiled. */
static void load(const SondeOptions *options)
{
    bool *flag = sonde_vm_flag("DebugNonSafepoints");
    if (flag && sonde_vm_flag_is_default("DebugNonSafepoints"))
        *flag = true;
}

static void warn_of_bias(const char *obstacle)
{
    static const char bias[] = "CPU samples come from JVMTI: they fall on safepoints, which "
                               "misplaces hot loops, and have no native frames.";
    if (sampler != &sonde_jvmti_sampler)
        sonde_recorder_property("warning_cpu_sampler", "%s", "");
    else if (obstacle)
        sonde_recorder_property("warning_cpu_sampler", "%s The stack walker lacks %s.", bias,
                                obstacle);
    else
        sonde_recorder_property("warning_cpu_sampler", "%s", bias);
}

/* A perf event makes each of its thread's context switches dearer, so it serves only where timers
 * are too coarse. A filter on system calls, such as systemd's, may answer perf_event_open by
 * killing. */
static bool is_perf_worth_it(int64_t interval_ns)
{
    struct timespec tick;

    return clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 && interval_ns < tick.tv_nsec &&
           prctl(PR_GET_SECCOMP) <= 0;
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    const char *choice = sonde_options_text(options, "sampler");
    if (!choice)
        choice = "auto";
    bool wants_jvmti = strcmp(choice, "jvmti") == 0, is_auto = strcmp(choice, "auto") == 0;
    bool wants_perf = strcmp(choice, "perf") == 0;
    if (!is_auto && !wants_jvmti && !wants_perf && strcmp(choice, "timers") != 0)
        return sonde_fail(error, -EINVAL,
                          "There is no sampler “%s”. Use auto, perf, timers or jvmti.", choice);

    SondeSampling sampling = {
        MAX(sonde_options_number(options, "interval", DEFAULT_INTERVAL_NS), MIN_INTERVAL_NS)};
    sampling.may_use_perf = wants_perf || (is_auto && is_perf_worth_it(sampling.interval_ns));
    sampler = sonde_stacks_init(jni) && !wants_jvmti ? &sonde_signal_sampler : &sonde_jvmti_sampler;
    int err = sampler->start(jni, sampling, error);
    if (err)
        return err;
    sonde_recorder_property("cpu_interval_ns", "%" PRId64, sampling.interval_ns);
    warn_of_bias(sonde_stacks_obstacle());
    tick(jni);
    return 0;
}

static void stop(JNIEnv *jni, bool exiting)
{
    sampler->stop(jni, exiting);
    tick(jni);
}

static void drain(JNIEnv *jni)
{
    sampler->drain(jni);
}

static void reset(JNIEnv *jni)
{
    memset(&counts, 0, sizeof counts);
    if (sampler)
        tick(jni);
}

const SondeCollector sonde_cpu_collector = {
    .name = "cpu",
    .load = load,
    .start = start,
    .stop = stop,
    .drain = drain,
    .tick = tick,
    .reset = reset,
};
