/* merged-paths.c: the selected objects by class, and under each row its holders by class, up to the
 * roots. A chain of one class, such as a list's nodes, is one step. */
#include "links.h"
#include "merged.h"
#include "radix.h"
#include "selection.h"

#define SAMPLES 32 /* for the names of a row's fields */

enum {
    LABEL,
    CLASS,
    FIELD,
    ROOT,
    HOLDERS,
    OBJECTS,
    SHALLOW,
    RETAINED,
    ID
};

static const SondeColumn columns[] = {
    {"object", "Held By", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"field", "Field", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"root", "Root", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"holders", "Holders", SONDE_COLUMN_COUNT},
    {"objects", "Objects Held", SONDE_COLUMN_COUNT},
    {"shallow_bytes", "Shallow", SONDE_COLUMN_BYTES, SONDE_COLUMN_DETAIL},
    {"retained_bytes", "Retained", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
    {"id", "Id", SONDE_COLUMN_ID, SONDE_COLUMN_DETAIL},
};

/* An object on the way up, with the selected objects whose paths lead through it. */
typedef struct {
    uint32_t kind;
    SondeObject object, held;
    uint32_t n;
    uint64_t shallow_bytes, retained_bytes;
} Step;

typedef struct {
    const SondeHeap *heap;
    SondeReader reader;
    SondeLoan chain_tops; /* by object, plus 1; 0 where not yet known */
    GPtrArray *groups;    /* a row's tag gives its array of Step */
} Merger;

static void free_merger(void *data)
{
    Merger *merger = data;

    sonde_reader_clear(&merger->reader);
    sonde_loan_clear(&merger->chain_tops);
    g_ptr_array_unref(merger->groups);
    g_free(merger);
}

/* The last object of the same kind on the way up. */
static SondeObject chain_top(Merger *merger, SondeObject object, uint32_t kind)
{
    const SondeObject *holder_of = merger->heap->holder_of;
    uint32_t *tops = merger->chain_tops.array;
    SondeObject top = object;

    while (!tops[top] && holder_of[top] != SONDE_NO_OBJECT &&
           sonde_heap_kind(merger->heap, holder_of[top]) == kind)
        top = holder_of[top];

    const SondeObject known = top;
    if (tops[known])
        top = tops[known] - 1;
    for (; object != known; object = holder_of[object])
        tops[object] = top + 1;
    return top;
}

static void add_name(GPtrArray *names, char *name)
{
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, nullptr))
        g_ptr_array_add(names, name);
    else
        g_free(name);
}

static const char *join(SondeTable *table, GPtrArray *names)
{
    if (!names->len)
        return nullptr;
    if (names->len > 3) {
        g_ptr_array_set_size(names, 3);
        g_ptr_array_add(names, g_strdup("…"));
    }
    g_ptr_array_add(names, nullptr);

    g_autofree char *text = g_strjoinv(", ", (char **)names->pdata);
    return sonde_table_text(table, text);
}

static void name_row(Merger *merger, SondeTable *table, SondeRow *row, const GArray *group)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func(g_free);
    const Step *steps = &g_array_index(group, Step, 0);

    for (size_t i = 0; i < group->len; i += group->len / SAMPLES + 1) {
        const SondeObject top = chain_top(merger, steps[i].object, steps[i].kind);
        if (steps[i].held != SONDE_NO_OBJECT &&
            !sonde_heap_class(merger->heap, steps[i].object)->element_type) {
            const SondeMember link =
                sonde_link_find(&merger->reader, steps[i].object, steps[i].held);
            add_name(fields, sonde_member_name(&link));
        }
        if (merger->heap->holder_of[top] == SONDE_NO_OBJECT)
            add_name(roots, sonde_root_describe(&merger->reader, top));
    }

    const char *class = sonde_heap_kind_name(merger->heap, steps->kind, table);
    const char *field = join(table, fields), *root = join(table, roots);
    row->cells[CLASS].text = class;
    row->cells[FIELD].text = field;
    row->cells[ROOT].text = root;
    row->cells[LABEL].text =
        sonde_table_printf(table, "%s%s%s%s%s%s", field ? field : "", field ? " of " : "", class,
                           root ? " (" : "", root ? root : "", root ? ")" : "");
}

