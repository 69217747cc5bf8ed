#include "selection.h"

#include <sonde/text.h>

#include "values.h"

bool sonde_selection_is_given(const SondeQuery *query)
{
    return sonde_query_get(query, "object") || sonde_query_get(query, "class") ||
           sonde_query_get(query, "in-package") || sonde_query_get(query, "loader") ||
           sonde_query_get(query, "string");
}

gboolean sonde_selection_require(const SondeQuery *query, GError **error)
{
    return sonde_selection_is_given(query) ||
           sonde_usage_error(error, "Choose objects with --object, --class, --in-package, --loader "
                                    "or --string.");
}

/* The values of a repeatable option, each of which may be a list with commas. */
static char **values_of(const SondeQuery *query, const char *name)
{
    g_autofree char *list = g_strjoinv(",", (char **)sonde_query_get_all(query, name));

    return g_strsplit(list, ",", -1);
}

/* As tables write it; a bare number may also be decimal. */
/* Returns SONDE_NO_OBJECT and an error unless the text is an object's id. */
static SondeObject selection_object(const SondeHeap *heap, const char *text, GError **error)
{
    const bool is_marked = g_ascii_strncasecmp(text, "0x", 2) == 0;
    SondeObject object = SONDE_NO_OBJECT;
    guint64 id;

    if (g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &id, nullptr))
        object = sonde_ids_find(&heap->ids, id);
    if (object != SONDE_NO_OBJECT)
        return object;
    if (!g_ascii_string_to_unsigned(text + (is_marked ? 2 : 0), 16, 0, UINT64_MAX, &id, nullptr))
        sonde_usage_error(error, "“%s” is not an object's id, such as 0x7f0012a8.", text);
    else if ((object = sonde_ids_find(&heap->ids, id)) == SONDE_NO_OBJECT)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "No object has the id %s. Ids differ from snapshot to snapshot; the views "
                    "“dominators” and “objects” list them.",
                    text);
    return object;
}

bool sonde_selection_has_class(const SondeQuery *query, const char *name)
{
    g_auto(GStrv) patterns = values_of(query, "class");
    const char *dot = strrchr(name, '.');

    for (char **pattern = patterns; *pattern; pattern++)
        if (sonde_pattern_matches(*pattern, name) ||
            (dot && sonde_pattern_matches(*pattern, dot + 1)))
            return true;
    return !sonde_query_get(query, "class");
}

char *sonde_package_of(const char *class_name)
{
    g_autofree char *element = g_strndup(class_name, strcspn(class_name, "[/"));
    g_autofree char *array = g_strconcat(element, "[]", nullptr);
    const char *dot = strrchr(element, '.');

    if (dot)
        return g_strndup(element, dot - element);
    return g_strdup(sonde_java_element_type(array) > SONDE_JAVA_OBJECT ? "(primitive arrays)"
                                                                       : "(default)");
}

SondeObject sonde_loader_of(const SondeHeap *heap, SondeObject object)
{
    const SondeHeapClass *class = sonde_heap_class(heap, object);
    const SondeHeapClass *described = sonde_heap_described(heap, object);

    if (class->is_loader && sonde_catalog_defined_by(&heap->catalog, object))
        return object;
    return described ? described->loader : class->loader;
}

static bool has_package(const SondeQuery *query, const char *class_name)
{
    g_auto(GStrv) packages = values_of(query, "in-package");
    g_autofree char *package = *packages ? sonde_package_of(class_name) : nullptr;

    return !package || g_strv_contains((const char *const *)packages, package);
}

typedef struct {
    const SondeHeapView *view;
    uint64_t *bits;
    bool *classes;
    const char *text;    /* or nullptr */
    GHashTable *loaders; /* empty for all */
} Finder;

static void search_slice(void *data, size_t job, void *scratch)
{
    const Finder *finder = data;
    const SondeHeap *heap = finder->view->heap;
    const SondePlaces scope = sonde_heap_scope(heap, finder->view->scope);
    const uint64_t end = sonde_slice_end(job, heap->graph.n);
    const bool any_loader = !g_hash_table_size(finder->loaders);
    g_auto(SondeReader) reader = sonde_reader(heap);

    for (SondeObject object = job * SONDE_SLICE; object < end; object++)
        if (finder->classes[heap->class_of[object]] && heap->place_of[object] >= scope.begin &&
            heap->place_of[object] < scope.end &&
            (any_loader || g_hash_table_contains(
                               finder->loaders, GUINT_TO_POINTER(sonde_loader_of(heap, object)))) &&
            (!finder->text || sonde_value_contains(&reader, object, finder->text)))
            sonde_bit_set(finder->bits, object);
}

static bool read_loaders(const SondeHeapView *view, GHashTable *loaders, GError **error)
{
    g_auto(GStrv) ids = values_of(view->query, "loader");

    for (char **id = ids; *id; id++) {
        const bool is_boot = g_str_equal(*id, "0") || g_str_equal(*id, "0x0");
        const SondeObject loader =
            is_boot ? SONDE_NO_OBJECT : selection_object(view->heap, *id, error);
        if (!is_boot && loader == SONDE_NO_OBJECT)
            return false;
        g_hash_table_add(loaders, GUINT_TO_POINTER(loader));
    }
    return true;
}

static bool search(const SondeHeapView *view, uint64_t *bits, GError **error)
{
    const SondeCatalog *catalog = &view->heap->catalog;
    g_autofree bool *classes = g_new(bool, catalog->classes.n);
    g_autoptr(GHashTable) loaders = g_hash_table_new(nullptr, nullptr);
    Finder finder = {view, bits, classes, sonde_query_get(view->query, "string"), loaders};

    if (finder.text && view->heap->layout.redacted)
        return sonde_refuse(error, "This snapshot is redacted, so it has no texts to search.");
    for (size_t i = 0; i < catalog->classes.n; i++) {
        const char *name = catalog->classes.items[i]->name;
        classes[i] = sonde_selection_has_class(view->query, name) &&
                     has_package(view->query, name) &&
                     (!finder.text || g_str_equal(name, "java.lang.String"));
    }
    const SondeJobs jobs = {"Searching", sonde_slice_count(view->heap->graph.n), search_slice,
                            &finder};
    return read_loaders(view, loaders, error) && sonde_parallel_run(&jobs, &view->watch, error);
}

uint64_t *sonde_selection_find(const SondeHeapView *view, GError **error)
{
    g_autofree uint64_t *bits = g_malloc0(sonde_bits_bytes(view->heap->graph.n));
    g_autoptr(SondeQuery) rest = sonde_query_copy(view->query);

    sonde_query_set(rest, "object", nullptr);
    if (sonde_selection_is_given(rest) && !search(view, bits, error))
        return nullptr;

    g_auto(GStrv) ids = values_of(view->query, "object");
    for (char **id = ids; *id; id++) {
        const SondeObject object = selection_object(view->heap, *id, error);
        if (object == SONDE_NO_OBJECT)
            return nullptr;
        sonde_bit_set(bits, object);
    }
    return g_steal_pointer(&bits);
}

uint32_t sonde_selection_next(const SondeHeap *heap, const uint64_t *selection, uint32_t object)
{
    for (uint64_t at = object; at < heap->graph.n; at += 64 - at % 64) {
        const uint64_t rest = selection[at / 64] >> at % 64;
        if (rest)
            return at + __builtin_ctzll(rest);
    }
    return heap->graph.n;
}
