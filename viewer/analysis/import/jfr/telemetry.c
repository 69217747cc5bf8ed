/* telemetry.c: collections, gauges and properties, under the names that the agent gives them. */
#include <math.h>

#include <sonde/table.h>

#include "importer.h"

enum {
    TIME,
    PAUSE,
    COLLECTOR,
    CAUSE,
    BEFORE,
    AFTER,
    N_FIELDS
};

typedef struct {
    int64_t values[N_FIELDS];
} Collection;

typedef struct {
    int64_t time_ns, value;
    const char *gauge;
} Reading;

static void note(JfrImporter *importer, const JfrRecord *event, const char *gauge, int64_t value)
{
    Reading reading = {jfr_time(importer, event), value, gauge};

    if (value >= 0)
        g_array_append_val(importer->readings, reading);
}

static Collection *collection_of(JfrImporter *importer, const JfrRecord *event)
{
    static const Collection unknown = {
        {SONDE_UNKNOWN, SONDE_UNKNOWN, 0, 0, SONDE_UNKNOWN, SONDE_UNKNOWN}};
    int64_t id = jfr_number(event, JFR_GC_ID);
    uint32_t place = sonde_index_get(&importer->collection_places, id);

    if (!place) {
        place = g_array_append_val(importer->collections, unknown)->len;
        sonde_index_put(&importer->collection_places, id, place);
    }
    return &g_array_index(importer->collections, Collection, place - 1);
}

static void on_collection(JfrImporter *importer, const JfrRecord *event)
{
    /* A number that comes again is another JVM's, in files that were joined. */
    if (collection_of(importer, event)->values[TIME] != SONDE_UNKNOWN)
        sonde_index_remove(&importer->collection_places, jfr_number(event, JFR_GC_ID));

    int64_t *values = collection_of(importer, event)->values;
    values[TIME] = jfr_time(importer, event);
    values[PAUSE] = jfr_duration(importer, jfr_number(event, JFR_SUM_OF_PAUSES));
    values[COLLECTOR] = jfr_string(importer, event, JFR_NAME);
    values[CAUSE] = jfr_string(importer, event, JFR_CAUSE);
}

static void on_heap_summary(JfrImporter *importer, const JfrRecord *event)
{
    g_autofree char *when = jfr_text(importer->chunk, event, JFR_WHEN);
    bool after = g_str_has_prefix(when, "After");
    int64_t used = jfr_number(event, JFR_HEAP_USED);
    JfrRecord space;

    collection_of(importer, event)->values[after ? AFTER : BEFORE] = used;
    note(importer, event, "heap_used_bytes", used);
    if (after)
        note(importer, event, "heap_after_gc_bytes", used);
    if (jfr_follow(importer->chunk, event, JFR_HEAP_SPACE, &space)) {
        note(importer, event, "heap_allocated_bytes", jfr_number(&space, JFR_COMMITTED_SIZE));
        note(importer, event, "heap_limit_bytes", importer->heap_limit_bytes);
    }
}

static void on_heap_usage(JfrImporter *importer, const JfrRecord *event)
{
    note(importer, event, "heap_used_bytes", jfr_number(event, JFR_USED));
    note(importer, event, "heap_allocated_bytes", jfr_number(event, JFR_COMMITTED));
    note(importer, event, "heap_limit_bytes", jfr_number(event, JFR_MAX));
}

static void on_heap_configuration(JfrImporter *importer, const JfrRecord *event)
{
    importer->heap_limit_bytes = jfr_number(event, JFR_MAX_SIZE);
}

static int64_t millionths(double share)
{
    return share >= 0 && share <= 2 ? llround(MIN(share, 1) * 1e6) : SONDE_UNKNOWN;
}

static void on_cpu_load(JfrImporter *importer, const JfrRecord *event)
{
    note(importer, event, "cpu_ppm",
         millionths(jfr_real(event, JFR_JVM_USER) + jfr_real(event, JFR_JVM_SYSTEM)));
    note(importer, event, "system_cpu_ppm", millionths(jfr_real(event, JFR_MACHINE_TOTAL)));
}

static void on_threads(JfrImporter *importer, const JfrRecord *event)
{
    note(importer, event, "threads", jfr_number(event, JFR_ACTIVE_COUNT));
    note(importer, event, "daemon_threads", jfr_number(event, JFR_DAEMON_COUNT));
}

static void on_classes(JfrImporter *importer, const JfrRecord *event)
{
    int64_t unloaded = MAX(jfr_number(event, JFR_UNLOADED_CLASS_COUNT), 0);
    note(importer, event, "classes",
         sonde_sum(jfr_number(event, JFR_LOADED_CLASS_COUNT), -unloaded));
}

static void on_resident_size(JfrImporter *importer, const JfrRecord *event)
{
    note(importer, event, "resident_bytes", jfr_number(event, JFR_SIZE));
}