static void add_row(Merger *merger, SondeTable *table, SondeRow *parent, GArray *group)
{
    SondeRow *row = sonde_table_add(table, parent);
    const Step *steps = &g_array_index(group, Step, 0);
    bool is_held = false;

    row->cells[HOLDERS].number = parent ? group->len : SONDE_UNKNOWN;
    row->cells[OBJECTS].number = row->cells[SHALLOW].number = row->cells[RETAINED].number = 0;
    for (size_t i = 0; i < group->len; i++) {
        row->cells[OBJECTS].number += steps[i].n;
        row->cells[SHALLOW].number += (int64_t)steps[i].shallow_bytes;
        row->cells[RETAINED].number += (int64_t)steps[i].retained_bytes;
        is_held =
            is_held || merger->heap->holder_of[chain_top(merger, steps[i].object, steps->kind)] !=
                           SONDE_NO_OBJECT;
    }
    if (group->len == 1)
        row->cells[ID].number = (int64_t)sonde_reader_record(&merger->reader, steps->object)->id;
    name_row(merger, table, row, group);
    if (is_held)
        sonde_table_defer(table, row, merger->groups->len);
    g_ptr_array_add(merger->groups, group);
}

static void add_rows(Merger *merger, SondeTable *table, SondeRow *parent, GArray *steps)
{
    g_autofree SondeKeyed *order = g_new(SondeKeyed, steps->len);
    GArray *group = nullptr;

    for (size_t i = 0; i < steps->len; i++) {
        Step *step = &g_array_index(steps, Step, i);
        order[i] = (SondeKeyed){(uint64_t)step->kind << 32 | step->object, {step}};
    }
    sonde_radix_sort(order, steps->len);
    for (size_t i = 0; i < steps->len; i++) {
        const Step *step = order[i].pointer;
        if (!group)
            group = g_array_new(FALSE, FALSE, sizeof(Step));
        if (group->len && order[i - 1].key == order[i].key) {
            Step *same = &g_array_index(group, Step, group->len - 1);
            same->n += step->n;
            same->shallow_bytes += step->shallow_bytes;
            same->retained_bytes += step->retained_bytes;
        } else {
            g_array_append_vals(group, step, 1);
        }
        if (i + 1 == steps->len || order[i + 1].key >> 32 != step->kind)
            add_row(merger, table, parent, g_steal_pointer(&group));
    }
}

static void expand(SondeTable *table, SondeRow *row, void *data)
{
    Merger *merger = data;
    const GArray *group = merger->groups->pdata[row->tag];
    g_autoptr(GArray) steps = g_array_sized_new(FALSE, FALSE, sizeof(Step), group->len);

    for (size_t i = 0; i < group->len; i++) {
        Step step = g_array_index(group, Step, i);
        step.held = chain_top(merger, step.object, step.kind);
        step.object = merger->heap->holder_of[step.held];
        if (step.object == SONDE_NO_OBJECT)
            continue;
        step.kind = sonde_heap_kind(merger->heap, step.object);
        g_array_append_val(steps, step);
    }
    add_rows(merger, table, row, steps);
}

/* In the tree's order, so that what several selected objects retain counts once. */
static GArray *first_steps(const SondeHeap *heap, const uint64_t *selection)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));

    for (uint32_t place = 0, covered = 0; place < heap->graph.n; place++) {
        const SondeObject object = heap->tree.order[place];
        if (!sonde_bit(selection, object))
            continue;
        const Step step = {sonde_heap_kind(heap, object),
                           object,
                           SONDE_NO_OBJECT,
                           1,
                           sonde_heap_shallow(heap, object),
                           place < covered ? 0 : sonde_heap_retained_at(heap, place)};
        g_array_append_val(steps, step);
        covered = MAX(covered, place + heap->tree.span[place]);
    }
    return steps;
}

SondeTable *sonde_merged_paths(const SondeHeapView *view, const uint64_t *selection, GError **error)
{
    const SondeHeap *heap = view->heap;
    const SondeLoan tops = sonde_store_lend(heap->store, heap->graph.n * sizeof(uint32_t), error);
    if (!tops.array)
        return nullptr;

    SondeTable *table = sonde_table_new("paths", columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) steps = first_steps(heap, selection);
    Merger *merger = g_new(Merger, 1);

    *merger = (Merger){heap, sonde_reader(heap), tops,
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    sonde_table_set_tree(table, expand, merger, free_merger);
    add_rows(merger, table, nullptr, steps);
    sonde_table_sort(table, RETAINED, true);
    return table;
}
