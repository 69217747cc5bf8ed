/* columns.c: the table view's columns, and what their cells say. */
#include <math.h>

#include "shell/theme.h"
#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/table/cell.h"
#include "widgets/table/private.h"

enum {
    MEASURED_ROWS = 50,
    WIDE_TEXT = 200,
    PADDING = 20
};

int sonde_table_view_column_index(GtkTreeViewColumn *column)
{
    return GPOINTER_TO_INT(g_object_get_data(G_OBJECT(column), "index"));
}

static const SondeColumn *column_at(SondeTableView *self, unsigned index)
{
    unsigned n;

    return &sonde_table_columns(self->outline->table, &n)[index];
}

static void add_attribute(PangoAttrList *list, PangoAttribute *attribute, size_t start, size_t end)
{
    attribute->start_index = start;
    attribute->end_index = end;
    pango_attr_list_insert(list, attribute);
}

/* "HashMap.get  java.util", with the package dimmed and the search marked. */
static char *format_name(const char *name, SondeColumnType type, const char *search,
                         PangoAttrList *attributes)
{
    const char *own = sonde_name_without_package(name, type);
    char *text = own == name ? g_strdup(name)
                             : g_strdup_printf("%s  %.*s", own, (int)(own - name - 1), name);

    add_attribute(attributes, pango_attr_foreground_alpha_new(0x8800), strlen(own), G_MAXUINT);
    size_t length;
    for (const char *at = text;
         type == SONDE_COLUMN_TEXT && (at = sonde_name_find_package(at, &length)); at += length)
        add_attribute(attributes, pango_attr_foreground_alpha_new(0x8800), at - text,
                      at - text + length);
    if (sonde_name_match(name, search)) {
        const char *match = sonde_name_match(text, search);
        size_t start = match ? match - text : 0;
        size_t end = match ? start + strlen(search) : strlen(own);

        add_attribute(attributes, pango_attr_background_new(0xf9f9, 0xe4e4, 0x5c5c), start, end);
        add_attribute(attributes, pango_attr_foreground_new(0x1e1e, 0x1e1e, 0x1e1e), start, end);
    }
    return text;
}

static bool is_amount(const SondeColumn *column)
{
    return column->type >= SONDE_COLUMN_COUNT && column->type <= SONDE_COLUMN_DURATION;
}

static char *format_figure(const SondeColumn *column, SondeCell cell, bool shows_zero)
{
    double value = sonde_cell_value(column->type, cell);

    if (value == 0 && is_amount(column) && !shows_zero)
        return g_strdup("");

    g_autofree char *text = sonde_cell_format(column->type, cell);
    bool grew = sonde_column_is_change(column) && value > 0 && *text != '+';
    return g_strconcat(grew ? "+" : "", text, nullptr);
}

static char *format_cell(SondeTableView *self, unsigned index, const SondeRow *row,
                         PangoAttrList *attributes)
{
    const SondeColumn *column = column_at(self, index);
    SondeCell cell = row->cells[index];

    if (sonde_column_is_text(column->type) && cell.text)
        return format_name(cell.text, column->type, sonde_table_view_search(self), attributes);
    if (sonde_column_is_text(column->type))
        return sonde_cell_format(column->type, cell);
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    return format_figure(column, cell, self->flags & SONDE_TABLE_SHOW_ZEROS);
}

static void colour_change(PangoAttrList *attributes, double change)
{
    static const uint32_t colours[2][2] = {{0x1c63c7, 0xc8282e}, {0x78aeed, 0xff8078}};
    uint32_t rgb = colours[sonde_theme_is_dark()][change > 0];

    if (change > 0 || change < 0)
        pango_attr_list_insert(attributes,
                               pango_attr_foreground_new((rgb >> 16) * 257, (rgb >> 8 & 255) * 257,
                                                         (rgb & 255) * 257));
}

int sonde_table_view_indent(SondeTableView *self, const SondeLine *line)
{
    int levels = MAX((int)line->depth - (int)self->hidden_depth, 0);

    return SONDE_CELL_ARROW + levels * SONDE_CELL_INDENT;
}

static double share_of(SondeTableView *self, unsigned index, const SondeRow *row)
{
    double value = sonde_cell_value(column_at(self, index)->type, row->cells[index]);
    int64_t total = sonde_table_total(self->outline->table, index);

    return value != 0 && total > 0 ? value / total : NAN;
}

static bool has_keys(SondeTableView *self, unsigned index)
{
    return g_strcmp0(self->key_column, column_at(self, index)->name) == 0;
}

