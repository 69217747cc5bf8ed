#include "widgets/table/outline.h"

#include <math.h>

#include "widgets/names.h"

enum {
    MAX_HOT_DEPTH = 256,
    MAX_SUBTREE_ROWS = 2000
};

G_DEFINE_TYPE_WITH_CODE(SondeOutline, sonde_outline, G_TYPE_OBJECT,
                        G_IMPLEMENT_INTERFACE(GTK_TYPE_TREE_MODEL, sonde_outline_init_model))

static void sonde_outline_finalize(GObject *object)
{
    SondeOutline *self = SONDE_OUTLINE(object);

    sonde_table_unref(self->table);
    g_array_unref(self->lines);
    g_hash_table_unref(self->expanded);
    G_OBJECT_CLASS(sonde_outline_parent_class)->finalize(object);
}

static void sonde_outline_class_init(SondeOutlineClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = sonde_outline_finalize;
}

static void sonde_outline_init(SondeOutline *self)
{
    self->lines = g_array_new(FALSE, FALSE, sizeof(SondeLine));
    self->expanded = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
}

SondeOutline *sonde_outline_new(void)
{
    return g_object_new(SONDE_TYPE_OUTLINE, nullptr);
}

void sonde_outline_set_table(SondeOutline *self, SondeTable *table)
{
    SondeTable *old = self->table;

    g_array_set_size(self->lines, 0);
    self->table = table ? sonde_table_ref(table) : nullptr;
    sonde_table_unref(old);
}

static uint64_t child_key(SondeOutline *self, uint64_t parent_key, const SondeRow *row)
{
    const uint64_t fnv_prime = UINT64_C(0x100000001b3);
    g_autofree char *text = sonde_table_key(self->table, row);
    uint64_t key = (parent_key ^ UINT64_C(0xcbf29ce484222325)) * fnv_prime;

    for (const char *c = text; *c; c++)
        key = (key ^ (unsigned char)*c) * fnv_prime;
    return *text ? key : key + row->index;
}

/* Returns the row's key. */
static uint64_t walk_down_to(SondeOutline *self, const SondeRow *row, bool expand_parents)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    uint64_t key = 0;

    for (; row; row = row->parent)
        g_ptr_array_add(path, (void *)row);
    for (unsigned i = path->len; i-- > 0;) {
        key = child_key(self, key, path->pdata[i]);
        if (expand_parents && i > 0)
            sonde_outline_expand(self, key, true);
    }
    return key;
}

uint64_t sonde_outline_key(SondeOutline *self, const SondeRow *row)
{
    return walk_down_to(self, row, false);
}

void sonde_outline_expand_parents(SondeOutline *self, const SondeRow *row)
{
    walk_down_to(self, row, true);
}

void sonde_outline_expand(SondeOutline *self, uint64_t key, bool expanded)
{
    if (expanded)
        g_hash_table_add(self->expanded, g_memdup2(&key, sizeof key));
    else
        g_hash_table_remove(self->expanded, &key);
}

/* Breadth first and bounded, because a tree of references has no end. */
void sonde_outline_expand_subtree(SondeOutline *self, const SondeLine *top)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(SondeLine));

    g_array_append_val(queue, *top);
    for (unsigned i = 0; i < queue->len && queue->len < MAX_SUBTREE_ROWS; i++) {
        SondeLine line = g_array_index(queue, SondeLine, i);
        unsigned n = sonde_table_count(self->table, line.row);

        sonde_outline_expand(self, line.key, n > 0);
        for (unsigned j = 0; j < MIN(n, MAX_SUBTREE_ROWS); j++) {
            SondeLine child = {sonde_table_row(self->table, line.row, j)};
            child.key = child_key(self, line.key, child.row);
            g_array_append_val(queue, child);
        }
    }
}

static double size_of(const SondeRow *row, int column)
{
    return column < 0 || row->cells[column].number == SONDE_UNKNOWN
               ? 0
               : fabs((double)row->cells[column].number);
}

static SondeRow *heaviest_child(SondeTable *table, SondeRow *parent, int column)
{
    SondeRow *best = nullptr;

    for (unsigned i = 0, n = sonde_table_count(table, parent); i < n; i++) {
        SondeRow *row = sonde_table_row(table, parent, i);
        if (!best || size_of(row, column) > size_of(best, column))
            best = row;
    }
    return best;
}

SondeRow *sonde_outline_expand_hot_path(SondeOutline *self, double least_share)
{
    int weight = sonde_table_weight_column(self->table),
        change = sonde_column_of_change(self->table);
    int column = change < 0 ? weight : change;
    SondeRow *row = heaviest_child(self->table, nullptr, column);

    if (row && weight >= 0 &&
        size_of(row, column) < least_share * sonde_table_total(self->table, weight))
        return nullptr;
    for (int depth = 0; row && depth < MAX_HOT_DEPTH; depth++) {
        SondeRow *child = heaviest_child(self->table, row, column);

        if (!child || size_of(child, column) < size_of(row, column) / 5)
            break;
        row = child;
    }
    g_hash_table_remove_all(self->expanded);
    sonde_outline_expand_parents(self, row);
    return row;
}

bool sonde_outline_matches(SondeOutline *self, const SondeRow *row, const char *search)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(self->table, &n);

    for (unsigned i = 0; i < n; i++)
        if (sonde_column_is_text(columns[i].type) && !(columns[i].flags & SONDE_COLUMN_DETAIL) &&
            sonde_name_match(row->cells[i].text, search))
            return true;
    return false;
}

/* It recurses only as deep as the user has expanded. */
static void add_level(SondeOutline *self, const SondeLine *parent, const char *filter)
{
    unsigned shown = 0;

    for (unsigned i = 0, n = sonde_table_count(self->table, parent->row); i < n; i++) {
        SondeLine line = {sonde_table_row(self->table, parent->row, i)};

        if (*filter && !sonde_outline_matches(self, line.row, filter))
            continue;
        if (shown++ >= SONDE_OUTLINE_MAX_ROWS) {
            self->left_out++;
            continue;
        }
        line.key = child_key(self, parent->key, line.row);
        line.depth = parent->row ? parent->depth + 1 : 0;
        line.expanded = sonde_table_has_children(self->table, line.row) &&
                        g_hash_table_contains(self->expanded, &line.key);
        g_array_append_val(self->lines, line);
        if (line.expanded)
            add_level(self, &line, "");
    }
}

void sonde_outline_rebuild(SondeOutline *self, const char *filter)
{
    g_array_set_size(self->lines, 0);
    self->left_out = 0;
    if (self->table)
        add_level(self, &(SondeLine){}, filter);
}

int sonde_outline_find(SondeOutline *self, uint64_t key)
{
    for (unsigned i = 0; i < self->lines->len; i++)
        if (g_array_index(self->lines, SondeLine, i).key == key)
            return i;
    return -1;
}

const SondeLine *sonde_outline_line(SondeOutline *self, int index)
{
    return (unsigned)index < self->lines->len ? &g_array_index(self->lines, SondeLine, index)
                                              : nullptr;
}

SondeRow *sonde_outline_next(SondeOutline *self, SondeRow *row, bool descend)
{
    if ((descend || !row) && sonde_table_count(self->table, row) > 0)
        return sonde_table_row(self->table, row, 0);
    for (; row; row = row->parent)
        if (row->index + 1 < sonde_table_count(self->table, row->parent))
            return sonde_table_row(self->table, row->parent, row->index + 1);
    return nullptr;
}
