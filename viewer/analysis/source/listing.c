#include <sonde/listing.h>

#include "source/text.h"

/* A class file has 16 bits for a line. */
#define MAX_LINE UINT16_MAX

static const SondeLineCost unknown = {nullptr, nullptr, SONDE_UNKNOWN, SONDE_UNKNOWN,
                                      SONDE_UNKNOWN};

typedef struct {
    SondeProfile *profile;
    const SondeDictionary *dictionary;
    const SondeStacks *stacks;
    const SondeCallNode *sums; /* by site */
    bool *is_instrumented;     /* by frame */

    SondeListing *listing;
    uint32_t method;
} Maker;

static const char *text_of(const Maker *maker, uint32_t string)
{
    return maker->dictionary->strings.items[string];
}

static size_t package_length(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');

    return dot ? dot - class_name : 0;
}

static bool shares_file(const Maker *maker, uint32_t method)
{
    const SondeMethod *ours = &maker->dictionary->methods.items[maker->method];
    const SondeMethod *other = &maker->dictionary->methods.items[method];
    if (other->class_name == ours->class_name)
        return true;
    if (!ours->file || other->file != ours->file)
        return false;

    const char *first = text_of(maker, ours->class_name),
               *second = text_of(maker, other->class_name);
    return package_length(first) == package_length(second) &&
           strncmp(first, second, package_length(first)) == 0;
}

static bool is_ours(const Maker *maker, uint32_t method)
{
    const SondeMethod *ours = &maker->dictionary->methods.items[maker->method];
    const SondeMethod *other = &maker->dictionary->methods.items[method];

    return other->class_name == ours->class_name && other->name == ours->name &&
           other->signature == ours->signature;
}

/* Where methods share a line, as with a lambda, it shows ours or else the heavier. */
static void offer(const Maker *maker, uint32_t method, uint32_t line, SondeLineCost cost)
{
    SondeListing *listing = maker->listing;
    if (!line || line > MAX_LINE || !shares_file(maker, method))
        return;

    while (listing->costs->len <= line)
        g_array_append_val(listing->costs, unknown);
    SondeLineCost *held = &g_array_index(listing->costs, SondeLineCost, line);
    const SondeMethod *entry = &maker->dictionary->methods.items[method];
    bool ours = is_ours(maker, method);
    bool holds_ours = held->method == listing->full_name && held->signature == listing->signature;

    cost.method = ours ? listing->full_name : entry->full_name;
    cost.signature = text_of(maker, entry->signature);
    if (!held->method ||
        (ours != holds_ours ? ours : cost.weight > held->weight || cost.count > held->count))
        *held = cost;
}

static void add_skipped(const Maker *maker)
{
    const SondeEvents *events = sonde_profile_events(maker->profile, "skipped");
    const int64_t *method = sonde_events_column(events, "method", SONDE_FIELD_METHOD);
    const int64_t *first = sonde_events_column(events, "first_line", SONDE_FIELD_NUMBER);
    const int64_t *last = sonde_events_column(events, "last_line", SONDE_FIELD_NUMBER);
    const int64_t *reason = sonde_events_column(events, "reason", SONDE_FIELD_STRING);
    SondeLineCost skipped = unknown;

    skipped.is_skipped = true;
    for (size_t i = 0; i < sonde_events_count(events); i++) {
        if (!shares_file(maker, method[i]))
            continue;
        if (is_ours(maker, method[i]))
            maker->listing->skip_reason = text_of(maker, reason[i]);
        for (int64_t line = MAX(first[i], 1); line <= MIN(last[i], MAX_LINE); line++)
            offer(maker, method[i], line, skipped);
    }
}

static void add_measured(const Maker *maker)
{
    for (size_t i = 1; maker->is_instrumented && i < maker->dictionary->frames.n; i++) {
        SondeFrame frame = maker->dictionary->frames.items[i];
        if (maker->is_instrumented[i])
            offer(maker, frame.method, frame.line, (SondeLineCost){});
    }
    for (size_t i = 1; i < maker->stacks->n_sites; i++) {
        const SondeSite *site = &maker->stacks->sites[i];
        const SondeCallNode *sum = &maker->sums[i];
        if (sum->site)
            offer(maker, site->method, site->line,
                  (SondeLineCost){nullptr, nullptr, sum->total.weight, sum->own.weight,
                                  sum->total.count});
    }
}

static void free_listing(void *data)
{
    SondeListing *listing = data;

    g_array_unref(listing->own_lines);
    g_array_unref(listing->costs);
    g_free(listing);
}

