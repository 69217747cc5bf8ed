/* widths.c: shares a table's width among its columns, so that names are cut last. */
#include "widgets/table/cell.h"
#include "widgets/table/private.h"

enum {
    BAR = SONDE_CELL_BAR - 8,
    LEAST_TEXT = 100,
    DECENT_TEXT = 230, /* percent bars give way before a name gets less */
};

typedef struct {
    int content, title;
    bool is_elastic, may_have_bar;
} Need;

static SondeCellRenderer *cell_of(GtkTreeViewColumn *column)
{
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(column));

    return cells->data;
}

static Need *need_of(void *column)
{
    return g_object_get_data(column, "need");
}

void sonde_table_view_measure_column(GtkTreeViewColumn *column, int content_width, bool is_elastic)
{
    Need need = {content_width, gtk_tree_view_column_get_fixed_width(column), is_elastic,
                 cell_of(column)->has_bar};

    g_object_set_data_full(G_OBJECT(column), "need", g_memdup2(&need, sizeof need), g_free);
}

void sonde_table_view_stretch_column(GtkTreeViewColumn *column)
{
    need_of(column)->is_elastic = true;
}

static int width_of(const Need *need, bool has_bars, int most_text)
{
    if (need->is_elastic)
        return MAX(MIN(need->content, most_text), need->title);
    return MAX(need->content + (has_bars && need->may_have_bar ? BAR : 0), need->title);
}

static int total_width(GList *columns, bool has_bars, int most_text)
{
    int total = 0;

    for (; columns; columns = columns->next)
        total += width_of(need_of(columns->data), has_bars, most_text);
    return total;
}

static unsigned count_bars(GList *columns)
{
    unsigned n = 0;

    for (; columns; columns = columns->next)
        n += need_of(columns->data)->may_have_bar;
    return n;
}

/* GTK's own way to expand columns would keep the spare room of their earlier widths. */
static void set_widths(GList *columns, bool has_bars, int most_text, int room)
{
    int spare = MAX(room - total_width(columns, has_bars, most_text), 0), n_takers = 0;

    for (GList *each = columns; each; each = each->next)
        n_takers += need_of(each->data)->is_elastic;
    for (GList *each = columns; each; each = each->next) {
        const Need *need = need_of(each->data);
        int share = need->is_elastic ? spare / MAX(n_takers, 1) : 0;

        spare -= share;
        n_takers -= need->is_elastic;
        cell_of(each->data)->has_bar = has_bars && need->may_have_bar;
        gtk_tree_view_column_set_fixed_width(each->data,
                                             width_of(need, has_bars, most_text) + share);
    }
}

void sonde_table_view_fit_columns(SondeTableView *self)
{
    g_autoptr(GList) columns = gtk_tree_view_get_columns(self->rows);
    GtkWidget *rows = GTK_WIDGET(self->rows);
    int room =
        gtk_widget_get_allocated_width(gtk_widget_get_mapped(rows) ? rows : GTK_WIDGET(self));
    bool has_bars =
        total_width(columns, true, count_bars(columns) > 1 ? DECENT_TEXT : LEAST_TEXT) <= room;
    int most_text = LEAST_TEXT;

    while (most_text < room && total_width(columns, has_bars, most_text + 4) <= room)
        most_text += 4;
    set_widths(columns, has_bars, most_text, room);
    self->fitted_width = room;
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, void *unused)
{
    sonde_table_view_fit_columns(SONDE_TABLE_VIEW(widget));
    return G_SOURCE_REMOVE;
}

/* Columns cannot change their widths during the layout. */
static void on_allocated(SondeTableView *self, const GdkRectangle *area)
{
    if (area->width != self->fitted_width)
        gtk_widget_add_tick_callback(GTK_WIDGET(self), on_tick, nullptr, nullptr);
}

void sonde_table_view_keep_fitted(SondeTableView *self)
{
    g_signal_connect_swapped(self->rows, "size-allocate", G_CALLBACK(on_allocated), self);
}
