/* merged-dominators.c: the dominator tree by class. A class that dominates itself, as the nodes of
 * a list do, stays one row. */
#include "merged.h"

enum {
    CLASS,
    OBJECTS,
    SHALLOW,
    RETAINED
};

static const SondeColumn columns[] = {
    {"class", "Class", SONDE_COLUMN_CLASS, SONDE_COLUMN_KEY},
    {"objects", "Objects", SONDE_COLUMN_COUNT},
    {"shallow_bytes", "Shallow", SONDE_COLUMN_BYTES},
    {"retained_bytes", "Retained", SONDE_COLUMN_BYTES, SONDE_COLUMN_SHARE},
};

typedef struct {
    uint32_t kind;
    SondeTally tally;
    GArray *below; /* of SondePlaces: the forests that its objects dominate */
} Group;

typedef struct {
    const SondeHeap *heap;
    GPtrArray *forests; /* a row's tag gives its `below` */
    uint32_t *group_of; /* by kind, plus 1; zero between expansions */
} Merger;

static void free_merger(void *data)
{
    Merger *merger = data;

    g_ptr_array_unref(merger->forests);
    g_free(merger->group_of);
    g_free(merger);
}

static Group *group_for(Merger *merger, GArray *groups, uint32_t kind)
{
    if (!merger->group_of[kind]) {
        g_array_append_vals(groups, &(Group){kind}, 1);
        merger->group_of[kind] = groups->len;
    }
    return &g_array_index(groups, Group, merger->group_of[kind] - 1);
}

static void add_below(Group *group, uint32_t begin, uint32_t end)
{
    if (!group->below)
        group->below = g_array_new(FALSE, FALSE, sizeof(SondePlaces));

    SondePlaces *last = group->below->len
                            ? &g_array_index(group->below, SondePlaces, group->below->len - 1)
                            : nullptr;
    if (last && last->end == begin)
        last->end = end;
    else
        g_array_append_vals(group->below, &(SondePlaces){begin, end}, 1);
}

static void add_tree(Merger *merger, GArray *groups, uint32_t top)
{
    const SondeHeap *heap = merger->heap;
    Group *group = group_for(merger, groups, sonde_heap_kind(heap, heap->tree.order[top]));

    group->tally.retained_bytes += sonde_heap_retained_at(heap, top);
    for (uint32_t place = top; place < top + heap->tree.span[top];) {
        if (sonde_heap_kind(heap, heap->tree.order[place]) == group->kind) {
            group->tally.objects++;
            group->tally.shallow_bytes += sonde_heap_bytes_between(heap, place, place + 1);
            place++;
        } else {
            add_below(group, place, place + heap->tree.span[place]);
            place += heap->tree.span[place];
        }
    }
}

static void list(SondeTable *table, SondeRow *parent, Merger *merger, const SondePlaces *forests,
                 size_t n)
{
    const SondeHeap *heap = merger->heap;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));

    for (size_t i = 0; i < n; i++)
        for (uint32_t top = forests[i].begin; top < forests[i].end; top += heap->tree.span[top])
            add_tree(merger, groups, top);

    for (unsigned i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        SondeRow *row = sonde_table_add(table, parent);
        merger->group_of[group->kind] = 0;
        row->cells[CLASS].text = sonde_heap_kind_name(heap, group->kind, table);
        row->cells[OBJECTS].number = (int64_t)group->tally.objects;
        row->cells[SHALLOW].number = (int64_t)group->tally.shallow_bytes;
        row->cells[RETAINED].number = (int64_t)group->tally.retained_bytes;
        if (group->below) {
            sonde_table_defer(table, row, merger->forests->len);
            g_ptr_array_add(merger->forests, group->below);
        }
    }
}

static void expand(SondeTable *table, SondeRow *row, void *data)
{
    Merger *merger = data;
    const GArray *forests = merger->forests->pdata[row->tag];

    list(table, row, merger, &g_array_index(forests, SondePlaces, 0), forests->len);
}

SondeTable *sonde_merged_dominators(const SondeHeapView *view)
{
    SondeTable *table = sonde_table_new("dominators", columns, G_N_ELEMENTS(columns));
    const SondePlaces scope = sonde_heap_scope(view->heap, view->scope);
    Merger *merger = g_new(Merger, 1);

    *merger = (Merger){view->heap, g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_new0(uint32_t, 2 * view->heap->catalog.classes.n)};
    sonde_table_set_tree(table, expand, merger, free_merger);
    list(table, nullptr, merger, &scope, 1);
    sonde_table_sort(table, RETAINED, true);
    return table;
}
