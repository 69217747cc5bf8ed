#include "workspace/trend.h"

#include <math.h>

#include <sonde/workspace.h>

#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/picture.h"
#include "widgets/ui.h"

enum {
    MAX_RUNS = 60,
    MAX_SLOT = 96,
    MARGIN = 12,
    LABEL = 20
};

typedef struct {
    SondeTableView *runs;
    GtkWidget *figure, *area;
} Trend;

/* The latest runs, from the oldest of them on. */
typedef struct {
    SondeRow *rows[MAX_RUNS];
    double values[MAX_RUNS], top;
    int n;
    const SondeColumn *column;
} Bars;

static Trend *trend_of(void *widget)
{
    return g_object_get_data(widget, "sonde-trend");
}

static int latest_first(const void *a, const void *b, void *table)
{
    return strcmp(sonde_row_text(table, *(SondeRow *const *)b, "id"),
                  sonde_row_text(table, *(SondeRow *const *)a, "id"));
}

static Bars read_bars(const Trend *trend)
{
    SondeTable *table = sonde_table_view_table(trend->runs);
    const char *name = gtk_combo_box_get_active_id(GTK_COMBO_BOX(trend->figure));
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    Bars bars = {};

    if (!table || !name)
        return bars;
    for (SondeWalk walk = {}; sonde_table_walk(table, &walk);)
        g_ptr_array_add(rows, walk.row);
    g_ptr_array_sort_with_data(rows, latest_first, table);

    int column = sonde_table_find_column(table, name);
    bars.column = &sonde_table_columns(table, nullptr)[column];
    bars.n = MIN(rows->len, MAX_RUNS);
    for (int i = 0; i < bars.n; i++) {
        bars.rows[i] = rows->pdata[bars.n - 1 - i];
        bars.values[i] = sonde_cell_value(bars.column->type, bars.rows[i]->cells[column]);
        bars.top = fmax(bars.top, bars.values[i]);
    }
    return bars;
}

static double slot_width(const Bars *bars, double width)
{
    return MIN((width - 2 * MARGIN) / MAX(bars->n, 1), MAX_SLOT);
}

static void paint(GtkWidget *area, cairo_t *cr, double width, double height)
{
    const Trend *trend = trend_of(area);
    Bars bars = read_bars(trend);
    g_autoptr(GPtrArray) selection = sonde_table_view_selection(trend->runs);
    double slot = slot_width(&bars, width), base = height - LABEL - 2, room = base - LABEL - 2;

    sonde_paint_paper(cr, area, 1);
    cairo_paint(cr);
    sonde_paint_ink(cr, area, 0.25);
    cairo_rectangle(cr, MARGIN, base, width - 2 * MARGIN, 1);
    cairo_fill(cr);
    for (int i = 0; i < bars.n; i++) {
        double middle = MARGIN + (i + 0.5) * slot;
        double size = bars.values[i] > 0 ? ceil(room * bars.values[i] / bars.top) : 0;
        g_autofree char *value = sonde_value_format(bars.column->type, bars.values[i]);
        const char *name = sonde_table_view_text(trend->runs, bars.rows[i], "name");

        sonde_paint_accent(cr, area, g_ptr_array_find(selection, bars.rows[i], nullptr) ? 1 : 0.5);
        cairo_rectangle(cr, round(middle - slot * 0.3), base - size, ceil(slot * 0.6), size);
        cairo_fill(cr);
        if (slot < 44)
            continue;
        sonde_paint_ink(cr, area, 0.9);
        sonde_paint_text(cr, area, value, middle, base - size - LABEL / 2.0, 0.5, 0);
        sonde_paint_ink(cr, area, 0.65);
        sonde_paint_text(cr, area, name ? name : "", middle, base + LABEL / 2.0 + 2, 0.5, slot - 4);
    }
}

static char *describe(const Trend *trend, const Bars *bars, int i)
{
    g_autofree char *value = sonde_value_format(bars->column->type, bars->values[i]);
    const char *name = sonde_table_view_text(trend->runs, bars->rows[i], "name");

    return g_strdup_printf("%s: %s", name ? name : "", value);
}

static int bar_at(GtkWidget *area, const Bars *bars, double x)
{
    int i = floor((x - MARGIN) / slot_width(bars, gtk_widget_get_allocated_width(area)));

    return i >= 0 && i < bars->n ? i : -1;
}

