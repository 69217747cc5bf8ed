/* classes.c: objects and bytes by class, package and class loader. */
#include "histogram.h"
#include "selection.h"
#include "values.h"

enum {
    NAME,
    OBJECTS,
    SHALLOW,
    RETAINED,
    N_COMMON
};
enum {
    LOADER_NAME = N_COMMON,
    LOADER_CLASSES,
    LOADER_ID
};

/* clang-format off */
#define FIGURES                                                                                    \
    {"objects", "Objects", SONDE_COLUMN_COUNT},                                                    \
    {"shallow_bytes", "Shallow", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},                          \
    {"retained_bytes", "Retained", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE}
/* clang-format on */

static const SondeColumn class_columns[] = {
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY}, FIGURES};
static const SondeColumn package_columns[] = {
    {"package", "Package", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY}, FIGURES};
static const SondeColumn loader_columns[] = {
    {"class", "Class Loader", SONDE_COLUMN_CLASS},
    FIGURES,
    {"name", "Name", SONDE_COLUMN_TEXT},
    {"classes", "Classes", SONDE_COLUMN_COUNT},
    {"id", "Id", SONDE_COLUMN_ID, SONDE_COLUMN_KEY},
};

static SondeRow *add_tally(SondeTable *table, const char *name, SondeTally tally)
{
    SondeRow *row = sonde_table_add(table, nullptr);

    row->cells[NAME].text = name;
    row->cells[OBJECTS].number = (int64_t)tally.objects;
    row->cells[SHALLOW].number = (int64_t)tally.shallow_bytes;
    row->cells[RETAINED].number = (int64_t)tally.retained_bytes;
    return row;
}

static SondeTable *conclude(const SondeHeapView *view, SondeTable *table, unsigned order)
{
    sonde_table_set_total(table, SHALLOW, (int64_t)sonde_heap_view_bytes(view));
    sonde_table_set_total(table, RETAINED, (int64_t)sonde_heap_view_bytes(view));
    sonde_table_sort(table, order, true);
    return sonde_heap_view_finish(view, table,
                                  sonde_table_count(table, nullptr) ? nullptr : SONDE_NO_MATCH);
}

static SondeTally class_tally(const SondeHeapView *view, size_t class)
{
    const SondeHeap *heap = view->heap;
    SondeTally sum = {};

    for (SondeScope scope = 0; scope < SONDE_N_SCOPES; scope++) {
        const SondeTally *tally = &heap->tallies[scope * heap->catalog.classes.n + class];
        if (view->scope == scope || view->scope == SONDE_SCOPE_ALL)
            sum =
                (SondeTally){sum.objects + tally->objects, sum.shallow_bytes + tally->shallow_bytes,
                             sum.retained_bytes + tally->retained_bytes};
    }
    return sum;
}

static void add_classes(SondeTable *table, const SondeHeapView *view, bool is_early)
{
    const SondeHeap *heap = view->heap;

    for (size_t i = 0; i < heap->catalog.classes.n; i++) {
        const char *name = heap->catalog.classes.items[i]->name;
        const SondeTally tally = is_early ? heap->plain_tallies[i] : class_tally(view, i);
        if (!tally.objects || !sonde_selection_has_class(view->query, name))
            continue;
        SondeRow *row = add_tally(table, name, tally);
        if (is_early)
            row->cells[RETAINED].number = SONDE_UNKNOWN;
    }
}

static SondeTable *run_classes(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    const bool is_early = sonde_query_get(query, "early");
    SondeHeapView view;

    if (!sonde_profile_has_heap(profile))
        return sonde_histogram_table(profile, query, error);
    if (!sonde_heap_view_open(&view, profile, query, is_early ? SONDE_NEED_GRAPH : SONDE_NEED_TREE,
                              cancel, error))
        return nullptr;

    SondeTable *table = sonde_table_new("classes", class_columns, G_N_ELEMENTS(class_columns));
    add_classes(table, &view, is_early);
    if (!is_early)
        return conclude(&view, table, SHALLOW);
    sonde_table_sort(table, SHALLOW, true);
    return sonde_heap_view_finish(
        &view, table, "These are all objects, reachable or not, without retained sizes.");
}

static SondeTally *tally_groups(const SondeHeapView *view, const SondeGrouping *grouping)
{
    SondeTally *tallies = g_new0(SondeTally, grouping->n);

    sonde_heap_tally(view->heap, sonde_heap_scope(view->heap, view->scope), grouping, tallies);
    return tallies;
}

