#include "widgets/names.h"
#include "widgets/progress.h"
#include "widgets/table/private.h"
#include "widgets/ui.h"

/* Past this many added or removed rows, setting the model anew is quicker. */
enum {
    MAX_ANNOUNCED_ROWS = 200
};

G_DEFINE_TYPE(SondeTableView, sonde_table_view, GTK_TYPE_BOX)

const char *sonde_table_view_search(SondeTableView *self)
{
    bool searches = self->document && !(self->flags & SONDE_TABLE_NO_SEARCH);

    return searches ? sonde_document_search(self->document) : "";
}

static bool is_tree(SondeTableView *self)
{
    return self->outline->table && sonde_table_is_tree(self->outline->table);
}

static void show_message(SondeTableView *self, const char *message, bool can_clear)
{
    sonde_ui_set_empty_text(self->empty, message);
    gtk_widget_set_visible(self->clear, can_clear);
    gtk_stack_set_visible_child_name(self->stack, "empty");
    gtk_widget_hide(self->footer);
}

static void explain_emptiness(SondeTableView *self)
{
    SondeTable *table = self->outline->table;
    const char *note = table ? sonde_table_note(table) : "";

    if (table && sonde_table_count(table, nullptr) > 0) {
        g_autofree char *text =
            g_strdup_printf("Nothing here matches “%s”.", sonde_table_view_search(self));
        show_message(self, text, true);
    } else {
        show_message(self, note ? note : "There is nothing to show.",
                     table && self->feed && sonde_feed_is_filtered(self->feed));
    }
}

static void show_footer(SondeTableView *self)
{
    const char *note = sonde_table_note(self->outline->table);
    g_autoptr(GString) text = g_string_new(note);

    if (self->outline->left_out) {
        g_autofree char *count = sonde_value_format(SONDE_COLUMN_COUNT, self->outline->left_out);
        g_string_append_printf(text, "%s%s more rows are left out. Sort or search to reach them.",
                               note ? " " : "", count);
    }
    gtk_label_set_text(GTK_LABEL(self->footer), text->str);
    gtk_widget_set_visible(self->footer, text->len > 0);
}

static GtkAdjustment *scroll_of(SondeTableView *self)
{
    return gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->rows));
}

/* The rows on screen now stand for other lines, which screen readers learn only from signals. */
static void announce_visible_rows(SondeTableView *self)
{
    GtkTreeModel *model = GTK_TREE_MODEL(self->outline);
    g_autoptr(GtkTreePath) path = nullptr;
    g_autoptr(GtkTreePath) last = nullptr;
    GtkTreeIter iter;

    if (!gtk_tree_view_get_visible_range(self->rows, &path, &last))
        return;
    for (; gtk_tree_path_compare(path, last) <= 0; gtk_tree_path_next(path))
        if (gtk_tree_model_get_iter(model, &iter, path))
            gtk_tree_model_row_changed(model, path, &iter);
}

static void announce_lines(SondeTableView *self)
{
    SondeOutline *outline = self->outline;
    int difference = (int)outline->lines->len - (int)outline->announced;

    if (ABS(difference) <= MAX_ANNOUNCED_ROWS) {
        sonde_outline_announce(outline, true);
        announce_visible_rows(self);
    } else {
        g_autoptr(GtkTreePath) top = nullptr;

        gtk_tree_view_get_visible_range(self->rows, &top, nullptr);
        gtk_tree_view_set_model(self->rows, nullptr);
        sonde_outline_announce(outline, false);
        gtk_tree_view_set_model(self->rows, GTK_TREE_MODEL(outline));
        if (top && sonde_outline_line(outline, *gtk_tree_path_get_indices(top)))
            gtk_tree_view_scroll_to_cell(self->rows, top, nullptr, TRUE, 0, 0);
    }
    gtk_widget_queue_draw(GTK_WIDGET(self->rows));
}