static gboolean on_draw(GtkWidget *area, cairo_t *cr)
{
    paint(area, cr, gtk_widget_get_allocated_width(area), gtk_widget_get_allocated_height(area));
    return FALSE;
}

static gboolean on_tooltip(GtkWidget *area, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    Bars bars = read_bars(trend_of(area));
    int i = bar_at(area, &bars, x);
    g_autofree char *text = i < 0 ? nullptr : describe(trend_of(area), &bars, i);

    gtk_tooltip_set_text(tooltip, text);
    return text != nullptr;
}

static gboolean on_button(GtkWidget *area, GdkEventButton *event)
{
    Bars bars = read_bars(trend_of(area));
    int i = bar_at(area, &bars, event->x);

    if (bars.column && gdk_event_triggers_context_menu((GdkEvent *)event)) {
        GtkMenu *menu = sonde_ui_menu(area);

        sonde_picture_add_items(menu, area, bars.column->title, 900, 320, paint);
        sonde_ui_popup(menu);
    } else if (i >= 0) {
        sonde_table_view_select(trend_of(area)->runs, bars.rows[i]);
    }
    return TRUE;
}

static void refresh(GtkWidget *area)
{
    Bars bars = read_bars(trend_of(area));
    g_autoptr(GString) spoken = g_string_new(nullptr);

    for (int i = 0; i < bars.n; i++) {
        g_autofree char *text = describe(trend_of(area), &bars, i);
        g_string_append_printf(spoken, "%s%s", i ? ", " : "", text);
    }
    atk_object_set_description(gtk_widget_get_accessible(area), spoken->str);
    gtk_widget_queue_draw(area);
}

static void offer_figures(GtkWidget *area)
{
    const Trend *trend = trend_of(area);
    SondeTable *table = sonde_table_view_table(trend->runs);
    GtkComboBox *combo = GTK_COMBO_BOX(trend->figure);
    g_autofree char *chosen = g_strdup(gtk_combo_box_get_active_id(combo));

    gtk_combo_box_text_remove_all(GTK_COMBO_BOX_TEXT(combo));
    for (int i = 0; table && i < SONDE_N_RUN_FIGURES; i++) {
        const SondeColumn *figure = &sonde_run_figures[i];
        int column = sonde_table_find_column(table, figure->name);

        if (!(sonde_table_columns(table, nullptr)[column].flags & SONDE_COLUMN_DETAIL))
            gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), figure->name, figure->title);
    }
    if (!gtk_combo_box_set_active_id(combo, chosen ? chosen : "cpu_ns"))
        gtk_combo_box_set_active(combo, 0);
    gtk_widget_set_visible(gtk_widget_get_parent(area),
                           gtk_combo_box_get_active_id(combo) != nullptr);
}

GtkWidget *sonde_trend_new(SondeTableView *runs)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *bar = sonde_ui_toolbar();
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "height-request", 120, "has-tooltip",
                                   TRUE, "events", GDK_BUTTON_PRESS_MASK, nullptr);
    Trend trend = {runs, gtk_combo_box_text_new(), area};

    g_object_set_data_full(G_OBJECT(area), "sonde-trend", g_memdup2(&trend, sizeof trend), g_free);
    sonde_ui_name(area, "Trend");
    sonde_ui_name(trend.figure, "Figure");
    gtk_box_pack_start(GTK_BOX(bar), sonde_ui_label("Across Runs", "heading"), TRUE, TRUE, 2);
    gtk_container_add(GTK_CONTAINER(bar), trend.figure);
    gtk_container_add(GTK_CONTAINER(box), bar);
    gtk_box_pack_start(GTK_BOX(box), area, TRUE, TRUE, 0);
    g_signal_connect(area, "draw", G_CALLBACK(on_draw), nullptr);
    g_signal_connect(area, "query-tooltip", G_CALLBACK(on_tooltip), nullptr);
    g_signal_connect(area, "button-press-event", G_CALLBACK(on_button), nullptr);
    g_signal_connect_object(trend.figure, "changed", G_CALLBACK(refresh), area, G_CONNECT_SWAPPED);
    g_signal_connect_object(runs, "selected", G_CALLBACK(refresh), area, G_CONNECT_SWAPPED);
    g_signal_connect_object(runs, "table-changed", G_CALLBACK(offer_figures), area,
                            G_CONNECT_SWAPPED);
    sonde_ui_start_hidden(box);
    return box;
}
