/* telemetry.c: the collector that is always on: gauges each second, and each garbage collection. */
#include <stdio.h>
#include <string.h>

#include <sonde/clock.h>

#include "collector.h"
#include "history.h"
#include "recorder.h"
#include "telemetry/allocated.h"
#include "telemetry/beans.h"
#include "telemetry/collections.h"
#include "telemetry/identity.h"
#include "telemetry/load.h"
#include "telemetry/pauses.h"
#include "telemetry/proc.h"
#include "vm/counters.h"

static bool has_ticked;
static struct {
    SondeCounter threads, daemon_threads;
    SondeCounter loaded[2], unloaded[2]; /* from class files, and from the shared archive */
    SondeCounter safepoints, safepoint_ns, to_safepoint_ns;
} counters;

static void find_counters(void)
{
    counters.threads = sonde_vm_counter("java.threads.live");
    counters.daemon_threads = sonde_vm_counter("java.threads.daemon");
    counters.loaded[0] = sonde_vm_counter("java.cls.loadedClasses");
    counters.loaded[1] = sonde_vm_counter("java.cls.sharedLoadedClasses");
    counters.unloaded[0] = sonde_vm_counter("java.cls.unloadedClasses");
    counters.unloaded[1] = sonde_vm_counter("java.cls.sharedUnloadedClasses");
    counters.safepoints = sonde_vm_counter("sun.rt.safepoints");
    counters.safepoint_ns = sonde_vm_counter("sun.rt.safepointTime");
    counters.to_safepoint_ns = sonde_vm_counter("sun.rt.safepointSyncTime");
    if (!counters.threads)
        sonde_recorder_property("warning_counters",
                                "This JVM keeps no performance counters (-XX:-UsePerfData), so the "
                                "causes of collections and the time to safepoint are unknown, and "
                                "the number of classes may be.");
}

static int64_t add(int64_t a, int64_t b)
{
    return a == SONDE_UNKNOWN || b == SONDE_UNKNOWN ? SONDE_UNKNOWN : a + b;
}

static void record_usage(const char *prefix, SondeUsage usage)
{
    const char *const suffixes[] = {"used_bytes", "allocated_bytes", "limit_bytes"};
    const int64_t values[] = {usage.used_bytes, usage.allocated_bytes, usage.limit_bytes};

    for (size_t i = 0; i < SONDE_COUNT(values); i++) {
        char name[160];
        snprintf(name, sizeof name, "%s%s", prefix, suffixes[i]);
        sonde_recorder_gauge(name, values[i]);
    }
}

static void record_pools(JNIEnv *jni)
{
    size_t n;
    const SondePool *pools = sonde_beans_pools(&n);
    SondeUsage nonheap = {};

    for (const SondePool *pool = pools; pool < pools + n; pool++) {
        SondeUsage usage = sonde_beans_pool_usage(jni, pool);
        char prefix[128];
        snprintf(prefix, sizeof prefix, "%s_pool:%s:", pool->is_heap ? "heap" : "nonheap",
                 pool->name);
        record_usage(prefix, usage);
        /* Metaspace includes the class space, which the JVM's own total thus counts twice. */
        if (!pool->is_heap && strcmp(pool->name, "Compressed Class Space") != 0)
            nonheap = (SondeUsage){add(nonheap.used_bytes, usage.used_bytes),
                                   add(nonheap.allocated_bytes, usage.allocated_bytes),
                                   add(nonheap.limit_bytes, usage.limit_bytes)};
    }
    record_usage("nonheap_", nonheap);
}

static void record_heap(JNIEnv *jni)
{
    record_usage("heap_", sonde_heap_usage(jni));
    sonde_recorder_gauge("allocated_total_bytes", sonde_allocated_record(jni));
    sonde_recorder_gauge("heap_after_gc_bytes", sonde_collections()->after_bytes);
}

static void record_counts(JNIEnv *jni, bool has_beans)
{
    if (counters.loaded[0] && counters.loaded[1] && counters.unloaded[0] && counters.unloaded[1])
        sonde_recorder_gauge("classes", *counters.loaded[0] + *counters.loaded[1] -
                                            *counters.unloaded[0] - *counters.unloaded[1]);
    else if (has_beans)
        sonde_recorder_gauge("classes", sonde_beans_classes(jni));
    sonde_recorder_gauge("threads", !counters.threads && has_beans
                                        ? sonde_beans_threads(jni)
                                        : sonde_counter_read(counters.threads));
    sonde_recorder_gauge("daemon_threads", sonde_counter_read(counters.daemon_threads));
    sonde_recorder_gauge("safepoints", sonde_counter_read(counters.safepoints));
    sonde_recorder_gauge("safepoint_total_ns", sonde_counter_read(counters.safepoint_ns));
    sonde_recorder_gauge("to_safepoint_total_ns", sonde_counter_read(counters.to_safepoint_ns));
}

static void record_own_cost(void)
{
    sonde_recorder_property("agent_cpu_ns", "%lld", (long long)sonde_own_cpu_ns());
    sonde_recorder_property("agent_history_bytes", "%zu", sonde_history_bytes());
}

static void tick(JNIEnv *jni)
{
    /* What can wait is left until now, away from the JVM's start-up. */
    if (!has_ticked) {
        find_counters();
        sonde_identity_record(jni);
        has_ticked = true;
    }

    bool has_beans = sonde_beans_ready(jni);
    const char *obstacle = sonde_beans_obstacle();
    sonde_recorder_property("warning_pools", "%s", obstacle ? obstacle : "");

    sonde_load_record(jni);
    record_heap(jni);
    if (has_beans)
        record_pools(jni);
    record_counts(jni, has_beans);
    sonde_recorder_gauge("resident_bytes", sonde_resident_bytes());
    record_own_cost();
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    sonde_load_start();
    if (sonde_pauses_start())
        sonde_recorder_property("warning_pauses",
                                "This JVM does not tell of its garbage collections.");
    sonde_allocated_start(jni);
    return 0;
}

static void stop(JNIEnv *jni, bool exiting)
{
    sonde_allocated_record(jni);
    if (!exiting)
        sonde_pauses_stop();
    sonde_collections_drain(jni);
}

const SondeCollector sonde_telemetry_collector = {
    .name = "telemetry",
    .always_on = true,
    .start = start,
    .stop = stop,
    .drain = sonde_collections_drain,
    .tick = tick,
};
