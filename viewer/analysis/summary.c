/* summary.c: what was recorded, of which JVM, and how much of it. */
#include <sonde/heap.h>
#include <sonde/markers.h>

static void add_measure(SondeTable *table, SondeProfile *profile, SondeMeasure measure,
                        const SondeQuery *query)
{
    static const char *const units[] = {[SONDE_UNIT_NS] = "ns", [SONDE_UNIT_BYTES] = "bytes"};
    const SondeMeasureInfo *info = &sonde_measures[measure];
    g_autofree bool *threads = sonde_query_threads(query, profile);
    SondeRange range = sonde_query_range(query);
    int64_t weight = 0, count = 0;
    size_t n;

    const SondeSample *samples = sonde_profile_samples(profile, measure, &n);
    for (size_t i = 0; i < n; i++) {
        if (threads[samples[i].thread] && sonde_range_holds(range, samples[i].time_ns)) {
            weight = sonde_sum(weight, samples[i].weight);
            count = sonde_sum(count, samples[i].count);
        }
    }
    if (n == 0)
        return;

    g_autofree char *count_key = g_strjoin("_", info->name, info->count_name, nullptr);
    g_autofree char *weight_key = g_strjoin("_", info->name, units[info->unit], nullptr);
    if (!sonde_profile_property(profile, count_key))
        sonde_pairs_add_number(table, count_key,
                               count || !weight || info->unit == SONDE_UNIT_NS ? count
                                                                               : SONDE_UNKNOWN);
    if (units[info->unit] && !sonde_profile_property(profile, weight_key))
        sonde_pairs_add_number(table, weight_key, weight || !count ? weight : SONDE_UNKNOWN);
}

static void add_properties(SondeTable *table, SondeProfile *profile, bool of_system)
{
    size_t n;
    const SondeProperty *properties = sonde_profile_properties(profile, &n);

    for (size_t i = 0; i < n; i++)
        if (g_str_has_prefix(properties[i].key, "property:") == of_system)
            sonde_pairs_add(table, properties[i].key, properties[i].value);
}

/* The time that the totals cover: since the last reset, and without the pauses. */
static void add_duration(SondeTable *table, SondeProfile *profile)
{
    const char *reset = sonde_profile_property(profile, "reset_ns");
    SondeRange span = sonde_profile_span(profile);
    bool is_known = span.end_ns > span.begin_ns;

    if (reset && is_known)
        span.begin_ns = CLAMP(g_ascii_strtoll(reset, nullptr, 10), span.begin_ns, span.end_ns);
    int64_t paused_ns = sonde_paused_ns(profile, span);
    sonde_pairs_add_number(table, "duration_ns",
                           is_known ? sonde_sum(sonde_sum(span.end_ns, -span.begin_ns), -paused_ns)
                                    : SONDE_UNKNOWN);
    if (paused_ns)
        sonde_pairs_add_number(table, "paused_ns", paused_ns);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    g_autoptr(SondeTable) table = sonde_pairs_new("summary");

    add_properties(table, profile, false);
    add_duration(table, profile);
    for (int measure = 0; measure < SONDE_N_MEASURES; measure++)
        add_measure(table, profile, measure, query);
    if (sonde_profile_has_heap(profile) &&
        !sonde_heap_summarise(profile, query, table, cancel, error))
        return nullptr;
    if (sonde_query_get(query, "properties"))
        add_properties(table, profile, true);
    return g_steal_pointer(&table);
}

static const SondeViewOption options[] = {
    {"properties", nullptr, "Also list the system properties"},
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_summary_view = {
    .name = "summary",
    .help = "The JVM, the recording's modes and length, and what was taken and lost",
    .options = options,
    .run = run,
};