static void restore_selection(SondeTableView *self)
{
    GtkTreeSelection *selection = gtk_tree_view_get_selection(self->rows);

    gtk_tree_selection_unselect_all(selection);
    for (unsigned i = 0; i < self->selection->len; i++) {
        int index = sonde_outline_find(self->outline, g_array_index(self->selection, uint64_t, i));

        if (index < 0)
            continue;
        g_autoptr(GtkTreePath) path = gtk_tree_path_new_from_indices(index, -1);
        if (i == 0 && index != sonde_table_view_cursor(self)) {
            /* Moving the cursor scrolls to it, which the user has not asked for. */
            double position = gtk_adjustment_get_value(scroll_of(self));
            gtk_tree_view_set_cursor(self->rows, path, nullptr, FALSE);
            gtk_adjustment_set_value(scroll_of(self), position);
        }
        gtk_tree_selection_select_path(selection, path);
    }
}

void sonde_table_view_rebuild(SondeTableView *self)
{
    self->is_updating = true;
    sonde_outline_rebuild(self->outline, is_tree(self) ? "" : sonde_table_view_search(self));
    announce_lines(self);
    restore_selection(self);
    self->is_updating = false;

    if (self->outline->lines->len == 0) {
        explain_emptiness(self);
    } else {
        gtk_stack_set_visible_child_name(self->stack, "rows");
        show_footer(self);
    }
}

static gboolean scroll_when_laid_out(GtkWidget *rows, GdkFrameClock *clock, void *data)
{
    SondeTableView *self = data;
    GtkAdjustment *scroll = scroll_of(self);
    int index = sonde_outline_find(self->outline, self->scroll_key);

    /* The rows get their size in the frame after they are shown. */
    if (self->scroll_delay-- > 0)
        return G_SOURCE_CONTINUE;
    if (index >= 0) {
        double height = gtk_adjustment_get_upper(scroll) / self->outline->lines->len;

        gtk_adjustment_clamp_page(scroll, (index - 2) * height, (index + 4) * height);
    }
    return G_SOURCE_REMOVE;
}

static void scroll_to(SondeTableView *self, const SondeRow *row)
{
    self->scroll_key = sonde_outline_key(self->outline, row);
    self->scroll_delay = 2;
    gtk_widget_add_tick_callback(GTK_WIDGET(self->rows), scroll_when_laid_out, self, nullptr);
}

static void apply_sort_order(SondeTableView *self)
{
    SondeTable *table = self->outline->table;
    int column = table && self->sort_column ? sonde_column_named(table, self->sort_column) : -1;
    bool descending;

    if (column >= 0 && self->sort_by_size)
        sonde_table_sort_by_size(table, column);
    else if (column >= 0 && (sonde_table_sort_column(table, &descending) != column ||
                             descending != self->sort_descending))
        sonde_table_sort(table, column, self->sort_descending);
}

static bool is_selected_method(SondeTableView *self, const SondeRow *row, int column)
{
    const char *signature = sonde_document_signature(self->document);

    return g_strcmp0(row->cells[column].text, sonde_document_method(self->document)) == 0 &&
           (!signature || g_strcmp0(sonde_table_view_text(self, row, "signature"), signature) == 0);
}

static void follow_method(void *owner)
{
    SondeTableView *self = owner;
    SondeTable *table = self->outline->table;
    int column = table ? sonde_column_of_type(table, SONDE_COLUMN_METHOD) : -1;
    const SondeRow *selected = sonde_table_view_selected(self);

    if (column < 0 || !(self->flags & SONDE_TABLE_FOLLOW_METHOD) ||
        (selected && is_selected_method(self, selected, column)))
        return;
    g_array_set_size(self->selection, 0);
    for (unsigned i = 0; i < self->outline->lines->len && !self->selection->len; i++) {
        const SondeLine *line = sonde_outline_line(self->outline, i);

        if (is_selected_method(self, line->row, column)) {
            g_array_append_val(self->selection, line->key);
            scroll_to(self, line->row);
        }
    }
    self->is_updating = true;
    restore_selection(self);
    self->is_updating = false;
}

static void select_first(SondeTableView *self)
{
    bool was_touched = self->was_touched;

    sonde_table_view_move_to(self, 0);
    self->was_touched = was_touched;
}