/* Numbers keys from 0 as they come, and lists them. */
static uint32_t number_of(GHashTable *numbers, GPtrArray *keys, const void *key)
{
    if (!g_hash_table_contains(numbers, key)) {
        g_hash_table_insert(numbers, (void *)key, GUINT_TO_POINTER(keys->len));
        g_ptr_array_add(keys, (void *)key);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
}

static SondeTable *run_packages(SondeProfile *profile, const SondeQuery *query,
                                GCancellable *cancel, GError **error)
{
    SondeHeapView view;
    if (!sonde_heap_view_open(&view, profile, query, SONDE_NEED_TREE, cancel, error))
        return nullptr;

    const SondeCatalog *catalog = &view.heap->catalog;
    SondeTable *table = sonde_table_new("packages", package_columns, G_N_ELEMENTS(package_columns));
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree uint32_t *of_class = g_new(uint32_t, catalog->classes.n);
    for (size_t i = 0; i < catalog->classes.n; i++) {
        g_autofree char *package = sonde_package_of(catalog->classes.items[i]->name);
        of_class[i] = number_of(numbers, names, sonde_table_text(table, package));
    }

    g_autofree SondeTally *tallies = tally_groups(&view, &(SondeGrouping){of_class, names->len});
    for (unsigned i = 0; i < names->len; i++)
        if (tallies[i].objects)
            add_tally(table, names->pdata[i], tallies[i]);
    return conclude(&view, table, SHALLOW);
}

typedef struct {
    const SondeHeap *heap;
    GHashTable *numbers;
} Loaders;

static uint32_t group_of_loader(const void *data, SondeObject object)
{
    const Loaders *loaders = data;
    const SondeObject loader = sonde_loader_of(loaders->heap, object);

    return GPOINTER_TO_UINT(g_hash_table_lookup(loaders->numbers, GUINT_TO_POINTER(loader)));
}

static void add_loader(SondeTable *table, SondeReader *reader, SondeObject loader, SondeTally tally,
                       uint32_t n_classes)
{
    const bool is_boot = loader == SONDE_NO_OBJECT;
    g_autofree char *name = is_boot ? nullptr : sonde_value_describe(reader, loader);
    SondeRow *row =
        add_tally(table, is_boot ? "(boot)" : sonde_heap_class(reader->heap, loader)->name, tally);

    row->cells[LOADER_NAME].text = sonde_table_text(table, name);
    row->cells[LOADER_CLASSES].number = n_classes;
    row->cells[LOADER_ID].number = is_boot ? 0 : (int64_t)sonde_reader_record(reader, loader)->id;
}

static SondeTable *run_loaders(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    SondeHeapView view;
    if (!sonde_heap_view_open(&view, profile, query, SONDE_NEED_TREE, cancel, error))
        return nullptr;

    const SondeCatalog *catalog = &view.heap->catalog;
    g_autoptr(GHashTable) numbers = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autofree uint32_t *of_class = g_new(uint32_t, catalog->classes.n);
    g_autofree uint32_t *n_classes = g_new0(uint32_t, catalog->classes.n);
    for (size_t i = 0; i < catalog->classes.n; i++) {
        const SondeHeapClass *class = catalog->classes.items[i];
        of_class[i] = number_of(numbers, objects, GUINT_TO_POINTER(class->loader));
        n_classes[of_class[i]] += class->object != SONDE_NO_OBJECT;
    }

    const Loaders loaders = {view.heap, numbers};
    g_autofree SondeTally *tallies =
        tally_groups(&view, &(SondeGrouping){of_class, objects->len, group_of_loader, &loaders});
    g_auto(SondeReader) reader = sonde_reader(view.heap);
    SondeTable *table = sonde_table_new("loaders", loader_columns, G_N_ELEMENTS(loader_columns));
    for (unsigned i = 0; i < objects->len; i++)
        if (tallies[i].objects)
            add_loader(table, &reader, GPOINTER_TO_UINT(objects->pdata[i]), tallies[i],
                       n_classes[i]);
    return conclude(&view, table, RETAINED);
}

static const SondeViewOption class_options[] = {
    {"class", "CLASS", "Only this class, with * or without its package; repeatable"},
    {"mark", nullptr, "In a running JVM, show growth from now on"},
    {"retained", nullptr, "In a running JVM, capture the heap for retained sizes"},
    {"early", nullptr, "Count all objects, and do not wait for the dominators"},
    SONDE_SCOPE_OPTION,
    SONDE_HEAP_OPTIONS,
    {nullptr},
};

static const SondeViewOption group_options[] = {SONDE_SCOPE_OPTION, SONDE_HEAP_OPTIONS, {nullptr}};

const SondeView sonde_classes_view = {
    .name = "classes",
    .help = "Objects and bytes by class, in a heap or a running JVM",
    .options = class_options,
    .live_request = sonde_histogram_live_request,
    .run = run_classes,
};

const SondeView sonde_packages_view = {
    .name = "packages",
    .help = "A heap's objects and bytes by package",
    .options = group_options,
    .live_request = sonde_heap_live_request,
    .run = run_packages,
};

const SondeView sonde_loaders_view = {
    .name = "loaders",
    .help = "A heap's objects and bytes by class loader",
    .options = group_options,
    .live_request = sonde_heap_live_request,
    .run = run_loaders,
};