static SondeListing *make(Maker *maker, uint32_t method)
{
    const SondeMethod *entry = &maker->dictionary->methods.items[method];
    SondeListing *listing = maker->listing = g_new(SondeListing, 1);

    maker->method = method;
    *listing = (SondeListing){
        .full_name = entry->full_name,
        .class_name = text_of(maker, entry->class_name),
        .name = text_of(maker, entry->name),
        .signature = text_of(maker, entry->signature),
        .file = text_of(maker, entry->file),
        .measure = maker->stacks->measure,
        .exact_counts = maker->stacks->exact_counts,
        .own_lines = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .costs = g_array_new(FALSE, FALSE, sizeof(SondeLineCost)),
        .java_home = sonde_profile_property(maker->profile, "property:java.home"),
        .java_version = sonde_profile_property(maker->profile, "java_version"),
        .class_path = sonde_profile_property(maker->profile, "property:java.class.path"),
    };
    if (listing->exact_counts)
        add_skipped(maker);
    add_measured(maker);

    for (uint32_t line = 1; line < listing->costs->len; line++) {
        SondeLineCost cost = sonde_listing_cost(listing, line);
        if (cost.method != listing->full_name || cost.signature != listing->signature)
            continue;
        g_array_append_val(listing->own_lines, line);
        listing->weight = sonde_sum(listing->weight, MAX(cost.weight, 0));
    }
    return listing;
}

/* The agent reports each line that has a probe, even one that never ran. */
static bool *find_instrumented(SondeProfile *profile)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    bool *frames = g_new0(bool, dictionary->frames.n);
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_TRACED, &n);

    for (size_t i = 0; i < n; i++)
        frames[dictionary->stacks.items[samples[i].stack].frame] = true;
    return frames;
}

static int compare_weights(const void *a, const void *b)
{
    int64_t first = (*(SondeListing *const *)a)->weight,
            second = (*(SondeListing *const *)b)->weight;

    return (first < second) - (first > second);
}

static bool is_listed(const Maker *maker, const GPtrArray *listings, const SondeMethod *method)
{
    for (unsigned i = 0; i < listings->len; i++) {
        const SondeListing *listing = listings->pdata[i];
        if (listing->signature == text_of(maker, method->signature) &&
            g_str_equal(listing->full_name, method->full_name))
            return true;
    }
    return false;
}

GPtrArray *sonde_listings_new(SondeProfile *profile, const SondeQuery *query, size_t max_methods,
                              GCancellable *cancel, GError **error)
{
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, true, cancel, error);
    if (!stacks)
        return nullptr;

    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const char *signature = sonde_query_get(query, "signature");
    g_autofree bool *named = sonde_methods_named(dictionary, sonde_query_get_all(query, "method"));
    g_autofree SondeCallNode *sums = sonde_stacks_by_site(stacks);
    g_autofree bool *is_instrumented = stacks->exact_counts ? find_instrumented(profile) : nullptr;
    Maker maker = {profile, dictionary, stacks, sums, is_instrumented};
    GPtrArray *listings = g_ptr_array_new_with_free_func(free_listing);

    for (size_t i = 1; i < dictionary->methods.n && listings->len < max_methods; i++) {
        const SondeMethod *method = &dictionary->methods.items[i];
        if (named[i] && method->class_name && !is_listed(&maker, listings, method) &&
            (!signature || g_str_equal(signature, text_of(&maker, method->signature))))
            g_ptr_array_add(listings, make(&maker, i));
    }
    g_ptr_array_sort(listings, compare_weights);
    return listings;
}

SondeLineCost sonde_listing_cost(const SondeListing *listing, unsigned line)
{
    return line < listing->costs->len ? g_array_index(listing->costs, SondeLineCost, line)
                                      : unknown;
}

SondeSource *sonde_listing_find_source(const SondeListing *listing, const char *const *places,
                                       GCancellable *cancel, GError **error)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    /* Of a skipped method only the range is known, with its comments and blank lines. */
    for (unsigned i = 0; i < listing->own_lines->len; i++) {
        uint32_t line = g_array_index(listing->own_lines, uint32_t, i);
        if (!sonde_listing_cost(listing, line).is_skipped)
            g_array_append_val(lines, line);
    }
    SondeSourceRequest request = {
        listing->class_name, listing->file, listing->name,      (uint32_t *)lines->data,
        lines->len,          places,        listing->java_home, listing->java_version,
        listing->class_path};
    return sonde_source_find(&request, cancel, error);
}

void sonde_listing_extent(const SondeListing *listing, const SondeSource *source, unsigned *first,
                          unsigned *last)
{
    const GArray *lines = listing->own_lines;

    *first = lines->len ? g_array_index(lines, uint32_t, 0) : 0;
    *last = lines->len ? g_array_index(lines, uint32_t, lines->len - 1) : 0;
    if (!source || !source->fits)
        return;

    unsigned heading = sonde_source_declaration(source, listing->class_name, listing->name, *first);
    if (heading) {
        *first = heading;
        *last = MAX(*last, sonde_source_block_end(source, heading));
    }
}

char *sonde_listing_caveat(const SondeListing *listing, const SondeSource *source)
{
    if (source && !source->fits)
        return g_strdup_printf("%s is not the version that ran: its lines do not match.",
                               source->origin);
    if (listing->skip_reason)
        return g_strdup_printf("Lines of %s are not instrumented: %s.", listing->full_name,
                               listing->skip_reason);
    if (listing->own_lines->len)
        return nullptr;
    return g_strdup_printf(listing->exact_counts
                               ? "No lines of %s were timed. The mode “lines” times them."
                               : "No sample here has a line of %s.",
                           listing->full_name);
}