void sonde_table_view_set_table(SondeTableView *self, SondeTable *table)
{
    bool was_empty = self->outline->lines->len == 0, was_searching = self->search_source;
    SondeRow *hottest = nullptr;

    g_clear_handle_id(&self->search_source, g_source_remove);
    sonde_outline_set_table(self->outline, table);
    apply_sort_order(self);
    sonde_table_view_update_columns(self);
    if (is_tree(self) && self->flags & (SONDE_TABLE_OPEN_HOT_PATH | SONDE_TABLE_OPEN_DOMINANT) &&
        !self->was_touched)
        hottest = sonde_outline_expand_hot_path(self->outline,
                                                self->flags & SONDE_TABLE_OPEN_DOMINANT ? 0.2 : 0);
    sonde_table_view_rebuild(self);
    if (hottest && was_empty)
        scroll_to(self, hottest);
    if (was_empty)
        follow_method(self);
    if (was_searching)
        sonde_table_view_find_next(self, false);
    if (self->flags & SONDE_TABLE_SELECT_FIRST && !sonde_table_view_selected(self))
        select_first(self);
    sonde_ui_refresh_tooltip(self);
    g_signal_emit_by_name(self, "table-changed");
}

void sonde_table_view_reset(SondeTableView *self)
{
    self->was_touched = false;
    g_array_set_size(self->selection, 0);
}

void sonde_table_view_set_message(SondeTableView *self, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);

    sonde_table_view_set_table(self, nullptr);
    show_message(self, valid, false);
}

void sonde_table_view_sort_by(SondeTableView *self, unsigned index)
{
    unsigned n;
    const SondeColumn *column = &sonde_table_columns(self->outline->table, &n)[index];
    bool descending;
    bool again = sonde_table_sort_column(self->outline->table, &descending) == (int)index;

    g_free(self->sort_column);
    self->sort_column = g_strdup(column->name);
    self->sort_by_size = false;
    self->sort_descending = again ? !descending : !sonde_column_is_text(column->type);
    apply_sort_order(self);
    sonde_table_view_update_columns(self);
    sonde_table_view_rebuild(self);
    gtk_adjustment_set_value(scroll_of(self), 0);
}

void sonde_table_view_set_columns(SondeTableView *self, const char *names)
{
    g_strfreev(self->wanted_columns);
    self->wanted_columns = names ? g_strsplit(names, " ", -1) : nullptr;
    sonde_table_view_update_columns(self);
}

void sonde_table_view_set_order(SondeTableView *self, const char *name)
{
    g_free(self->sort_column);
    self->sort_column = g_strdup(name);
    self->sort_descending = true;
    self->sort_by_size = g_str_has_suffix(name, "_delta");
}

void sonde_table_view_set_keys(SondeTableView *self, const char *column, SondeColourFinder find)
{
    self->key_column = column;
    self->find_key = find;
}

void sonde_table_view_set_measure(SondeTableView *self, int measure)
{
    self->source_measure = measure;
}

int sonde_table_view_measure(SondeTableView *self)
{
    return self->source_measure;
}

static void show_if_filled(SondeTableView *self, GtkWidget *widget)
{
    gtk_widget_set_visible(widget, self->outline->table &&
                                       sonde_table_count(self->outline->table, nullptr));
}

GtkWidget *sonde_table_view_with_rows(SondeTableView *self, GtkWidget *widget)
{
    sonde_ui_start_hidden(widget);
    g_signal_connect_object(self, "table-changed", G_CALLBACK(show_if_filled), widget, 0);
    return widget;
}

int sonde_table_view_cursor(SondeTableView *self)
{
    g_autoptr(GtkTreePath) path = nullptr;

    gtk_tree_view_get_cursor(self->rows, &path, nullptr);
    return path ? *gtk_tree_path_get_indices(path) : -1;
}

void sonde_table_view_move_to(SondeTableView *self, int line)
{
    if (sonde_outline_line(self->outline, line)) {
        g_autoptr(GtkTreePath) path = gtk_tree_path_new_from_indices(line, -1);
        gtk_tree_view_set_cursor(self->rows, path, nullptr, FALSE);
        gtk_tree_view_scroll_to_cell(self->rows, path, nullptr, FALSE, 0, 0);
    }
}

