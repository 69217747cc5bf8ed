/* chart.c: the widget, and its series. */
#include "widgets/chart/private.h"
#include "widgets/picture.h"
#include "widgets/ui.h"

enum {
    GUTTER = 62,
    MIN_HEIGHT = 84
};

G_DEFINE_TYPE(SondeChart, sonde_chart, GTK_TYPE_BOX)

static void paint_picture(GtkWidget *widget, cairo_t *cr, double width, double height)
{
    int top = sonde_chart_paint_header(SONDE_CHART(widget), cr, width);

    cairo_translate(cr, 0, top);
    sonde_time_area_paint(SONDE_CHART(widget)->area, cr, width, height - top);
}

static gboolean show_menu(SondeChart *self)
{
    GtkMenu *menu = sonde_ui_menu(self->area);
    sonde_picture_add_items(menu, GTK_WIDGET(self), self->title, 900, 320, paint_picture);
    sonde_ui_popup(menu);
    return TRUE;
}

static gboolean on_button(SondeChart *self, GdkEvent *event)
{
    return gdk_event_triggers_context_menu(event) && show_menu(self);
}

static void redraw(void *widget)
{
    gtk_widget_queue_draw(widget);
}

static void on_table(void *owner, void *table, const GError *error)
{
    SONDE_CHART(owner)->table = table;
    redraw(owner);
}

SondeFeed *sonde_chart_set_view(SondeChart *self, const char *view)
{
    if (!self->feed) {
        self->feed = sonde_feed_new(self->document, view, on_table, self);
        sonde_feed_follow(self->feed, SONDE_CHANGE_DATA);
    }
    sonde_feed_set_view(self->feed, view);
    return self->feed;
}

static const char *keep_text(SondeChart *self, const char *text)
{
    return text ? g_string_chunk_insert_const(self->texts, text) : nullptr;
}

void sonde_chart_add(SondeChart *self, const SondeSeries *series)
{
    SondeSeries copy = *series;

    copy.title = keep_text(self, series->title);
    copy.gauge = keep_text(self, series->gauge);
    copy.column = keep_text(self, series->column);
    g_array_append_val(self->series, copy);
    redraw(self);
}

void sonde_chart_clear(SondeChart *self)
{
    g_array_set_size(self->series, 0);
    redraw(self);
}

static void sonde_chart_finalize(GObject *object)
{
    SondeChart *self = SONDE_CHART(object);

    g_object_unref(self->document);
    g_array_unref(self->series);
    g_string_chunk_free(self->texts);
    g_free(self->title);
    G_OBJECT_CLASS(sonde_chart_parent_class)->finalize(object);
}

static void sonde_chart_class_init(SondeChartClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = sonde_chart_finalize;
}

static void sonde_chart_init(SondeChart *self)
{
    self->series = g_array_new(FALSE, FALSE, sizeof(SondeSeries));
    self->texts = g_string_chunk_new(256);
}

GtkWidget *sonde_chart_new(SondeDocument *document, const char *title, SondeColumnType unit)
{
    static const SondeTimeAreaClient client = {GUTTER, true, sonde_chart_paint_plot,
                                               sonde_chart_describe};
    SondeChart *self =
        g_object_new(SONDE_TYPE_CHART, "orientation", GTK_ORIENTATION_VERTICAL, nullptr);
    g_autofree char *name = g_strconcat(title, " chart", nullptr);

    self->document = g_object_ref(document);
    self->title = g_strdup(title);
    self->unit = unit;
    self->header =
        g_object_new(GTK_TYPE_DRAWING_AREA, "height-request", SONDE_CHART_HEADER, nullptr);
    self->area = sonde_time_area_new(document, &client, self);
    gtk_widget_set_size_request(self->area, 240, MIN_HEIGHT);
    sonde_ui_name(self->area, name);
    sonde_ui_name(self->header, "Legend");
    sonde_ui_style(self, "sonde-chart");
    gtk_container_add(GTK_CONTAINER(self), self->header);
    gtk_box_pack_start(GTK_BOX(self), self->area, TRUE, TRUE, 0);
    g_signal_connect_swapped(self->header, "draw", G_CALLBACK(sonde_chart_on_draw_header), self);
    g_signal_connect_swapped(self->area, "popup-menu", G_CALLBACK(show_menu), self);
    g_signal_connect_swapped(self->area, "button-press-event", G_CALLBACK(on_button), self);
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_HOVER | SONDE_CHANGE_ZOOM,
                           redraw, self->header);
    return GTK_WIDGET(self);
}
