#include "sampled.h"

#include "stacks/builder.h"

SondeStacks *sonde_export_stacks(SondeProfile *profile, const SondeQuery *query, bool by_line,
                                 GCancellable *cancel, GError **error)
{
    by_line &= sonde_query_measure(query, profile, nullptr) != SONDE_MEASURE_TRACED;
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, by_line, cancel, error);

    if (!stacks || stacks->tree.n_nodes > 1)
        return g_steal_pointer(&stacks);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "There are no stacks to export. %s",
                stacks->note ? stacks->note : "");
    return nullptr;
}

static SondeExportSum *find_sum(GArray *sums, SondeIndex *places, SondeExportSum wanted)
{
    uint32_t ids[] = {wanted.node, wanted.thread, wanted.label}, place;
    uint64_t key = sonde_hash(ids, sizeof ids);

    for (; (place = sonde_index_get(places, key)); key++) {
        SondeExportSum *sum = &g_array_index(sums, SondeExportSum, place - 1);
        if (sum->node == wanted.node && sum->thread == wanted.thread && sum->label == wanted.label)
            return sum;
    }
    sonde_index_set(places, key, g_array_append_val(sums, wanted)->len);
    return &g_array_index(sums, SondeExportSum, sums->len - 1);
}

GArray *sonde_export_sums(const SondeStacks *stacks, SondeProfile *profile)
{
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(SondeExportSum));
    bool labelled = sonde_export_label_key(stacks);
    SondeIndex places = {};
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, stacks->measure, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        SondeCost cost;
        SondeExportSum wanted = {sonde_stacks_node_of(stacks, sample, &cost), sample->thread,
                                 labelled ? sample->label : 0};
        if (wanted.node != SONDE_NO_NODE)
            sonde_cost_add(&find_sum(sums, &places, wanted)->cost, cost);
    }
    sonde_index_clear(&places);
    return sums;
}

static const struct {
    const char *count, *weight, *label;
} names[SONDE_N_MEASURES] = {
    [SONDE_MEASURE_CPU] = {"samples", "cpu"},
    [SONDE_MEASURE_WALL] = {"samples", "wall", "state"},
    [SONDE_MEASURE_TRACED] = {"calls", "time"},
    [SONDE_MEASURE_ALLOC] = {"alloc_objects", "alloc_space", "class"},
    [SONDE_MEASURE_LOCKS] = {"contentions", "delay", "class"},
    [SONDE_MEASURE_EXCEPTIONS] = {"exceptions", nullptr, "class"},
};

bool sonde_export_has_weight(const SondeStacks *stacks)
{
    return names[stacks->measure].weight && stacks->tree.nodes[0].weighed;
}

SondeValueType sonde_export_count_type(const SondeStacks *stacks)
{
    const char *name = names[stacks->measure].count;
    return (SondeValueType){name ? name : sonde_measures[stacks->measure].name, "count"};
}

SondeValueType sonde_export_weight_type(const SondeStacks *stacks)
{
    bool bytes = sonde_measures[stacks->measure].unit == SONDE_UNIT_BYTES;

    if (!sonde_export_has_weight(stacks))
        return sonde_export_count_type(stacks);
    return (SondeValueType){names[stacks->measure].weight, bytes ? "bytes" : "nanoseconds"};
}

const char *sonde_export_label_key(const SondeStacks *stacks)
{
    return stacks->tree.nodes[0].weighed ? names[stacks->measure].label : nullptr;
}

SondeRange sonde_export_dates(SondeProfile *profile, const SondeQuery *query)
{
    const char *text = sonde_profile_property(profile, "start_time");
    g_autoptr(GDateTime) start = text ? g_date_time_new_from_iso8601(text, nullptr) : nullptr;
    SondeRange span = sonde_query_span(query, profile);
    int64_t origin = -span.begin_ns;

    if (start && ABS(g_date_time_to_unix(start)) < INT64_MAX / SONDE_SECOND)
        origin = g_date_time_to_unix(start) * SONDE_SECOND +
                 g_date_time_get_microsecond(start) * SONDE_US;
    return (SondeRange){sonde_sum(origin, span.begin_ns), sonde_sum(origin, span.end_ns)};
}

const char *sonde_export_title(SondeProfile *profile)
{
    static const char *const keys[] = {"snapshot_name", "name", "command"};

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (sonde_profile_property(profile, keys[i]))
            return sonde_profile_property(profile, keys[i]);
    return "Java program";
}