void sonde_table_view_select(SondeTableView *self, SondeRow *row)
{
    self->was_touched = true;
    sonde_outline_expand_parents(self->outline, row);
    sonde_table_view_rebuild(self);
    sonde_table_view_move_to(
        self, sonde_outline_find(self->outline, sonde_outline_key(self->outline, row)));
}

GPtrArray *sonde_table_view_selection(SondeTableView *self)
{
    GPtrArray *rows = g_ptr_array_new();
    GList *paths =
        gtk_tree_selection_get_selected_rows(gtk_tree_view_get_selection(self->rows), nullptr);

    for (GList *each = paths; each; each = each->next) {
        const SondeLine *line =
            sonde_outline_line(self->outline, *gtk_tree_path_get_indices(each->data));
        if (line)
            g_ptr_array_add(rows, line->row);
    }
    g_list_free_full(paths, (GDestroyNotify)gtk_tree_path_free);
    return rows;
}

SondeRow *sonde_table_view_selected(SondeTableView *self)
{
    g_autoptr(GPtrArray) rows = sonde_table_view_selection(self);

    return rows->len ? rows->pdata[0] : nullptr;
}

SondeTable *sonde_table_view_table(SondeTableView *self)
{
    return self->outline->table;
}

SondeFeed *sonde_table_view_feed(SondeTableView *self)
{
    return self->feed;
}

const char *sonde_table_view_text(SondeTableView *self, const SondeRow *row, const char *name)
{
    return sonde_row_text(self->outline->table, row, name);
}

int64_t sonde_table_view_number(SondeTableView *self, const SondeRow *row, const char *name)
{
    int column = sonde_table_find_column(self->outline->table, name);

    return column < 0 ? SONDE_UNKNOWN : row->cells[column].number;
}

void sonde_table_view_select_method(SondeTableView *self, const SondeRow *row)
{
    int column = sonde_column_of_type(self->outline->table, SONDE_COLUMN_METHOD);

    if (self->document && column >= 0 && row->cells[column].text)
        sonde_document_select_method(self->document, row->cells[column].text,
                                     sonde_table_view_text(self, row, "signature"));
}

static void on_selection_changed(SondeTableView *self)
{
    if (self->is_updating)
        return;

    g_autoptr(GPtrArray) rows = sonde_table_view_selection(self);
    SondeRow *first = rows->len ? rows->pdata[0] : nullptr;

    self->was_touched = true;
    g_array_set_size(self->selection, rows->len);
    for (unsigned i = 0; i < rows->len; i++)
        g_array_index(self->selection, uint64_t, i) =
            sonde_outline_key(self->outline, rows->pdata[i]);
    if (first && !(self->flags & SONDE_TABLE_KEEP_METHOD))
        sonde_table_view_select_method(self, first);
    g_signal_emit_by_name(self, "selected", first);
}

static void on_result(void *owner, void *table, const GError *error)
{
    if (error)
        sonde_table_view_set_message(owner, error->message);
    else if (table || sonde_table_view_table(owner))
        sonde_table_view_set_table(owner, table);
}

static void on_busy(void *owner, const char *stage, double fraction)
{
    sonde_progress_bar_update(SONDE_TABLE_VIEW(owner)->progress, stage, fraction);
}

static void on_search(void *owner)
{
    SondeTableView *self = owner;

    if (!self->outline->table || self->flags & SONDE_TABLE_NO_SEARCH)
        return;
    sonde_table_view_rebuild(self);
    if (is_tree(self))
        sonde_table_view_find_next(self, true);
}

static void on_next_match(SondeTableView *self)
{
    sonde_table_view_find_next(self, false);
}

static void on_clear(void *owner)
{
    SondeTableView *self = owner;

    if (*sonde_table_view_search(self))
        sonde_document_set_search(self->document, "");
    else
        sonde_document_clear_filters(self->document);
}

static void sonde_table_view_destroy(GtkWidget *widget)
{
    SondeTableView *self = SONDE_TABLE_VIEW(widget);

    self->is_updating = true;
    g_clear_handle_id(&self->search_source, g_source_remove);
    if (self->document)
        g_signal_handlers_disconnect_by_data(self->document, self);
    GTK_WIDGET_CLASS(sonde_table_view_parent_class)->destroy(widget);
}

