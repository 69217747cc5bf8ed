/* collectors.c: the modes `counting`, `tracing` and `lines`.
 *
 * Each has a filter of its own, and a method gets the fullest probes that any of them asks for.
 * `tracing` and `lines` share the trees. All survive a pause: a call that began without probes
 * never gets them, so taking them out would lose the callers of all that follows. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "agent.h"
#include "collector.h"
#include "recorder.h"
#include "trace/classes.h"
#include "trace/contexts.h"
#include "trace/counters.h"
#include "trace/coverage.h"
#include "trace/harvest.h"
#include "trace/nodes.h"
#include "trace/ticker.h"
#include "vm/threads.h"

#define DEFAULT_MEMORY (64 << 20)
#define MIN_MEMORY (1 << 20)
#define MAX_MEMORY ((int64_t)SONDE_MAX_NODES * (int64_t)SONDE_BYTES_PER_NODE)

typedef struct {
    const char *name;
    SondeTraceFilter *filter; /* nullptr while it is off */
    bool is_in_force;
} Mode;

static Mode modes[SONDE_N_PROBE_KINDS] = {{"counting"}, {"tracing"}, {"lines"}};
static const SondeThreadObserver observer;
static const SondeProbeCosts no_costs, *costs = &no_costs;

static bool has_trees(void)
{
    return modes[SONDE_PROBES_TRACING].filter || modes[SONDE_PROBES_LINES].filter;
}

static bool any_is_on(void)
{
    return has_trees() || modes[SONDE_PROBES_COUNTING].filter;
}

static int open_probe(JNIEnv *jni, SondeError *error)
{
    int err = sonde_classes_open(error);
    if (err)
        return err;
    if (sonde_sites_open() || sonde_arena_open(0))
        return sonde_fail(error, -ENOMEM, "There is no memory for the probes' tables.");
    err = sonde_probe_define(jni, error);
    if (err)
        return err;
    if (sonde_threads_observe(jni, &observer))
        return sonde_fail(error, -EIO, "The JVM does not report its threads.");
    sonde_coverage_clear();
    return 0;
}

static int open_trees(JNIEnv *jni, size_t max_bytes)
{
    int err = sonde_contexts_open(jni, max_bytes);
    if (err)
        return err;
    err = sonde_ticker_start();
    if (err)
        sonde_contexts_close(jni);
    sonde_harvest_start_over();
    return err;
}

static int open_storage(JNIEnv *jni, SondeProbeKind kind, size_t max_bytes, SondeError *error)
{
    int err = any_is_on() ? 0 : open_probe(jni, error);
    if (err)
        return err;

    if (kind == SONDE_PROBES_COUNTING)
        err = sonde_counters_open(max_bytes);
    else if (!has_trees())
        err = open_trees(jni, max_bytes);
    if (err && !any_is_on())
        sonde_threads_unobserve(jni, &observer);
    return err ? sonde_fail(error, err, "“%s” could not start: %s.", modes[kind].name,
                            strerror(-err))
               : 0;
}

static void publish_for(const Mode *mode, const char *key_format, const char *value)
{
    char key[64];

    snprintf(key, sizeof key, key_format, mode->name);
    sonde_recorder_property(key, "%s", value);
}

static void publish_filter(const Mode *mode)
{
    char text[SONDE_MAX_FILTER_TEXT];

    sonde_trace_filter_list(mode->filter, true, text, sizeof text);
    publish_for(mode, "%s_include", text);
    sonde_trace_filter_list(mode->filter, false, text, sizeof text);
    publish_for(mode, "%s_exclude", text);
}

static void publish_unmatched(const Mode *mode)
{
    char patterns[512], text[768] = "";
    int n = sonde_trace_filter_list_unmatched(mode->filter, patterns, sizeof patterns);

    if (n && mode->is_in_force)
        snprintf(text, sizeof text,
                 "For %s, %s %s no class or method loaded so far. A pattern has the full name, as "
                 "in com.shop.*, *.Cart or com.shop.Cart.add.",
                 mode->name, patterns, n == 1 ? "matches" : "match");
    publish_for(mode, "warning_%s_pattern", text);
}

static void put_in_force(JNIEnv *jni, SondeProbeKind kind)
{
    if (modes[kind].is_in_force || !sonde_probe_link(jni))
        return;
    if (kind != SONDE_PROBES_COUNTING)
        costs = sonde_probe_calibrate(jni);
    sonde_classes_set_filter(jni, kind, modes[kind].filter);
    modes[kind].is_in_force = true;
}

