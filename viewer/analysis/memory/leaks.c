/* leaks.c: the view of what leaks: from followed objects, from a heap, or from both. */
#include "look-up.h"

#define ONLY_LARGE "only large"

enum {
    MAX_STACK_FRAMES = 12
};

enum {
    CLASS,
    METHOD,
    LINE,
    STATUS,
    BYTES,
    OBJECTS,
    GROWTH,
    TIME_LEFT,
    HOLDER,
    ALLOCATOR,
    ID,
    PATH,
    STACK,
    VERDICT,
    N_COLUMNS
};

static const SondeColumn columns[N_COLUMNS] = {
    [CLASS] = {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    [METHOD] = {"method", "Method", SONDE_COLUMN_METHOD, SONDE_COLUMN_KEY},
    [LINE] = {"line", "Line", SONDE_COLUMN_INTEGER, SONDE_COLUMN_KEY},
    [STATUS] = {"status", "Status", SONDE_COLUMN_TEXT},
    [BYTES] = {"bytes", "Size", SONDE_COLUMN_BYTES},
    [OBJECTS] = {"objects", "Objects", SONDE_COLUMN_COUNT},
    [GROWTH] = {"growth_bytes_per_minute", "Per Minute", SONDE_COLUMN_BYTES},
    [TIME_LEFT] = {"time_left_ns", "Time Left", SONDE_COLUMN_DURATION},
    [HOLDER] = {"holder", "Holder", SONDE_COLUMN_TEXT},
    [ALLOCATOR] = {"allocated_in", "Allocated In", SONDE_COLUMN_TEXT,
                   SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    [ID] = {"id", "Object", SONDE_COLUMN_ID, SONDE_COLUMN_DETAIL},
    [PATH] = {"path", "Path", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    [STACK] = {"stack", "Stack", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    [VERDICT] = {"verdict", "Verdict", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
};

static const char *stack_text(SondeTable *table, const SondeDictionary *dictionary, uint32_t stack)
{
    g_autoptr(GString) text = g_string_new(nullptr);

    for (int n = 0; stack && n < MAX_STACK_FRAMES; n++) {
        g_autofree char *place =
            sonde_frame_place(dictionary, dictionary->stacks.items[stack].frame);
        g_string_append_printf(text, "%s%s", n ? " ← " : "", place);
        stack = dictionary->stacks.items[stack].caller;
    }
    return text->len ? sonde_table_printf(table, "%s%s", text->str, stack ? " ← …" : "") : nullptr;
}

static void add_leak(SondeTable *table, SondeProfile *profile, const SondeLeak *leak,
                     int64_t time_left_ns)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeSurvivors *site = leak->site;
    SondeFrame owner = dictionary->frames.items[site->owner];
    g_autofree char *allocator = sonde_frame_place(dictionary, site->frame);
    g_autofree char *verdict = sonde_verdict_sentence(dictionary, leak);
    SondeCell *cells = sonde_table_add(table, nullptr)->cells;

    cells[CLASS].text = dictionary->strings.items[site->class];
    cells[METHOD].text = dictionary->methods.items[owner.method].full_name;
    cells[LINE].number = owner.line ? owner.line : SONDE_UNKNOWN;
    cells[STATUS].text = leak->is_confirmed ? "confirmed" : "suspected";
    cells[BYTES].number = site->live_bytes;
    cells[OBJECTS].number = site->live_objects;
    cells[GROWTH].number = leak->bytes_per_minute;
    cells[TIME_LEFT].number = time_left_ns;
    cells[ALLOCATOR].text = sonde_table_text(table, allocator);
    cells[STACK].text = stack_text(table, dictionary, site->stack);
    cells[VERDICT].text = sonde_table_text(table, verdict);
}

static void set_holder(SondeTable *table, SondeCell *cells, const char *holder, const char *path)
{
    cells[HOLDER].text = sonde_table_text(table, holder);
    cells[PATH].text = sonde_table_text(table, path);
}

static bool holds_a_leak(const GPtrArray *holdings, const char *holder)
{
    for (unsigned i = 0; i < holdings->len; i++) {
        const SondeHolding *holding = holdings->pdata[i];
        if (holding->all_holders && g_strv_contains((const char **)holding->all_holders, holder))
            return true;
    }
    return false;
}

static void add_suspect(SondeTable *table, const SondeSuspect *suspect)
{
    SondeCell *cells = sonde_table_add(table, nullptr)->cells;

    cells[CLASS].text = sonde_table_text(table, suspect->class_name);
    cells[STATUS].text = suspect->is_stale_loader ? "stale" : ONLY_LARGE;
    cells[BYTES].number = suspect->bytes;
    cells[OBJECTS].number = suspect->objects;
    cells[ID].number = (int64_t)suspect->id;
    cells[VERDICT].text = sonde_table_printf(
        table, "%s%s", suspect->verdict,
        suspect->is_stale_loader ? "" : " It is listed for its size, and was not seen to grow.");
    set_holder(table, cells, suspect->holder, suspect->path);
}

/* What is merely large comes after what was seen to grow. */
static gboolean add_heap(SondeTable *table, const GPtrArray *holdings, SondeProfile *profile,
                         const SondeQuery *query, GCancellable *cancel, GError **error)
{
    g_autoptr(GPtrArray) suspects = sonde_heap_suspects(profile, query, cancel, error);

    for (unsigned i = 0; i < holdings->len; i++) {
        const SondeHolding *holding = holdings->pdata[i];
        set_holder(table, sonde_table_row(table, nullptr, i)->cells, holding->holder,
                   holding->path);
    }
    for (unsigned i = 0; suspects && i < suspects->len; i++) {
        const SondeSuspect *suspect = suspects->pdata[i];
        if (suspect->is_stale_loader || !holds_a_leak(holdings, suspect->holder))
            add_suspect(table, suspect);
    }
    return suspects != nullptr;
}

static bool has_large_rows(SondeTable *table)
{
    for (unsigned i = 0; i < sonde_table_count(table, nullptr); i++)
        if (strcmp(sonde_table_row(table, nullptr, i)->cells[STATUS].text, ONLY_LARGE) == 0)
            return true;
    return false;
}

static void explain(SondeTable *table, const SondeCensus *census, const GArray *leaks,
                    bool has_heap)
{
    const char *note = sonde_verdict_note(census, leaks);
    bool has_large = has_large_rows(table);

    if (has_heap && !census)
        note = has_large ? "To see growth, record with the mode “alloc”, or compare two snapshots."
               : sonde_table_count(table, nullptr) ? nullptr
                                                   : "Nothing holds an unusual share of this heap.";
    if (has_large)
        sonde_table_set_note(table, "Rows that are “" ONLY_LARGE "” were not seen to grow.%s%s",
                             note ? " " : "", note ? note : "");
    else if (note)
        sonde_table_set_note(table, "%s", note);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    g_autoptr(SondeTable) table = sonde_table_new("leaks", columns, N_COLUMNS);
    g_autofree SondeCensus *census = sonde_census_read(profile);
    g_autoptr(GArray) leaks = sonde_verdict_leaks(census);
    g_autoptr(GPtrArray) holdings =
        sonde_leaks_look_up(profile, query, census, leaks, cancel, error);
    if (!holdings)
        return nullptr;

    bool has_heap = sonde_profile_has_heap(profile);
    int64_t time_left_ns = sonde_verdict_time_left(profile, leaks);
    for (unsigned i = 0; i < leaks->len; i++)
        add_leak(table, profile, &g_array_index(leaks, SondeLeak, i), time_left_ns);
    if (has_heap && !add_heap(table, holdings, profile, query, cancel, error))
        return nullptr;
    explain(table, census, leaks, has_heap);
    return g_steal_pointer(&table);
}

static const char *live_request(const SondeQuery *query, GStrvBuilder *arguments)
{
    return sonde_query_get(query, "holders") ? "memory" : nullptr;
}

static bool collects(const SondeQuery *query)
{
    return sonde_query_get(query, "confirm");
}

static const SondeViewOption options[] = {
    {"confirm", nullptr, "Of a running JVM: first collect the whole heap, which may pause it"},
    {"holders", nullptr, "Of a running JVM: capture its heap, to name what holds each leak"},
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_leaks_view = {
    .name = "leaks",
    .help = "The lines whose objects keep piling up, and what holds them",
    .options = options,
    .live_request = live_request,
    .collects = collects,
    .run = run,
};