static void sonde_table_view_finalize(GObject *object)
{
    SondeTableView *self = SONDE_TABLE_VIEW(object);

    g_clear_object(&self->document);
    g_object_unref(self->outline);
    g_array_unref(self->selection);
    g_strfreev(self->wanted_columns);
    g_free(self->layout);
    g_free(self->sort_column);
    G_OBJECT_CLASS(sonde_table_view_parent_class)->finalize(object);
}

static void add_signal(const char *name, unsigned n_parameters, GType first, GType second)
{
    g_signal_new(name, SONDE_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                 G_TYPE_NONE, n_parameters, first, second);
}

static void sonde_table_view_class_init(SondeTableViewClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = sonde_table_view_finalize;
    GTK_WIDGET_CLASS(klass)->destroy = sonde_table_view_destroy;
    add_signal("selected", 1, G_TYPE_POINTER, 0);
    add_signal("activated", 1, G_TYPE_POINTER, 0);
    add_signal("populate-menu", 2, GTK_TYPE_MENU, G_TYPE_POINTER);
    add_signal("table-changed", 0, 0, 0);
}

static void sonde_table_view_init(SondeTableView *self)
{
    GtkWidget *scrolled = gtk_scrolled_window_new(nullptr, nullptr);

    self->outline = sonde_outline_new();
    self->selection = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    self->tree_column = self->source_measure = -1;
    /* Without a fixed height, GTK measures every row, on screen or not. */
    self->rows = g_object_new(GTK_TYPE_TREE_VIEW, "model", self->outline, "fixed-height-mode", TRUE,
                              "enable-search", FALSE, "show-expanders", FALSE, nullptr);
    gtk_container_add(GTK_CONTAINER(scrolled), GTK_WIDGET(self->rows));
    g_signal_connect_swapped(gtk_tree_view_get_selection(self->rows), "changed",
                             G_CALLBACK(on_selection_changed), self);
    sonde_table_view_connect_input(self);
    sonde_table_view_keep_fitted(self);

    self->empty = sonde_ui_empty_state(nullptr, nullptr, "");
    self->clear = sonde_ui_empty_button(self->empty, "Clear Filters", on_clear, self);
    sonde_ui_start_hidden(self->clear);

    self->stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);
    gtk_stack_add_named(self->stack, sonde_ui_scrolled(self->empty), "empty");
    gtk_stack_add_named(self->stack, scrolled, "rows");

    self->progress = sonde_progress_bar_new(nullptr);
    self->footer = sonde_ui_paragraph("", "sonde-footer");
    sonde_ui_start_hidden(self->footer);

    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    sonde_ui_style(self, "sonde-table");
    gtk_box_pack_start(GTK_BOX(self), GTK_WIDGET(self->stack), TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(self), self->footer);
    gtk_container_add(GTK_CONTAINER(self), self->progress);
    gtk_widget_show_all(GTK_WIDGET(self));
}

GtkWidget *sonde_table_view_new(SondeDocument *document, const char *view, const char *name,
                                unsigned flags)
{
    SondeTableView *self = g_object_new(SONDE_TYPE_TABLE_VIEW, nullptr);

    self->flags = flags;
    sonde_ui_name(self->rows, name);
    if (flags & SONDE_TABLE_MULTIPLE)
        gtk_tree_selection_set_mode(gtk_tree_view_get_selection(self->rows),
                                    GTK_SELECTION_MULTIPLE);
    if (document) {
        self->document = g_object_ref(document);
        sonde_document_observe(document, SONDE_CHANGE_SEARCH, on_search, self);
        sonde_document_observe(document, SONDE_CHANGE_METHOD, follow_method, self);
        g_signal_connect_swapped(document, "next-match", G_CALLBACK(on_next_match), self);
    }
    if (view) {
        self->feed = sonde_feed_new(document, view, on_result, self);
        sonde_feed_on_busy(self->feed, on_busy);
    }
    return GTK_WIDGET(self);
}
