/* samples.c: the events that have a stack, and the settings that say what they weigh. */
#include <math.h>
#include <stdckdint.h>

#include <sonde/table.h>
#include <sonde/text.h>

#include "importer.h"

/* async-profiler writes an interval of 0 for these. */
#define DEFAULT_CPU_INTERVAL_NS (10 * SONDE_MS)
#define DEFAULT_WALL_INTERVAL_NS (50 * SONDE_MS)

/* The JDK writes "20 ms", and async-profiler nanoseconds. */
static int64_t parse_interval(const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, " ", 2);
    g_autofree char *text =
        *parts ? g_strconcat(parts[0], parts[1] ? parts[1] : "ns", nullptr) : nullptr;
    int64_t ns;

    return text && sonde_parse_duration(text, &ns) ? ns : 0;
}

static void on_setting(JfrImporter *importer, const JfrRecord *event)
{
    static const char *const clocks[] = {"cpu", "itimer", "ctimer", "cpu-clock", "wall", nullptr};
    g_autofree char *name = jfr_text(importer->chunk, event, JFR_NAME);
    g_autofree char *value = jfr_text(importer->chunk, event, JFR_VALUE);
    const JfrType *subject = jfr_type(importer->chunk, jfr_number(event, JFR_ID));
    bool of_samples = subject && g_str_equal(subject->name, "jdk.ExecutionSample");
    bool of_native = subject && g_str_equal(subject->name, "jdk.NativeMethodSample");
    JfrSettings *settings = &importer->settings;
    int64_t interval = parse_interval(value);

    if (settings->async_profiler && g_str_equal(name, "event")) {
        settings->has_wall |= g_str_equal(value, "wall");
        settings->has_cpu = *value && !g_str_equal(value, "wall");
        settings->timed_event = g_strv_contains(clocks, value);
    } else if (of_samples && g_str_equal(name, "wall")) {
        settings->has_wall = true;
        settings->wall_interval_ns = interval;
    } else if (of_samples && interval &&
               (g_str_equal(name, "period") || g_str_equal(name, "interval"))) {
        settings->interval_ns = interval;
    } else if (of_native && interval && g_str_equal(name, "period")) {
        settings->native_interval_ns = interval;
    }
}

static int64_t cpu_interval(const JfrSettings *settings)
{
    if (!settings->async_profiler)
        return settings->interval_ns;
    return !settings->timed_event  ? 0
           : settings->interval_ns ? settings->interval_ns
                                   : DEFAULT_CPU_INTERVAL_NS;
}

static int64_t wall_interval(const JfrSettings *settings)
{
    if (settings->wall_interval_ns)
        return settings->wall_interval_ns;
    return settings->interval_ns && !settings->has_cpu ? settings->interval_ns
           : settings->has_wall                        ? DEFAULT_WALL_INTERVAL_NS
                                                       : 0;
}

static SondeSample sample_of(JfrImporter *importer, const JfrRecord *event)
{
    JfrSlot thread = event->type->slots[JFR_SAMPLED_THREAD] ? JFR_SAMPLED_THREAD : JFR_EVENT_THREAD;

    return (SondeSample){jfr_time(importer, event), .count = 1,
                         .thread = jfr_thread(importer, event, thread),
                         .stack = jfr_stack(importer, event)};
}

static void add(JfrImporter *importer, SondeMeasure measure, SondeSample sample, int64_t weight)
{
    sample.weight = MAX(weight, 0);
    if (importer->wanted & 1U << measure)
        sonde_profile_add_samples(importer->profile, measure, &sample, 1);
}

static void add_ticks(JfrImporter *importer, SondeMeasure measure, SondeSample sample,
                      int64_t interval_ns, uint32_t state)
{
    int64_t weight;

    if (interval_ns <= 0 || ckd_mul(&weight, interval_ns, sample.count))
        weight = 0;
    sample.label = weight ? state : importer->counted;
    add(importer, measure, sample, weight);
}

