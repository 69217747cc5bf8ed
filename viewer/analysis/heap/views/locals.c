/* locals.c: the threads of a heap, with their frames and what those refer to. */
#include <sonde/text.h>

#include "explorer.h"
#include "values.h"

typedef struct {
    const SondeHeapRoot *thread, *locals; /* those of no frame come last */
    size_t n_locals;
    uint64_t bytes;
} Stack;

static int by_thread_and_frame(const void *left, const void *right)
{
    const SondeHeapRoot *a = left, *b = right;

    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return (a->object > b->object) - (a->object < b->object);
}

static GArray *list_locals(const SondeCatalog *catalog)
{
    GArray *locals = g_array_new(FALSE, FALSE, sizeof(SondeHeapRoot));

    for (size_t i = 0; i < catalog->roots.n; i++)
        if (sonde_root_is_local(&catalog->roots.items[i]))
            g_array_append_val(locals, catalog->roots.items[i]);
    g_array_sort(locals, by_thread_and_frame);
    return locals;
}

static SondeRow *add_frame(SondeObjectTable *objects, SondeRow *thread_row, uint32_t trace,
                           size_t depth)
{
    const SondeHprofFrame frame =
        sonde_hprof_trace_frame(objects->heap->outline.names, trace, depth);
    SondeTable *table = objects->table;
    SondeRow *row = sonde_table_add(table, thread_row);
    g_autofree char *method = *frame.method ? sonde_frame_method(&frame) : g_strdup("(no frame)");

    row->cells[SONDE_OBJECT_FIELD].text = sonde_table_printf(table, "#%zu", depth);
    row->cells[SONDE_OBJECT_VALUE].text =
        frame.line > 0 ? sonde_table_printf(table, "%s:%d", method, frame.line)
                       : sonde_table_text(table, method);
    row->cells[SONDE_OBJECT_LABEL].text =
        sonde_table_printf(table, "at %s", row->cells[SONDE_OBJECT_VALUE].text);
    return row;
}

static void add_thread(SondeObjectTable *objects, const Stack *stack)
{
    const SondeHeap *heap = objects->heap;
    const SondeHeapRoot *thread = stack->thread, *locals = stack->locals;
    const size_t depth = sonde_hprof_trace_depth(heap->outline.names, thread->frame);
    SondeRow *row =
        sonde_object_table_add(objects, nullptr, heap->place_of[thread->object], nullptr);

    row->cells[SONDE_OBJECT_RETAINED].number = (int64_t)stack->bytes;
    for (size_t frame = 0, i = 0; frame < depth || i < stack->n_locals; frame++) {
        SondeRow *frame_row = add_frame(objects, row, thread->frame, frame);
        for (; i < stack->n_locals && (locals[i].frame == frame || frame == depth); i++)
            if (!i || by_thread_and_frame(&locals[i - 1], &locals[i]) != 0)
                sonde_explorer_add(objects, frame_row, locals[i].object, nullptr);
    }
    sonde_explorer_add(objects, row, thread->object, g_strdup("<thread>"));
}

static size_t first_of_thread(const GArray *locals, uint64_t thread)
{
    size_t low = 0, high = locals->len;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (g_array_index(locals, SondeHeapRoot, middle).thread < thread)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_chosen(SondeObjectTable *objects, const SondeQuery *query, SondeObject thread)
{
    const char *const *patterns = sonde_query_get_all(query, "thread");
    g_autofree char *name = sonde_value_thread_name(&objects->reader, thread);

    for (const char *const *pattern = patterns; name && *pattern; pattern++)
        if (sonde_pattern_matches(*pattern, name))
            return true;
    return !*patterns;
}

/* A thread's row counts its locals too. */
static uint64_t thread_bytes(const SondeHeap *heap, const Stack *stack)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(nullptr, nullptr);
    uint64_t bytes = sonde_heap_retained_at(heap, heap->place_of[stack->thread->object]);

    for (size_t i = 0; i < stack->n_locals; i++) {
        const SondeObject object = stack->locals[i].object;
        if (sonde_root_is_local(sonde_catalog_root(&heap->catalog, object)) &&
            g_hash_table_add(counted, GUINT_TO_POINTER(object)))
            bytes += sonde_heap_retained_at(heap, heap->place_of[object]);
    }
    return bytes;
}

static int heaviest_first(const void *left, const void *right)
{
    const Stack *a = left, *b = right;

    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    SondeHeapView view;
    if (!sonde_heap_view_open(&view, profile, query, SONDE_NEED_PLACES, cancel, error))
        return nullptr;

    const SondeCatalog *catalog = &view.heap->catalog;
    SondeObjectTable *objects = sonde_object_table_new("locals", &view, sonde_explorer_expand);
    g_autoptr(GArray) locals = list_locals(catalog);
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(Stack));

    sonde_explorer_limit_depth(objects, 2);
    for (size_t i = 0; i < catalog->roots.n; i++) {
        const SondeHeapRoot *thread = &catalog->roots.items[i];
        if (thread->kind != SONDE_ROOT_THREAD || !is_chosen(objects, query, thread->object))
            continue;
        const size_t first = first_of_thread(locals, thread->thread);
        const size_t n = first_of_thread(locals, thread->thread + UINT64_C(1)) - first;
        Stack stack = {thread, n ? &g_array_index(locals, SondeHeapRoot, first) : nullptr, n};
        stack.bytes = thread_bytes(view.heap, &stack);
        g_array_append_val(stacks, stack);
    }
    g_array_sort(stacks, heaviest_first);
    for (unsigned i = 0; i < stacks->len; i++)
        add_thread(objects, &g_array_index(stacks, Stack, i));
    return sonde_heap_view_finish(
        &view, objects->table,
        sonde_table_count(objects->table, nullptr) ? nullptr : "No thread matches.");
}

static const SondeViewOption options[] = {SONDE_HEAP_OPTIONS, {nullptr}};

const SondeView sonde_locals_view = {
    .name = "locals",
    .help = "A heap's threads, with their stacks and local variables",
    .options = options,
    .run = run,
    .live_request = sonde_heap_live_request,
};
