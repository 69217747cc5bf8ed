#include "widgets/table/outline.h"

#include <math.h>

#include "widgets/names.h"

enum {
    MAX_HOT_DEPTH = 256,
    MAX_SUBTREE_ROWS = 2000
};

static void model_init(GtkTreeModelIface *model);

G_DEFINE_TYPE_WITH_CODE(SondeOutline, sonde_outline, G_TYPE_OBJECT,
                        G_IMPLEMENT_INTERFACE(GTK_TYPE_TREE_MODEL, model_init))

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
    self->expanded = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

SondeOutline *sonde_outline_new(void)
{
    return g_object_new(SONDE_TYPE_OUTLINE, NULL);
}

void sonde_outline_set_table(SondeOutline *self, SondeTable *table)
{
    SondeTable *old = self->table;

    g_array_set_size(self->lines, 0);
    self->table = table ? sonde_table_ref(table) : NULL;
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
    SondeRow *best = NULL;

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
    SondeRow *row = heaviest_child(self->table, NULL, column);

    if (row && weight >= 0 &&
        size_of(row, column) < least_share * sonde_table_total(self->table, weight))
        return NULL;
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
        add_level(self, &(SondeLine){0}, filter);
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
                                              : NULL;
}

const SondeLine *sonde_outline_line_at(SondeOutline *self, GtkTreeIter *iter)
{
    return sonde_outline_line(self, GPOINTER_TO_INT(iter->user_data));
}

SondeRow *sonde_outline_next(SondeOutline *self, SondeRow *row, bool descend)
{
    if ((descend || !row) && sonde_table_count(self->table, row) > 0)
        return sonde_table_row(self->table, row, 0);
    for (; row; row = row->parent)
        if (row->index + 1 < sonde_table_count(self->table, row->parent))
            return sonde_table_row(self->table, row->parent, row->index + 1);
    return NULL;
}

/* The GtkTreeModel. An iterator is a line's index; cells are filled from the line itself. */

static gboolean point_at(GtkTreeModel *model, GtkTreeIter *iter, int index)
{
    iter->stamp = (unsigned)index < SONDE_OUTLINE(model)->announced;
    iter->user_data = GINT_TO_POINTER(index);
    return iter->stamp;
}

void sonde_outline_announce(SondeOutline *self, bool by_row)
{
    GtkTreeModel *model = GTK_TREE_MODEL(self);
    GtkTreeIter iter;

    while (by_row && self->announced > self->lines->len) {
        g_autoptr(GtkTreePath) path = gtk_tree_path_new_from_indices(--self->announced, -1);
        gtk_tree_model_row_deleted(model, path);
    }
    while (by_row && self->announced < self->lines->len) {
        g_autoptr(GtkTreePath) path = gtk_tree_path_new_from_indices(self->announced++, -1);
        point_at(model, &iter, self->announced - 1);
        gtk_tree_model_row_inserted(model, path, &iter);
    }
    self->announced = self->lines->len;
}

static GtkTreeModelFlags get_flags(GtkTreeModel *model)
{
    return GTK_TREE_MODEL_LIST_ONLY;
}

static int get_n_columns(GtkTreeModel *model)
{
    return 0;
}

static gboolean get_iter(GtkTreeModel *model, GtkTreeIter *iter, GtkTreePath *path)
{
    return point_at(model, iter, gtk_tree_path_get_indices(path)[0]);
}

static GtkTreePath *get_path(GtkTreeModel *model, GtkTreeIter *iter)
{
    return gtk_tree_path_new_from_indices(GPOINTER_TO_INT(iter->user_data), -1);
}

static gboolean iter_next(GtkTreeModel *model, GtkTreeIter *iter)
{
    return point_at(model, iter, GPOINTER_TO_INT(iter->user_data) + 1);
}

static gboolean iter_nth_child(GtkTreeModel *model, GtkTreeIter *iter, GtkTreeIter *parent, int n)
{
    return point_at(model, iter, parent ? -1 : n);
}

static gboolean iter_children(GtkTreeModel *model, GtkTreeIter *iter, GtkTreeIter *parent)
{
    return iter_nth_child(model, iter, parent, 0);
}

static gboolean iter_has_child(GtkTreeModel *model, GtkTreeIter *iter)
{
    return FALSE;
}

static int iter_n_children(GtkTreeModel *model, GtkTreeIter *parent)
{
    return parent ? 0 : SONDE_OUTLINE(model)->announced;
}

static gboolean iter_parent(GtkTreeModel *model, GtkTreeIter *iter, GtkTreeIter *child)
{
    return point_at(model, iter, -1);
}

static void model_init(GtkTreeModelIface *model)
{
    model->get_flags = get_flags;
    model->get_n_columns = get_n_columns;
    model->get_iter = get_iter;
    model->get_path = get_path;
    model->iter_next = iter_next;
    model->iter_children = iter_children;
    model->iter_has_child = iter_has_child;
    model->iter_n_children = iter_n_children;
    model->iter_nth_child = iter_nth_child;
    model->iter_parent = iter_parent;
}