static const char *string_at(const JfrImporter *importer, uint32_t id)
{
    return id ? importer->dictionary->strings.items[id] : "";
}

static void on_wall_sample(JfrImporter *importer, const JfrRecord *event)
{
    bool asleep =
        g_str_equal(string_at(importer, jfr_string(importer, event, JFR_STATE)), "STATE_SLEEPING");
    SondeSample sample = sample_of(importer, event);

    sample.count = MAX(jfr_number(event, JFR_SAMPLES), 1);
    add_ticks(importer, SONDE_MEASURE_WALL, sample, wall_interval(&importer->settings),
              asleep ? importer->asleep : importer->awake);
}

/* With both samplers on, async-profiler 3 marks the CPU's samples STATE_DEFAULT. Earlier releases
 * mix them with the running threads of the wall clock's, so there both measures get those. */
static void on_async_sample(JfrImporter *importer, const JfrRecord *event)
{
    const JfrSettings *settings = &importer->settings;
    const char *state = string_at(importer, jfr_string(importer, event, JFR_STATE));
    bool only_cpu = !settings->has_wall || g_str_equal(state, "STATE_DEFAULT");

    if (only_cpu || (settings->has_cpu && !importer->marks_cpu_samples &&
                     !g_str_equal(state, "STATE_SLEEPING")))
        add_ticks(importer, SONDE_MEASURE_CPU, sample_of(importer, event), cpu_interval(settings),
                  0);
    if (!only_cpu)
        on_wall_sample(importer, event);
}

static void on_execution_sample(JfrImporter *importer, const JfrRecord *event)
{
    if (importer->settings.async_profiler) {
        on_async_sample(importer, event);
        return;
    }
    SondeSample sample = sample_of(importer, event);
    if (!importer->has_cpu_time_events)
        add_ticks(importer, SONDE_MEASURE_CPU, sample, importer->settings.interval_ns, 0);
    add_ticks(importer, SONDE_MEASURE_WALL, sample, importer->settings.interval_ns, importer->java);
}

static void on_native_sample(JfrImporter *importer, const JfrRecord *event)
{
    add_ticks(importer, SONDE_MEASURE_WALL, sample_of(importer, event),
              importer->settings.native_interval_ns, importer->native);
}

static void on_cpu_time_sample(JfrImporter *importer, const JfrRecord *event)
{
    add_ticks(importer, SONDE_MEASURE_CPU, sample_of(importer, event),
              jfr_duration(importer, jfr_number(event, JFR_SAMPLING_PERIOD)), 0);
}

static void on_lost_samples(JfrImporter *importer, const JfrRecord *event)
{
    importer->lost_samples =
        sonde_sum(importer->lost_samples, MAX(jfr_number(event, JFR_LOST_SAMPLES), 0));
}

/* An event stands for `bytes`. Without the object's size, their number is unknown. */
static void add_allocation(JfrImporter *importer, const JfrRecord *event, int64_t bytes,
                           int64_t size)
{
    SondeSample sample = sample_of(importer, event);

    sample.label = jfr_class(importer, event, JFR_OBJECT_CLASS);
    sample.count = size > 0 ? MAX(bytes / size, 1) : 0;
    add(importer, SONDE_MEASURE_ALLOC, sample, bytes);
}

static void on_tlab_allocation(JfrImporter *importer, const JfrRecord *event)
{
    int64_t size = jfr_number(event, JFR_ALLOCATION_SIZE);
    add_allocation(importer, event, MAX(jfr_number(event, JFR_TLAB_SIZE), size), size);
}

/* These are a selection of the TLAB events. Datadog's have a size, and a factor for a weight. */
static void on_allocation_sample(JfrImporter *importer, const JfrRecord *event)
{
    int64_t size = jfr_number(event, JFR_SIZE);
    double bytes = jfr_real(event, JFR_WEIGHT) * (size > 0 ? size : 1);

    if (!importer->has_tlab_events && bytes >= 0 && bytes < 9e18)
        add_allocation(importer, event, llround(bytes), size);
}