static void on_data_loss(JfrImporter *importer, const JfrRecord *event)
{
    importer->lost_bytes = sonde_sum(importer->lost_bytes, MAX(jfr_number(event, JFR_AMOUNT), 0));
}

static void on_information(JfrImporter *importer, const JfrRecord *event)
{
    static const struct {
        const char *key;
        JfrSlot slot;
        bool is_number;
    } properties[] = {{"jvm", JFR_JVM_NAME},           {"java_version", JFR_JVM_VERSION},
                      {"command", JFR_JAVA_ARGUMENTS}, {"flags", JFR_JVM_ARGUMENTS},
                      {"pid", JFR_PID, true},          {"cpus", JFR_HW_THREADS, true}};

    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        int64_t number = jfr_number(event, properties[i].slot);
        g_autofree char *text = properties[i].is_number
                                    ? g_strdup_printf("%" G_GINT64_FORMAT, number)
                                    : jfr_text(importer->chunk, event, properties[i].slot);
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        if (number != SONDE_UNKNOWN && *valid)
            sonde_profile_set_property(importer->profile, properties[i].key, valid);
    }
}

const JfrHandler jfr_telemetry_handlers[] = {
    {"jdk.GarbageCollection", on_collection, JFR_TELEMETRY},
    {"jdk.GCHeapSummary", on_heap_summary, JFR_TELEMETRY},
    {"jdk.GCHeapMemoryUsage", on_heap_usage, JFR_TELEMETRY},
    {"jdk.GCHeapConfiguration", on_heap_configuration, JFR_TELEMETRY, true},
    {"jdk.CPULoad", on_cpu_load, JFR_TELEMETRY},
    {"jdk.JavaThreadStatistics", on_threads, JFR_TELEMETRY},
    {"jdk.ClassLoadingStatistics", on_classes, JFR_TELEMETRY},
    {"jdk.ResidentSetSize", on_resident_size, JFR_TELEMETRY},
    {"jdk.DataLoss", on_data_loss, JFR_EVERYTHING},
    {"jdk.JVMInformation", on_information, JFR_TELEMETRY},
    {"jdk.CPUInformation", on_information, JFR_TELEMETRY},
    {nullptr},
};

void jfr_telemetry_begin(JfrImporter *importer)
{
    importer->collections = g_array_new(FALSE, FALSE, sizeof(Collection));
    importer->readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    importer->heap_limit_bytes = SONDE_UNKNOWN;
}

/* Both structs start with their time. */
static int earliest_first(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void add_collections(JfrImporter *importer)
{
    static const SondeField fields[N_FIELDS] = {
        {"time_ns", SONDE_FIELD_TIME},        {"pause_ns", SONDE_FIELD_NUMBER},
        {"collector", SONDE_FIELD_STRING},    {"cause", SONDE_FIELD_STRING},
        {"before_bytes", SONDE_FIELD_NUMBER}, {"after_bytes", SONDE_FIELD_NUMBER}};
    static const SondeEventType type = {"gc_pause", SONDE_KEEP_HOUR, fields, N_FIELDS};

    g_array_sort(importer->collections, earliest_first);
    for (unsigned i = 0; i < importer->collections->len; i++) {
        const int64_t *values = g_array_index(importer->collections, Collection, i).values;
        if (values[TIME] != SONDE_UNKNOWN)
            sonde_profile_add_event(importer->profile, &type, values);
    }
}

/* As the agent does, it gives each gauge's last reading of a second at the end of that second. */
static void add_gauges(JfrImporter *importer)
{
    g_array_sort(importer->readings, earliest_first);

    const Reading *readings = (Reading *)importer->readings->data;
    int64_t last_ns = sonde_profile_span(importer->profile).end_ns - 1;
    for (size_t start = 0, end = 0; start < importer->readings->len; start = end) {
        int64_t second = readings[start].time_ns / SONDE_SECOND;
        while (end < importer->readings->len && readings[end].time_ns / SONDE_SECOND == second)
            end++;

        int64_t time_ns = MIN((second + 1) * SONDE_SECOND, MAX(last_ns, readings[end - 1].time_ns));
        for (size_t i = end; i-- > start;) {
            size_t n;
            const SondePoint *points =
                sonde_profile_gauge(importer->profile, readings[i].gauge, &n);
            if (n == 0 || points[n - 1].time_ns < time_ns)
                sonde_profile_add_gauge(importer->profile, readings[i].gauge, time_ns,
                                        readings[i].value);
        }
    }
}

void jfr_telemetry_end(JfrImporter *importer)
{
    add_collections(importer);
    add_gauges(importer);
    g_array_unref(importer->collections);
    g_array_unref(importer->readings);
    sonde_index_clear(&importer->collection_places);
}