static int start(JNIEnv *jni, SondeProbeKind kind, const SondeOptions *options, SondeError *error)
{
    int64_t max_bytes = sonde_options_number(options, "trace-memory", DEFAULT_MEMORY);
    if (max_bytes < MIN_MEMORY || max_bytes > MAX_MEMORY)
        return sonde_fail(error, -EINVAL, "“trace-memory” must be from %dm to %dm.",
                          MIN_MEMORY >> 20, (int)(MAX_MEMORY >> 20));

    SondeTraceFilter *filter;
    int err = sonde_trace_filter_new(options, &filter, error);
    if (err)
        return err;
    err = open_storage(jni, kind, max_bytes, error);
    if (err) {
        sonde_trace_filter_free(filter);
        return err;
    }
    modes[kind].filter = filter;
    publish_filter(&modes[kind]);
    put_in_force(jni, kind);
    return 0;
}

/* The first of the modes that share the trees looks after them. */
static bool keeps_trees(SondeProbeKind kind)
{
    return kind == (modes[SONDE_PROBES_TRACING].filter ? SONDE_PROBES_TRACING : SONDE_PROBES_LINES);
}

static void drain(JNIEnv *jni, SondeProbeKind kind)
{
    put_in_force(jni, kind);
    if (kind == SONDE_PROBES_COUNTING)
        sonde_counters_recycle();
    else if (keeps_trees(kind))
        sonde_harvest_ended(jni, costs);
}

static void report_trees(JNIEnv *jni)
{
    costs = sonde_probe_calibrate(jni);
    sonde_harvest_all(jni, costs);

    sonde_recorder_property("probe_cost",
                            "%.1f ns a hot call, %.1f ns a hot line, %.0f ns a clocked call",
                            costs->call_ns, costs->line_ns, costs->clocked_call_ns);
    sonde_recorder_property("call_tree_bytes", "%zu", sonde_nodes_used_bytes());
    sonde_recorder_property("folded_calls", "%lld", (long long)sonde_harvest_folded_calls());
    if (sonde_contexts_lost_calls())
        sonde_recorder_property("warning_lost_calls",
                                "%lld calls are missing: there was no room for their threads' "
                                "trees. Raise “trace-memory”, or trace fewer methods.",
                                (long long)sonde_contexts_lost_calls());
}

static void tick(JNIEnv *jni, SondeProbeKind kind)
{
    if (kind == SONDE_PROBES_COUNTING)
        sonde_counters_report();
    else if (keeps_trees(kind) && modes[kind].is_in_force)
        report_trees(jni);
    publish_unmatched(&modes[kind]);
    sonde_coverage_publish();
}

static void stop(JNIEnv *jni, SondeProbeKind kind, bool exiting)
{
    Mode *mode = &modes[kind];

    /* The figures end here: while classes are restored, some count and some do not. */
    tick(jni, kind);
    SondeTraceFilter *filter = mode->filter;
    *mode = (Mode){mode->name};
    if (kind != SONDE_PROBES_COUNTING && !has_trees()) {
        sonde_ticker_stop();
        sonde_contexts_close(jni);
    }
    sonde_classes_set_filter(exiting ? nullptr : jni, kind, nullptr);
    sonde_trace_filter_free(filter);

    if (kind == SONDE_PROBES_COUNTING)
        sonde_counters_close();
    if (!any_is_on())
        sonde_threads_unobserve(jni, &observer);
}

static void load(const SondeOptions *options)
{
    if (!sonde_agent_was_attached())
        sonde_classes_open(nullptr);
}

static void reset(JNIEnv *jni)
{
    sonde_harvest_start_over();
    sonde_coverage_repeat();
}

#define MODE(mode, kind)                                                                           \
    static int start_##mode(JNIEnv *jni, const SondeOptions *options, SondeError *error)           \
    {                                                                                              \
        return start(jni, kind, options, error);                                                   \
    }                                                                                              \
    static void stop_##mode(JNIEnv *jni, bool exiting)                                             \
    {                                                                                              \
        stop(jni, kind, exiting);                                                                  \
    }                                                                                              \
    static void drain_##mode(JNIEnv *jni)                                                          \
    {                                                                                              \
        drain(jni, kind);                                                                          \
    }                                                                                              \
    static void tick_##mode(JNIEnv *jni)                                                           \
    {                                                                                              \
        tick(jni, kind);                                                                           \
    }                                                                                              \
    const SondeCollector sonde_##mode##_collector = {                                              \
        .name = #mode,                                                                             \
        .survives_pause = true,                                                                    \
        .load = load,                                                                              \
        .start = start_##mode,                                                                     \
        .stop = stop_##mode,                                                                       \
        .drain = drain_##mode,                                                                     \
        .tick = tick_##mode,                                                                       \
        .reset = reset,                                                                            \
    }

MODE(counting, SONDE_PROBES_COUNTING);
MODE(tracing, SONDE_PROBES_TRACING);
MODE(lines, SONDE_PROBES_LINES);