static void fill_cell(GtkTreeViewColumn *view_column, GtkCellRenderer *renderer,
                      GtkTreeModel *model, GtkTreeIter *iter, void *data)
{
    SondeTableView *self = data;
    SondeCellRenderer *cell = SONDE_CELL_RENDERER(renderer);
    const SondeLine *line = sonde_outline_line_at(self->outline, iter);
    int index = sonde_table_view_column_index(view_column);

    if (!line)
        return;

    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    g_autofree char *text = format_cell(self, index, line->row, attributes);
    const SondeColumn *column = column_at(self, index);

    if (sonde_column_is_change(column) &&
        !gtk_tree_selection_iter_is_selected(gtk_tree_view_get_selection(self->rows), iter))
        colour_change(attributes, sonde_cell_value(column->type, line->row->cells[index]));
    g_object_set(cell, "text", text, "attributes", attributes, nullptr);
    if (cell->has_bar)
        cell->fraction = share_of(self, index, line->row);
    if (has_keys(self, index)) {
        cell->indent = SONDE_CELL_KEY;
        cell->has_key = self->find_key(line->row->cells[index].text, &cell->key);
    }
    if (index == self->tree_column) {
        cell->indent = sonde_table_view_indent(self, line);
        cell->arrow = line->expanded ? SONDE_ARROW_OPEN
                      : sonde_table_has_children(self->outline->table, line->row)
                          ? SONDE_ARROW_CLOSED
                          : SONDE_ARROW_NONE;
    }
}

static int text_width(SondeTableView *self, const char *text)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self->rows), text);
    int width;

    pango_layout_get_pixel_size(layout, &width, nullptr);
    return width;
}

static int content_width(SondeTableView *self, unsigned index)
{
    SondeTable *table = self->outline->table;
    int width = is_amount(column_at(self, index)) ? text_width(self, "+888.8 MB") : 0;

    for (unsigned i = 0; i < MIN(sonde_table_count(table, nullptr), MEASURED_ROWS); i++) {
        g_autoptr(PangoAttrList) unused = pango_attr_list_new();
        g_autofree char *text =
            format_cell(self, index, sonde_table_row(table, nullptr, i), unused);

        width = MAX(width, text_width(self, text));
    }
    return width + PADDING + (has_keys(self, index) ? SONDE_CELL_KEY : 0);
}

static void on_header_clicked(GtkTreeViewColumn *column, SondeTableView *self)
{
    sonde_table_view_sort_by(self, sonde_table_view_column_index(column));
}

/* Returns whether the column takes a part of the spare room. */
static bool add_column(SondeTableView *self, int index)
{
    const SondeColumn *column = column_at(self, index);
    SondeCellRenderer *cell = g_object_new(SONDE_TYPE_CELL_RENDERER, nullptr);
    bool is_text = sonde_column_is_text(column->type);
    double align = is_text ? 0 : 1;

    cell->has_bar = column->flags & SONDE_COLUMN_SHARE && is_amount(column);
    g_object_set(cell, "xalign", align, nullptr);
    /* The threads of a pool differ only at the ends of their names. */
    if (g_strv_contains((const char *const[]){"thread", "waiter", "owner", nullptr}, column->name))
        g_object_set(cell, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, nullptr);

    int width = content_width(self, index);
    bool is_name =
        is_text && (column->type != SONDE_COLUMN_TEXT || g_str_has_suffix(column->name, "_place"));
    bool expands = index == self->tree_column || is_name || (is_text && width > WIDE_TEXT);
    /* The rows that will be opened, or that live data will bring, may be longer. */
    if (index == self->tree_column || is_name)
        width = G_MAXINT16;
    else if (expands)
        width = MAX(width, WIDE_TEXT);

    GtkTreeViewColumn *view_column = g_object_new(
        GTK_TYPE_TREE_VIEW_COLUMN, "title", column->title, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
        "fixed-width", text_width(self, column->title) + PADDING + 6, "resizable", TRUE,
        "clickable", TRUE, "alignment", align, nullptr);
    g_object_set_data(G_OBJECT(view_column), "index", GINT_TO_POINTER(index));
    gtk_tree_view_column_pack_start(view_column, GTK_CELL_RENDERER(cell), TRUE);
    gtk_tree_view_column_set_cell_data_func(view_column, GTK_CELL_RENDERER(cell), fill_cell, self,
                                            nullptr);
    g_signal_connect(view_column, "clicked", G_CALLBACK(on_header_clicked), self);
    sonde_table_view_measure_column(view_column, width, expands);
    gtk_tree_view_append_column(self->rows, view_column);
    return expands;
}

static GArray *choose_columns(SondeTableView *self)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(int));
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(self->outline->table, &n);

    for (char **name = self->wanted_columns; name && *name; name++) {
        int index = sonde_column_named(self->outline->table, *name);
        if (index >= 0)
            g_array_append_val(chosen, index);
    }
    for (unsigned i = 0; !self->wanted_columns && i < n; i++)
        if (!(columns[i].flags & SONDE_COLUMN_DETAIL))
            g_array_append_val(chosen, i);
    return chosen;
}

