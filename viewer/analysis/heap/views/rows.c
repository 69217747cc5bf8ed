#include "rows.h"

#include "values.h"

static const SondeColumn columns[SONDE_OBJECT_N_COLUMNS] = {
    {"object", "Object", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_DETAIL},
    {"field", "Field", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL | SONDE_COLUMN_KEY},
    {"value", "Value", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"shallow_bytes", "Shallow", SONDE_COLUMN_BYTES},
    {"retained_bytes", "Retained", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
    {"id", "Id", SONDE_COLUMN_ID, SONDE_COLUMN_KEY},
    {"root", "Root", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"scope", "Scope", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"allocated_in", "Allocated In", SONDE_COLUMN_TEXT},
    {"age_ns", "Age", SONDE_COLUMN_DURATION},
    {"collections", "Collections Survived", SONDE_COLUMN_INTEGER, SONDE_COLUMN_DETAIL},
    {"allocation_stack", "Allocation Stack", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
};

static void free_objects(void *data)
{
    SondeObjectTable *objects = data;

    sonde_reader_clear(&objects->reader);
    g_free(objects->selection);
    g_free(objects);
}

/* The command line has checked these options, or will. */
static int64_t number_option(const SondeQuery *query, const char *name)
{
    int64_t value = 0;

    sonde_query_number(query, name, &value, nullptr);
    return MIN(value, INT32_MAX);
}

SondeObjectTable *sonde_object_table_new(const char *name, const SondeHeapView *view,
                                         SondeExpander expander)
{
    const SondeHeap *heap = view->heap;
    const int64_t page = number_option(view->query, "page");
    const int64_t limit =
        sonde_query_get(view->query, "sort") ? 0 : number_option(view->query, "limit");
    SondeObjectTable *objects = g_new(SondeObjectTable, 1);

    /* One row past the limit shows the printer that there are more. */
    *objects = (SondeObjectTable){
        sonde_table_new(name, columns,
                        heap->catalog.allocations.n ? SONDE_OBJECT_N_COLUMNS : SONDE_OBJECT_SITE),
        heap,
        sonde_reader(heap),
        sonde_heap_scope(heap, view->scope),
        page    ? page
        : limit ? limit + 1
                : UINT32_MAX,
        page != 0,
        number_option(view->query, "depth")};
    sonde_table_set_total(objects->table, SONDE_OBJECT_RETAINED, sonde_heap_view_bytes(view));
    if (expander)
        sonde_table_set_tree(objects->table, expander, objects, nullptr);
    sonde_table_keep(objects->table, objects, free_objects);
    return objects;
}

static const char *take_text(SondeTable *table, char *text)
{
    const char *kept = sonde_table_text(table, text);

    g_free(text);
    return kept;
}

static void describe_allocation(SondeObjectTable *objects, SondeRow *row,
                                const SondeHeapAllocation *allocation)
{
    const SondeHprofNames *names = objects->heap->outline.names;
    g_autoptr(GString) stack = g_string_new(nullptr);

    for (size_t i = 0; i < sonde_hprof_trace_depth(names, allocation->trace); i++) {
        const SondeHprofFrame frame = sonde_hprof_trace_frame(names, allocation->trace, i);
        g_autofree char *method = sonde_frame_method(&frame);
        g_string_append_printf(stack, "%s%s", i ? " ← " : "", method);
        if (frame.line > 0)
            g_string_append_printf(stack, ":%d", frame.line);
        if (!i)
            row->cells[SONDE_OBJECT_SITE].text = sonde_table_text(objects->table, stack->str);
    }
    row->cells[SONDE_OBJECT_STACK].text =
        sonde_table_text(objects->table, stack->len ? stack->str : nullptr);
    row->cells[SONDE_OBJECT_AGE].number = allocation->age_ns;
    row->cells[SONDE_OBJECT_COLLECTIONS].number = allocation->collections;
}

void sonde_object_table_label(SondeObjectTable *objects, SondeRow *row)
{
    const char *class = row->cells[SONDE_OBJECT_CLASS].text,
               *value = row->cells[SONDE_OBJECT_VALUE].text;
    const char *field = row->cells[SONDE_OBJECT_FIELD].text,
               *root = row->cells[SONDE_OBJECT_ROOT].text;
    const bool is_class = value && g_strcmp0(class, "java.lang.Class") == 0;
    GString *label = g_string_new(nullptr);

    if (field)
        g_string_printf(label, objects->names_holders ? "%s of " : "%s = ", field);
    if (class)
        g_string_append_printf(label, "%s%s", is_class ? "class" : class, value ? " " : "");
    if (value)
        g_string_append(label, value);
    if (root && !is_class && (!row->parent || objects->names_holders))
        g_string_append_printf(label, " (%s)", root);
    row->cells[SONDE_OBJECT_LABEL].text = take_text(objects->table, g_string_free(label, FALSE));
}

SondeRow *sonde_object_table_add(SondeObjectTable *objects, SondeRow *parent, uint32_t place,
                                 char *field)
{
    const SondeHeap *heap = objects->heap;
    const SondeObject object = heap->tree.order[place];
    const SondeHeapAllocation *allocation = sonde_catalog_allocation(&heap->catalog, object);
    SondeTable *table = objects->table;
    SondeRow *row = sonde_table_add(table, parent);

    row->cells[SONDE_OBJECT_CLASS].text = sonde_heap_class(heap, object)->name;
    row->cells[SONDE_OBJECT_FIELD].text = take_text(table, field);
    row->cells[SONDE_OBJECT_ID].number = (int64_t)sonde_reader_record(&objects->reader, object)->id;
    row->cells[SONDE_OBJECT_VALUE].text =
        take_text(table, sonde_value_describe(&objects->reader, object));
    row->cells[SONDE_OBJECT_SHALLOW].number = (int64_t)sonde_heap_shallow(heap, object);
    row->cells[SONDE_OBJECT_RETAINED].number = (int64_t)sonde_heap_retained_at(heap, place);
    row->cells[SONDE_OBJECT_ROOT].text =
        take_text(table, sonde_root_describe(&objects->reader, object));
    row->cells[SONDE_OBJECT_SCOPE].text = sonde_scope_names[sonde_heap_scope_at(heap, place)];
    if (allocation)
        describe_allocation(objects, row, allocation);
    sonde_object_table_label(objects, row);
    return row;
}

void sonde_object_table_add_rest(SondeObjectTable *objects, SondeRow *parent, uint64_t tag,
                                 int64_t n_left)
{
    if (!objects->pages)
        return;

    SondeRow *row = sonde_table_add(objects->table, parent);
    g_autofree char *count = sonde_cell_format(SONDE_COLUMN_COUNT, (SondeCell){.number = n_left});
    row->cells[SONDE_OBJECT_LABEL].text =
        n_left == SONDE_UNKNOWN ? "… more" : sonde_table_printf(objects->table, "… %s more", count);
    sonde_table_defer(objects->table, row, tag + sonde_object_tag(0, objects->breadth));
}

static int heaviest_first(const void *left, const void *right)
{
    const SondeRanked *a = left, *b = right;

    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

SondeRanking sonde_ranking(const SondeObjectTable *objects, uint64_t tag)
{
    return (SondeRanking){objects->heap,
                          g_array_new(FALSE, FALSE, sizeof(SondeRanked)),
                          (tag >> 32) + objects->breadth,
                          {0, UINT32_MAX}};
}

static void prune(SondeRanking *ranking)
{
    g_array_sort(ranking->kept, heaviest_first);
    if (ranking->kept->len <= ranking->most)
        return;
    g_array_set_size(ranking->kept, ranking->most);
    ranking->lightest_kept = g_array_index(ranking->kept, SondeRanked, ranking->most - 1);
}

void sonde_ranking_offer(SondeRanking *ranking, uint32_t place)
{
    const SondeRanked offered = {sonde_heap_retained_at(ranking->heap, place), place};

    ranking->n++;
    if (heaviest_first(&offered, &ranking->lightest_kept) > 0)
        return;
    g_array_append_val(ranking->kept, offered);
    if (ranking->kept->len > 2 * ranking->most)
        prune(ranking);
}

void sonde_ranking_list(SondeRanking *ranking, SondeObjectTable *objects, SondeRow *parent,
                        uint64_t tag,
                        void (*add)(SondeObjectTable *, SondeRow *, uint32_t, uint32_t))
{
    prune(ranking);
    for (uint64_t i = tag >> 32; i < ranking->kept->len; i++)
        add(objects, parent, g_array_index(ranking->kept, SondeRanked, i).place, (uint32_t)tag);
    if (ranking->n > ranking->kept->len)
        sonde_object_table_add_rest(objects, parent, tag,
                                    (int64_t)(ranking->n - ranking->kept->len));
    g_clear_pointer(&ranking->kept, g_array_unref);
}
