/* inspections.c: memory that a small change would save, with the worst cases of each kind. */
#include "values.h"
#include "waste.h"

#define N_CASES 10

enum {
    LABEL,
    FINDING,
    CLASS,
    VALUE,
    OBJECTS,
    WASTED,
    ID,
    ADVICE
};

static const SondeColumn columns[] = {
    {"subject", "Finding", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    {"finding", "Finding", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"value", "Value", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"objects", "Objects", SONDE_COLUMN_COUNT},
    {"wasted_bytes", "Wasted", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
    {"id", "Id", SONDE_COLUMN_ID, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"advice", "Advice", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
};

static const struct {
    const char *name, *advice;
} wastes[SONDE_N_WASTES] = {
    {"duplicate strings", "Share or intern equal strings"},
    {"duplicate arrays", "Share equal arrays that never change"},
    {"empty collections", "Create them on first use, or share one that is immutable"},
    {"oversized collections", "Give them the capacity they need, or trim them"},
    {"sparse arrays", "Use a shorter array or a map"},
    {"boxed numbers", "Use primitive fields, arrays or collections"},
};

typedef struct {
    SondeObject object;
    uint64_t n, bytes;
} Case;

typedef struct {
    SondeWaste waste;
    const SondeHeapClass *class;
    Case total;
    Case worst[N_CASES]; /* first */
} Finding;

void sonde_waste_add(SondeInspector *inspector, SondeWaste waste, SondeObject object, uint64_t n,
                     uint64_t bytes)
{
    const SondeCatalog *catalog = &inspector->heap->catalog;
    const size_t class = catalog->namesakes[inspector->heap->class_of[object]];
    void *key = GSIZE_TO_POINTER(class * SONDE_N_WASTES + waste);
    Finding *finding = g_hash_table_lookup(inspector->findings, key);

    if (!finding) {
        finding = g_new(Finding, 1);
        *finding = (Finding){waste, catalog->classes.items[class]};
        g_hash_table_insert(inspector->findings, key, finding);
    }
    finding->total.n += n;
    finding->total.bytes += bytes;

    size_t rank = N_CASES;
    for (; rank && finding->worst[rank - 1].bytes < bytes; rank--)
        if (rank < N_CASES)
            finding->worst[rank] = finding->worst[rank - 1];
    if (rank < N_CASES)
        finding->worst[rank] = (Case){object, n, bytes};
}

static SondeRow *add_case(SondeTable *table, SondeRow *parent, const Finding *finding, Case figures)
{
    SondeRow *row = sonde_table_add(table, parent);

    row->cells[FINDING].text = wastes[finding->waste].name;
    row->cells[CLASS].text = finding->class->name;
    row->cells[OBJECTS].number = (int64_t)figures.n;
    row->cells[WASTED].number = (int64_t)figures.bytes;
    return row;
}

static void add_finding(SondeTable *table, SondeReader *reader, const Finding *finding,
                        bool with_cases)
{
    SondeRow *top = add_case(table, nullptr, finding, finding->total);
    const char *class = finding->class->name;

    top->cells[LABEL].text =
        sonde_table_printf(table, "%s: %s", wastes[finding->waste].name, class);
    top->cells[ADVICE].text = wastes[finding->waste].advice;
    for (size_t i = 0; with_cases && i < N_CASES && finding->worst[i].bytes; i++) {
        const SondeObject object = finding->worst[i].object;
        SondeRow *row = add_case(table, top, finding, finding->worst[i]);
        g_autofree char *value = sonde_value_describe(reader, object);
        row->cells[VALUE].text = sonde_table_text(table, value);
        row->cells[LABEL].text = value ? row->cells[VALUE].text : class;
        row->cells[ID].number = (int64_t)sonde_reader_record(reader, object)->id;
    }
}

static SondeTable *tabulate(SondeInspector *inspector)
{
    const SondeQuery *query = inspector->view->query;
    const bool with_cases =
        sonde_query_get(query, "cases") && !sonde_query_get(query, "stable-names");
    SondeTable *table = sonde_table_new("inspections", columns, G_N_ELEMENTS(columns));
    GHashTableIter iter;
    void *finding;

    if (with_cases)
        sonde_table_set_tree(table, nullptr, nullptr, nullptr);
    for (g_hash_table_iter_init(&iter, inspector->findings);
         g_hash_table_iter_next(&iter, nullptr, &finding);)
        add_finding(table, &inspector->reader, finding, with_cases);
    sonde_table_set_total(table, WASTED, (int64_t)sonde_heap_view_bytes(inspector->view));
    sonde_table_sort(table, WASTED, true);
    return sonde_heap_view_finish(
        inspector->view, table,
        inspector->heap->layout.redacted
            ? "Redaction withholds the sizes of collections, so oversized "
              "ones are not found."
            : nullptr);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeHeapView view;
    if (!sonde_heap_view_open(&view, profile, query, SONDE_NEED_TREE, cancel, error))
        return nullptr;

    const SondeHeap *heap = view.heap;
    const SondePlaces scope = sonde_heap_scope(heap, view.scope);
    g_autofree uint64_t *open = g_malloc0(sonde_bits_bytes(heap->graph.n));
    g_autoptr(GHashTable) findings = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    SondeInspector inspector = {&view, heap, sonde_reader(heap), open, findings};
    SondeTable *table = nullptr;

    for (uint32_t place = scope.begin; place < scope.end; place++)
        sonde_bit_set(open, heap->tree.order[place]);
    if (sonde_inspect_duplicates(&inspector, error)) {
        sonde_progress_report(view.watch.progress, "Inspecting collections", 0, 0);
        sonde_inspect_containers(&inspector);
        if (!g_cancellable_set_error_if_cancelled(cancel, error))
            table = tabulate(&inspector);
    }
    sonde_reader_clear(&inspector.reader);
    return table;
}

static const SondeViewOption options[] = {
    {"cases", nullptr, "List the ten worst cases of each finding"},
    SONDE_SCOPE_OPTION,
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

const SondeView sonde_inspections_view = {
    .name = "inspections",
    .help = "Memory that a heap wastes on duplicates, empty room and boxes",
    .options = options,
    .run = run,
    .live_request = sonde_heap_live_request,
};
