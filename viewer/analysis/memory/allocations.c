/* allocations.c: the views of what each line allocates, and of what becomes of it. */
#include <sonde/index.h>
#include <sonde/stacks.h>
#include <sonde/stretches.h>

#include "stacks/own-code.h"
#include "survivors.h"

enum {
    METHOD,
    SIGNATURE,
    LINE,
    CLASS,
    BYTES,
    OBJECTS,
    SHORT_LIVED,
    LIVE,
    LIVE_OBJECTS,
    COLLECTIONS,
    APP_METHOD,
    APP_LINE,
    APP_BYTES,
    APP_TEXT,
    N_COLUMNS
};

static const SondeColumn columns[N_COLUMNS] = {
    [METHOD] = {"method", "Method", SONDE_COLUMN_METHOD, SONDE_COLUMN_KEY},
    [SIGNATURE] = {"signature", "Signature", SONDE_COLUMN_TEXT,
                   SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    [LINE] = {"line", "Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
    [CLASS] = {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    [BYTES] = {"bytes", "Allocated", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
    [OBJECTS] = {"objects", "Objects", SONDE_COLUMN_COUNT},
    [SHORT_LIVED] = {"short_lived_bytes", "Short-Lived", SONDE_COLUMN_BYTES},
    [LIVE] = {"live_bytes", "Live", SONDE_COLUMN_BYTES},
    [LIVE_OBJECTS] = {"live_objects", "Live Objects", SONDE_COLUMN_COUNT, SONDE_COLUMN_DETAIL},
    [COLLECTIONS] = {"collections_survived", "GCs Survived", SONDE_COLUMN_COUNT},
    [APP_METHOD] = {"app_method", "Application's Method", SONDE_COLUMN_METHOD, SONDE_COLUMN_DETAIL},
    [APP_LINE] = {"app_line", "Its Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_DETAIL},
    [APP_BYTES] = {"app_bytes", "Allocated Under It", SONDE_COLUMN_BYTES, SONDE_COLUMN_DETAIL},
    [APP_TEXT] = {"app_place", "In the Application", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
};

/* One class at one line. */
typedef struct {
    const SondeSite *site; /* nullptr if no sample of it passed the filters */
    uint32_t class;
    SondeCost cost;       /* of the samples that the filters charge to it */
    int64_t own_bytes;    /* of the samples in the range that really have it on top */
    int64_t folded_bytes; /* those of them that have no times, so that their fate is lost */
    int64_t settled_bytes, long_lived_bytes; /* those whose fate is known, and a part of that */
    int64_t live_bytes, live_objects, collections;
    uint32_t app_site; /* the application's line under which most of `cost` arose, or 0 */
    int64_t app_bytes;
} Entry;

typedef struct {
    const SondeDictionary *dictionary;
    SondeRange range, settled;
    GArray *entries;
    SondeIndex places;
    const SondeSite *sites;
    const uint32_t *own_sites; /* by node */
    GArray *shares;            /* bytes, for each pair of an entry and an application's line */
    SondeIndex share_places;
} Sums;

/* It lasts until the next call. */
static Entry *entry_at(Sums *sums, uint32_t method, uint32_t line, uint32_t class)
{
    uint64_t key = sonde_hash((uint32_t[]){method, line, class}, 3 * sizeof(uint32_t));
    uint32_t place = sonde_index_get(&sums->places, key);

    if (!place) {
        g_array_append_val(sums->entries, ((Entry){.class = class}));
        place = sums->entries->len;
        sonde_index_put(&sums->places, key, place);
    }
    return &g_array_index(sums->entries, Entry, place - 1);
}

static Entry *entry_of_frame(Sums *sums, uint32_t id, uint32_t class)
{
    SondeFrame frame = sums->dictionary->frames.items[id];
    return entry_at(sums, frame.method, frame.line, class);
}

static void add_app_bytes(Sums *sums, Entry *entry, uint32_t site, int64_t bytes)
{
    uint32_t pair[] = {entry - (Entry *)sums->entries->data, site};
    uint64_t key = sonde_hash(pair, sizeof pair);
    uint32_t place = sonde_index_get(&sums->share_places, key);

    if (!place) {
        place = g_array_set_size(sums->shares, sums->shares->len + 1)->len;
        sonde_index_put(&sums->share_places, key, place);
    }

    int64_t *share = &g_array_index(sums->shares, int64_t, place - 1);
    *share = sonde_sum(*share, bytes);
    if (*share > entry->app_bytes) {
        entry->app_site = site;
        entry->app_bytes = *share;
    }
}

static void add_sample(Sums *sums, const SondeStacks *stacks, const SondeSample *sample)
{
    SondeCost cost;
    uint32_t node = sonde_stacks_node_of(stacks, sample, &cost);

    if (node != SONDE_NO_NODE && node != 0) {
        const SondeSite *site = &stacks->sites[stacks->tree.nodes[node].site];
        Entry *entry = entry_at(sums, site->method, site->line, sample->label);
        entry->site = site;
        entry->cost.weight = sonde_sum(entry->cost.weight, cost.weight);
        entry->cost.count = sonde_sum(entry->cost.count, cost.count);
        if (sums->own_sites[node])
            add_app_bytes(sums, entry, sums->own_sites[node], cost.weight);
    }
    if (sonde_range_holds(sums->range, sample->time_ns)) {
        Entry *entry = entry_of_frame(sums, sums->dictionary->stacks.items[sample->stack].frame,
                                      sample->label);
        entry->own_bytes = sonde_sum(entry->own_bytes, sample->weight);
        if (sample->time_ns == SONDE_TIME_FOLDED)
            entry->folded_bytes = sonde_sum(entry->folded_bytes, sample->weight);
        else if (sonde_range_holds(sums->settled, sample->time_ns))
            entry->settled_bytes = sonde_sum(entry->settled_bytes, sample->weight);
    }
}

static void add_long_lived(Sums *sums, SondeProfile *profile)
{
    const SondeEvents *events = sonde_profile_events(profile, "alloc_long_lived");
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *frames = sonde_events_column(events, "frame", SONDE_FIELD_FRAME);
    const int64_t *classes = sonde_events_column(events, "class", SONDE_FIELD_STRING);
    const int64_t *bytes = sonde_events_column(events, "bytes", SONDE_FIELD_NUMBER);

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        if (sonde_range_holds(sums->range, times[i]) &&
            sonde_range_holds(sums->settled, times[i])) {
            Entry *entry = entry_of_frame(sums, frames[i], classes[i]);
            entry->long_lived_bytes = sonde_sum(entry->long_lived_bytes, MAX(bytes[i], 0));
        }
    }
}

static void add_survivors(Sums *sums, const SondeCensus *census)
{
    for (const SondeSurvivors *site = census->sites; site < census->sites + census->n_sites;
         site++) {
        Entry *entry = entry_of_frame(sums, site->frame, site->class);
        entry->live_bytes = sonde_sum(entry->live_bytes, site->live_bytes);
        entry->live_objects = sonde_sum(entry->live_objects, site->live_objects);
        entry->collections = MAX(entry->collections, site->collections);
    }
}

/* A line's folded bytes are taken to have fared as its later ones did. */
static int64_t short_lived_bytes(const Entry *entry)
{
    int64_t known = MAX(entry->settled_bytes - entry->long_lived_bytes, 0);

    return sonde_sum(known, sonde_share(entry->folded_bytes, known, entry->settled_bytes));
}

/* People get "Cart.add:12", and the share of that line unless it is the whole. */
static void set_app_cells(SondeTable *table, SondeCell *cells, const SondeSite *site,
                          const Entry *entry)
{
    const char *dot = strrchr(site->name, '.');
    const char *name = dot ? g_strrstr_len(site->name, dot - site->name, ".") : nullptr;
    g_autoptr(GString) text = g_string_new(name ? name + 1 : site->name);
    double percent = 100.0 * entry->app_bytes / MAX(entry->cost.weight, 1);

    if (site->line)
        g_string_append_printf(text, ":%u", site->line);
    if (percent < 99.5)
        g_string_append_printf(text, " (%.0f%%)", percent);
    cells[APP_METHOD].text = sonde_table_text(table, site->name);
    cells[APP_LINE].number = site->line ? site->line : SONDE_UNKNOWN;
    cells[APP_BYTES].number = entry->app_bytes;
    cells[APP_TEXT].text = sonde_table_text(table, text->str);
}

static void add_row(SondeTable *table, const Sums *sums, const Entry *entry, bool knows_survivors)
{
    SondeCell *cells = sonde_table_add(table, nullptr)->cells;

    cells[METHOD].text = sonde_table_text(table, entry->site->name);
    cells[SIGNATURE].text = sonde_table_text(table, entry->site->signature);
    cells[LINE].number = entry->site->line ? entry->site->line : SONDE_UNKNOWN;
    cells[CLASS].text = entry->class ? sums->dictionary->strings.items[entry->class] : nullptr;
    cells[BYTES].number = entry->cost.weight;
    cells[OBJECTS].number = entry->cost.count;
    if (entry->app_site)
        set_app_cells(table, cells, &sums->sites[entry->app_site], entry);

    /* Objects are followed by line, so a filter that splits or merges lines hides their fate. */
    if (entry->cost.weight != entry->own_bytes)
        return;
    if (entry->settled_bytes > 0)
        cells[SHORT_LIVED].number = short_lived_bytes(entry);
    if (knows_survivors) {
        cells[LIVE].number = entry->live_bytes;
        cells[LIVE_OBJECTS].number = entry->live_objects;
        cells[COLLECTIONS].number = entry->collections;
    }
}

static void fill(SondeTable *table, SondeProfile *profile, const SondeStacks *stacks,
                 const SondeQuery *query)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree uint32_t *own_sites = sonde_stacks_own_sites(stacks, dictionary, query);
    g_autoptr(GArray) shares = g_array_new(FALSE, TRUE, sizeof(int64_t));
    g_autofree SondeCensus *census = sonde_census_read(profile);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    Sums sums = {dictionary,
                 sonde_query_range(query),
                 .entries = entries,
                 .sites = stacks->sites,
                 .own_sites = own_sites,
                 .shares = shares};
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, SONDE_MEASURE_ALLOC, &n);

    if (census)
        sums.settled = (SondeRange){census->begin_ns, census->settled_ns};
    for (size_t i = 0; i < n; i++)
        add_sample(&sums, stacks, &samples[i]);
    add_long_lived(&sums, profile);
    if (census)
        add_survivors(&sums, census);

    bool knows_survivors = census && census->survivors_ns > census->begin_ns;
    for (unsigned i = 0; i < entries->len; i++)
        if (g_array_index(entries, Entry, i).site)
            add_row(table, &sums, &g_array_index(entries, Entry, i), knows_survivors);
    sonde_index_clear(&sums.places);
    sonde_index_clear(&sums.share_places);
}

static SondeTable *list(const char *name, SondeProfile *profile, const SondeQuery *query,
                        GCancellable *cancel, GError **error)
{
    g_autoptr(SondeQuery) of_allocations = sonde_query_copy(query);
    sonde_query_set(of_allocations, "measure", "alloc");
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, of_allocations, true, cancel, error);
    if (!stacks)
        return nullptr;

    SondeTable *table = sonde_table_new(name, columns, N_COLUMNS);
    const char *refusal = sonde_profile_property(profile, "warning_start_alloc");
    fill(table, profile, stacks, query);
    sonde_table_sort(table, BYTES, true);
    if (refusal || stacks->note)
        sonde_table_set_note(table, "%s", refusal ? refusal : stacks->note);
    return table;
}

static SondeTable *run_allocations(SondeProfile *profile, const SondeQuery *query,
                                   GCancellable *cancel, GError **error)
{
    return list("allocations", profile, query, cancel, error);
}

static SondeTable *run_garbage(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    SondeTable *table = list("garbage", profile, query, cancel, error);

    if (table)
        sonde_table_sort(table, SHORT_LIVED, true);
    return table;
}

static const SondeViewOption options[] = {SONDE_STACK_OPTIONS, {nullptr}};

const SondeView sonde_allocations_view = {
    .name = "allocations",
    .help = "Bytes and objects by line and class, and how much is still alive",
    .options = options,
    .run = run_allocations,
};

const SondeView sonde_garbage_view = {
    .name = "garbage",
    .help = "The same, by what died young: the cause of a stretch of busy GC",
    .options = options,
    .run = run_garbage,
};
