/* outline-model.c: an outline as a GtkTreeModel. An iterator is a line's index; cells are filled
 * from the line itself. */
#include "widgets/table/outline.h"

const SondeLine *sonde_outline_line_at(SondeOutline *self, GtkTreeIter *iter)
{
    return sonde_outline_line(self, GPOINTER_TO_INT(iter->user_data));
}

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

void sonde_outline_init_model(GtkTreeModelIface *model)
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
