/* input.c: the table view's pointer, keys and search. */
#include "actions/action.h"
#include "widgets/names.h"
#include "widgets/table/cell.h"
#include "widgets/table/private.h"
#include "widgets/ui.h"

static void set_expanded(SondeTableView *self, const SondeLine *line, bool expanded)
{
    self->was_touched = true;
    sonde_outline_expand(self->outline, line->key, expanded);
    sonde_table_view_rebuild(self);
}

static void copy_selection(void *data)
{
    SondeTableView *self = data;
    g_autoptr(GPtrArray) rows = sonde_table_view_selection(self);
    g_autoptr(GString) text = g_string_new(nullptr);

    for (unsigned i = 0; i < rows->len; i++) {
        g_autofree char *line = sonde_table_view_row_text(self, rows->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", line);
    }
    if (rows->len)
        sonde_ui_copy(self, text->str);
}

static bool is_method(SondeTableView *self, const SondeRow *row)
{
    int column = sonde_column_of_type(self->outline->table, SONDE_COLUMN_METHOD);

    return self->document && column >= 0 && row->cells[column].text;
}

static gboolean show_menu(SondeTableView *self)
{
    SondeRow *row = sonde_table_view_selected(self);

    if (!row)
        return FALSE;

    GtkMenu *menu = sonde_ui_menu(self->rows);
    /* Items may hold the row, and new data may replace the table while the menu is open. */
    sonde_ui_keep(menu, sonde_table_ref(self->outline->table), (GDestroyNotify)sonde_table_unref);
    g_signal_emit_by_name(self, "populate-menu", menu, row);
    if (is_method(self, row)) {
        sonde_table_view_select_method(self, row);
        sonde_action_add_method_items(menu, self->document);
    }
    sonde_ui_menu_item(menu, "Copy Row", copy_selection, self);
    sonde_ui_popup(menu);
    return TRUE;
}

static gboolean on_button(GtkWidget *widget, GdkEventButton *event, SondeTableView *self)
{
    g_autoptr(GtkTreePath) path = nullptr;
    GtkTreeViewColumn *column;
    int x;

    if (event->window != gtk_tree_view_get_bin_window(self->rows) ||
        !gtk_tree_view_get_path_at_pos(self->rows, event->x, event->y, &path, &column, &x, nullptr))
        return FALSE;

    int index = *gtk_tree_path_get_indices(path);
    const SondeLine *line = sonde_outline_line(self->outline, index);
    if (gdk_event_triggers_context_menu((GdkEvent *)event)) {
        if (!gtk_tree_selection_path_is_selected(gtk_tree_view_get_selection(self->rows), path))
            sonde_table_view_move_to(self, index);
        return show_menu(self);
    }

    int arrow_end = sonde_table_view_indent(self, line) + 4;
    if (sonde_table_view_column_index(column) != self->tree_column || x > arrow_end ||
        x < arrow_end - SONDE_CELL_ARROW - 4 ||
        !sonde_table_has_children(self->outline->table, line->row))
        return FALSE;
    if (event->type == GDK_BUTTON_PRESS)
        set_expanded(self, line, !line->expanded);
    return TRUE;
}

static bool walk_tree(SondeTableView *self, unsigned key, int index)
{
    const SondeLine *line = sonde_outline_line(self->outline, index);
    bool is_parent = sonde_table_has_children(self->outline->table, line->row);

    switch (key) {
    case GDK_KEY_Right:
        if (line->expanded)
            sonde_table_view_move_to(self, index + 1);
        else if (is_parent)
            set_expanded(self, line, true);
        return true;
    case GDK_KEY_Left:
        if (line->expanded)
            set_expanded(self, line, false);
        else if (line->row->parent)
            sonde_table_view_select(self, line->row->parent);
        return true;
    case GDK_KEY_asterisk:
    case GDK_KEY_KP_Multiply:
        sonde_outline_expand_subtree(self->outline, line);
        set_expanded(self, line, true);
        return true;
    default:
        return false;
    }
}

static gboolean on_key(GtkWidget *widget, GdkEventKey *event, SondeTableView *self)
{
    unsigned modifiers = event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK);
    int index = sonde_table_view_cursor(self);
    const SondeLine *line = sonde_outline_line(self->outline, index);

    if (!line)
        return FALSE;
    if (modifiers == GDK_CONTROL_MASK && event->keyval == GDK_KEY_c) {
        if (is_method(self, line->row) && !(self->flags & SONDE_TABLE_KEEP_METHOD))
            return FALSE;
        copy_selection(self);
        return TRUE;
    }
    return !modifiers && self->tree_column >= 0 && walk_tree(self, event->keyval, index);
}