/* The agent's event of the same name. JFR knows only a monitor's last owner, and not its stack. */
static const SondeField wait_fields[] = {
    {"time_ns", SONDE_FIELD_TIME},   {"duration_ns", SONDE_FIELD_NUMBER},
    {"wait_ns", SONDE_FIELD_NUMBER}, {"count", SONDE_FIELD_NUMBER},
    {"class", SONDE_FIELD_STRING},   {"waiter", SONDE_FIELD_THREAD},
    {"stack", SONDE_FIELD_STACK},    {"owner", SONDE_FIELD_THREAD},
};
static const SondeEventType wait_type = {"lock_wait", SONDE_KEEP_DETAIL, wait_fields,
                                         G_N_ELEMENTS(wait_fields)};

static void add_wait(JfrImporter *importer, const JfrRecord *event, uint32_t class_name)
{
    SondeSample sample = sample_of(importer, event);
    int64_t wait_ns = jfr_duration(importer, MAX(jfr_number(event, JFR_DURATION), 0));
    int64_t values[] = {sample.time_ns, wait_ns,
                        wait_ns,        1,
                        class_name,     sample.thread,
                        sample.stack,   jfr_thread(importer, event, JFR_PREVIOUS_OWNER)};

    sample.label = class_name;
    add(importer, SONDE_MEASURE_LOCKS, sample, wait_ns);
    sonde_profile_add_event(importer->profile, &wait_type, values);
}

static void on_monitor_enter(JfrImporter *importer, const JfrRecord *event)
{
    add_wait(importer, event, jfr_class(importer, event, JFR_MONITOR_CLASS));
}

/* Threads also park on conditions, queues and futures, which is idleness and not contention. */
static void on_park(JfrImporter *importer, const JfrRecord *event)
{
    uint32_t blocker = jfr_class(importer, event, JFR_PARKED_CLASS);
    const char *name = string_at(importer, blocker);

    if (g_str_has_prefix(name, "java.util.concurrent.locks.") && !strstr(name, "Condition"))
        add_wait(importer, event, blocker);
}

static void on_exception(JfrImporter *importer, const JfrRecord *event)
{
    SondeSample sample = sample_of(importer, event);

    sample.label = jfr_class(importer, event, JFR_THROWN_CLASS);
    add(importer, SONDE_MEASURE_EXCEPTIONS, sample, 1);
}

const JfrHandler jfr_sample_handlers[] = {
    {"jdk.ActiveSetting", on_setting, JFR_EVERYTHING, true},
    {"jdk.ExecutionSample", on_execution_sample, JFR_GIVES(CPU) | JFR_GIVES(WALL)},
    {"jdk.NativeMethodSample", on_native_sample, JFR_GIVES(WALL)},
    {"jdk.CPUTimeSample", on_cpu_time_sample, JFR_GIVES(CPU)},
    {"jdk.CPUTimeSamplesLost", on_lost_samples, JFR_GIVES(CPU)},
    {"profiler.WallClockSample", on_wall_sample, JFR_GIVES(WALL)},
    {"jdk.ObjectAllocationInNewTLAB", on_tlab_allocation, JFR_GIVES(ALLOC)},
    {"jdk.ObjectAllocationOutsideTLAB", on_tlab_allocation, JFR_GIVES(ALLOC)},
    {"jdk.ObjectAllocationSample", on_allocation_sample, JFR_GIVES(ALLOC)},
    {"jdk.JavaMonitorEnter", on_monitor_enter, JFR_GIVES(LOCKS)},
    {"jdk.ThreadPark", on_park, JFR_GIVES(LOCKS)},
    {"jdk.JavaExceptionThrow", on_exception, JFR_GIVES(EXCEPTIONS)},
    {nullptr},
};