static void replace_columns(SondeTableView *self, const int *chosen, unsigned n)
{
    GtkTreeViewColumn *last_text = nullptr;
    bool any_expands = false;

    while (gtk_tree_view_get_n_columns(self->rows) > 0)
        gtk_tree_view_remove_column(self->rows, gtk_tree_view_get_column(self->rows, 0));

    self->tree_column = sonde_table_is_tree(self->outline->table) && n ? chosen[0] : -1;
    for (unsigned i = n; self->tree_column >= 0 && i-- > 0;)
        if (sonde_column_is_text(column_at(self, chosen[i])->type))
            self->tree_column = chosen[i];

    for (unsigned i = 0; i < n; i++) {
        any_expands |= add_column(self, chosen[i]);
        if (sonde_column_is_text(column_at(self, chosen[i])->type))
            last_text = gtk_tree_view_get_column(self->rows, i);
    }
    if (!any_expands && last_text)
        sonde_table_view_stretch_column(last_text);
    sonde_table_view_fit_columns(self);
}

static void show_sort_order(SondeTableView *self)
{
    bool descending;
    int sorted = sonde_table_sort_column(self->outline->table, &descending);

    for (unsigned i = 0; i < gtk_tree_view_get_n_columns(self->rows); i++) {
        GtkTreeViewColumn *column = gtk_tree_view_get_column(self->rows, i);
        bool is_sorted = sonde_table_view_column_index(column) == sorted;

        gtk_tree_view_column_set_sort_indicator(column, is_sorted);
        /* GTK draws "ascending" as the arrow that points down. */
        if (is_sorted)
            gtk_tree_view_column_set_sort_order(column, descending ? GTK_SORT_ASCENDING
                                                                   : GTK_SORT_DESCENDING);
    }
}

void sonde_table_view_update_columns(SondeTableView *self)
{
    SondeTable *table = self->outline->table;

    if (!table || sonde_table_count(table, nullptr) == 0)
        return;

    g_autoptr(GArray) chosen = choose_columns(self);
    g_autoptr(GString) layout = g_string_new(sonde_table_is_tree(table) ? "tree" : "list");
    for (unsigned i = 0; i < chosen->len; i++) {
        int index = g_array_index(chosen, int, i);
        const SondeColumn *column = column_at(self, index);

        g_string_append_printf(layout, " %d:%s:%s:%u", index, column->name, column->title,
                               column->flags);
    }
    if (g_strcmp0(layout->str, self->layout) != 0) {
        g_free(self->layout);
        self->layout = g_strdup(layout->str);
        replace_columns(self, &g_array_index(chosen, int, 0), chosen->len);
    }
    show_sort_order(self);
}

static int tree_column_width(SondeTableView *self)
{
    for (unsigned i = 0; i < gtk_tree_view_get_n_columns(self->rows); i++) {
        GtkTreeViewColumn *column = gtk_tree_view_get_column(self->rows, i);

        if (sonde_table_view_column_index(column) == self->tree_column)
            return gtk_tree_view_column_get_width(column);
    }
    return 0;
}

void sonde_table_view_update_indent(SondeTableView *self)
{
    g_autoptr(GtkTreePath) first = nullptr;
    g_autoptr(GtkTreePath) last = nullptr;
    int deepest = 0;

    if (self->tree_column < 0 || !gtk_tree_view_get_visible_range(self->rows, &first, &last))
        return;
    for (int i = *gtk_tree_path_get_indices(first); i <= *gtk_tree_path_get_indices(last); i++) {
        const SondeLine *line = sonde_outline_line(self->outline, i);
        deepest = MAX(deepest, line ? (int)line->depth : 0);
    }

    int room = MAX(tree_column_width(self) * 2 / 5 / SONDE_CELL_INDENT, 3);
    unsigned hidden = MAX(deepest - room, 0);
    if (hidden != self->hidden_depth) {
        self->hidden_depth = hidden;
        gtk_widget_queue_draw(GTK_WIDGET(self->rows));
    }
}

char *sonde_table_view_describe(SondeTableView *self, const SondeRow *row)
{
    GString *markup = g_string_new(nullptr);
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(self->outline->table, &n);

    for (unsigned i = 0; i < n; i++) {
        if (sonde_column_is_text(columns[i].type)
                ? !row->cells[i].text || !*row->cells[i].text
                : isnan(sonde_cell_value(columns[i].type, row->cells[i])))
            continue;

        g_autofree char *text = sonde_cell_format(columns[i].type, row->cells[i]);
        g_autofree char *line = g_markup_printf_escaped(
            "%s<span alpha='65%%'>%s</span>  %s", markup->len ? "\n" : "", columns[i].title, text);
        g_string_append(markup, line);
    }
    return g_string_free(markup, FALSE);
}

char *sonde_table_view_row_text(SondeTableView *self, const SondeRow *row)
{
    GString *line = g_string_new(nullptr);

    for (unsigned i = 0; i < gtk_tree_view_get_n_columns(self->rows); i++) {
        int index = sonde_table_view_column_index(gtk_tree_view_get_column(self->rows, i));
        g_autofree char *text = sonde_cell_format(column_at(self, index)->type, row->cells[index]);

        g_string_append_printf(line, "%s%s", i ? "\t" : "", text);
    }
    return g_string_free(line, FALSE);
}