/* A row may name two methods, each followed by its line: the column that was clicked decides. */
static void show_source(SondeTableView *self, const SondeRow *row, GtkTreeViewColumn *clicked)
{
    SondeTable *table = self->outline->table;
    const SondeColumn *columns = sonde_table_columns(table, nullptr);
    int method = clicked ? sonde_table_view_column_index(clicked) : -1;

    while (method >= 0 && columns[method].type != SONDE_COLUMN_METHOD)
        method--;
    if (method < 0)
        method = sonde_column_of_type(table, SONDE_COLUMN_METHOD);

    const char *name = columns[method].name;
    g_autofree char *line_name = g_strdup_printf("%.*sline", (int)MAX(strlen(name), 6) - 6, name);
    int64_t line = sonde_table_view_number(self, row, line_name);
    if (g_strcmp0(row->cells[method].text, sonde_document_method(self->document)) != 0)
        sonde_document_select_method(self->document, row->cells[method].text, nullptr);
    int measure = g_str_has_prefix(name, "owner") ? SONDE_MEASURE_BLAME : self->source_measure;
    if (measure >= 0 && sonde_document_has_measure(self->document, measure))
        sonde_document_set_measure(self->document, measure);
    sonde_document_show_source(self->document, MAX(line, 0));
}

static void on_activated(SondeTableView *self, GtkTreePath *path, GtkTreeViewColumn *column)
{
    const SondeLine *line = sonde_outline_line(self->outline, *gtk_tree_path_get_indices(path));
    guint signal = g_signal_lookup("activated", SONDE_TYPE_TABLE_VIEW);

    if (!line)
        return;

    SondeRow *row = line->row;
    sonde_table_view_select_method(self, row);
    if (g_signal_has_handler_pending(self, signal, 0, FALSE))
        g_signal_emit(self, signal, 0, row);
    else if (sonde_table_has_children(self->outline->table, row))
        set_expanded(self, line, !line->expanded);
    else if (is_method(self, row) && !(self->flags & SONDE_TABLE_KEEP_METHOD) &&
             !sonde_document_is_comparison(self->document))
        show_source(self, row, column);
}

static gboolean on_tooltip(GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip,
                           SondeTableView *self)
{
    g_autoptr(GtkTreePath) path = nullptr;
    GtkTreeIter iter;

    if (!gtk_tree_view_get_tooltip_context(self->rows, &x, &y, by_key, nullptr, &path, &iter))
        return FALSE;

    const SondeLine *line = sonde_outline_line_at(self->outline, &iter);
    g_autofree char *markup = sonde_table_view_describe(self, line->row);
    gtk_tooltip_set_markup(tooltip, markup);
    gtk_tree_view_set_tooltip_row(self->rows, tooltip, path);
    return TRUE;
}

static gboolean on_draw(SondeTableView *self)
{
    sonde_table_view_update_indent(self);
    return FALSE;
}

void sonde_table_view_connect_input(SondeTableView *self)
{
    gtk_widget_set_has_tooltip(GTK_WIDGET(self->rows), TRUE);
    g_signal_connect(self->rows, "button-press-event", G_CALLBACK(on_button), self);
    g_signal_connect(self->rows, "key-press-event", G_CALLBACK(on_key), self);
    g_signal_connect(self->rows, "query-tooltip", G_CALLBACK(on_tooltip), self);
    g_signal_connect_swapped(self->rows, "row-activated", G_CALLBACK(on_activated), self);
    g_signal_connect_swapped(self->rows, "popup-menu", G_CALLBACK(show_menu), self);
    g_signal_connect_swapped(self->rows, "draw", G_CALLBACK(on_draw), self);
}

/* A tree may have millions of rows that are yet to be made, so this looks in short slices. */
static gboolean search_deep(void *data)
{
    SondeTableView *self = data;
    int64_t deadline = sonde_now_ns() + 10 * SONDE_MS;

    while (sonde_now_ns() < deadline) {
        SondeRow *row = self->search_at = sonde_outline_next(self->outline, self->search_at, true);

        if (!row && !self->search_wrapped) {
            self->search_wrapped = true;
        } else if (!row ||
                   sonde_outline_matches(self->outline, row, sonde_table_view_search(self))) {
            self->search_source = 0;
            if (row)
                sonde_table_view_select(self, row);
            return G_SOURCE_REMOVE;
        }
    }
    return G_SOURCE_CONTINUE;
}

void sonde_table_view_find_next(SondeTableView *self, bool from_top)
{
    const char *search = sonde_table_view_search(self);
    int start = from_top ? -1 : sonde_table_view_cursor(self), n = self->outline->lines->len;

    g_clear_handle_id(&self->search_source, g_source_remove);
    if (!*search || n == 0 || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    if (self->flags & SONDE_TABLE_SEARCH_DEEP && self->tree_column >= 0) {
        self->search_at = start < 0 ? nullptr : sonde_outline_line(self->outline, start)->row;
        self->search_wrapped = start < 0;
        self->search_source = g_idle_add(search_deep, self);
        return;
    }
    for (int step = 1; step <= n; step++) {
        int index = (start + step) % n;

        if (sonde_outline_matches(self->outline, sonde_outline_line(self->outline, index)->row,
                                  search)) {
            sonde_table_view_move_to(self, index);
            return;
        }
    }
}
