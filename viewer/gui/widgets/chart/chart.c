#include <math.h>

#include "widgets/chart/trace.h"
#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/picture.h"
#include "widgets/ui.h"

enum {
    GUTTER = 62,
    HEADER = 28,
    LEGEND_LINE = 18,
    TOP_MARGIN = 7,
    MIN_HEIGHT = 84
};

struct _SondeChart {
    GtkBox parent_instance;
    SondeDocument *document;
    char *title;
    SondeColumnType unit;
    GArray *series;
    GStringChunk *texts;
    SondeTable *table;
    SondeFeed *feed;
    GtkWidget *header, *area;
    int header_width;
};

G_DEFINE_TYPE(SondeChart, sonde_chart, GTK_TYPE_BOX)

static const SondeSeries *series_at(SondeChart *self, unsigned i)
{
    return &g_array_index(self->series, SondeSeries, i);
}

static SondeTrace open_trace(SondeChart *self, unsigned i)
{
    return sonde_trace_open(series_at(self, i), sonde_document_profile(self->document),
                            self->table);
}

static bool is_event(const SondeSeries *series)
{
    return series->style == SONDE_SERIES_BARS || series->style == SONDE_SERIES_DOTS;
}

static GdkRGBA colour_of(SondeChart *self, unsigned i)
{
    const SondeSeries *series = series_at(self, i);

    return sonde_series_colour(series->style == SONDE_SERIES_LIMIT ? 4
                               : series->colour                    ? series->colour - 1
                                                                   : i);
}

/* Raises a stacked series by those before it. */
static void stack_up(SondeChart *self, unsigned index, GArray *outline, const SondePlot *plot)
{
    for (unsigned i = 0; i < index; i++) {
        SondeTrace below = open_trace(self, i);

        for (unsigned j = 0; series_at(self, i)->style == SONDE_SERIES_STACKED && j < outline->len;
             j++) {
            SondeVertex *vertex = &g_array_index(outline, SondeVertex, j);
            double value =
                sonde_trace_value_near(&below, sonde_plot_time(plot, vertex->x), 2 * SONDE_SECOND);

            vertex->value += isnan(value) ? 0 : value;
        }
    }
}

static GPtrArray *read_outlines(SondeChart *self, const SondePlot *plot)
{
    GPtrArray *outlines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    sonde_profile_lock(sonde_document_profile(self->document));
    for (unsigned i = 0; i < self->series->len; i++) {
        SondeTrace trace = open_trace(self, i);

        g_ptr_array_add(outlines, sonde_trace_outline(&trace, plot));
        if (series_at(self, i)->style == SONDE_SERIES_STACKED)
            stack_up(self, i, outlines->pdata[i], plot);
    }
    sonde_profile_unlock(sonde_document_profile(self->document));
    return outlines;
}

static double highest(SondeChart *self, GPtrArray *outlines, bool of_limits)
{
    double top = NAN;

    for (unsigned i = 0; i < outlines->len; i++) {
        GArray *outline = outlines->pdata[i];

        for (unsigned j = 0; j < outline->len; j++)
            if ((series_at(self, i)->style == SONDE_SERIES_LIMIT) == of_limits)
                top = fmax(top, g_array_index(outline, SondeVertex, j).value);
    }
    return top;
}

static double grid_step(SondeColumnType unit, double top, double height)
{
    double step = MAX(top, unit == SONDE_COLUMN_REAL ? 1e-6 : 1) / CLAMP(floor(height / 26), 1, 6);

    if (unit == SONDE_COLUMN_BYTES)
        return exp2(ceil(log2(MAX(step, 1))));
    return sonde_round_up(sonde_column_is_real(unit) ? step : MAX(step, 1));
}

/* "2 GB" reads better on an axis than "2.00 GB". */
static char *format_round(SondeColumnType unit, double value)
{
    char *text = value ? sonde_value_format(unit, value) : g_strdup("0");
    char *point = strchr(text, '.');

    if (point) {
        char *end = point + 1 + strspn(point + 1, "0123456789"), *cut = end;

        while (cut[-1] == '0')
            cut--;
        memmove(cut - (cut[-1] == '.'), end, strlen(end) + 1);
    }
    return text;
}

/* Returns the pixels for each unit. */
static double paint_grid(SondeChart *self, cairo_t *cr, const SondePlot *plot, double top)
{
    double step = grid_step(self->unit, top, plot->height);
    int n_steps = MAX(ceil(top / step), 1);
    double scale = (plot->height - TOP_MARGIN - 1) / (n_steps * step);

    for (int i = 0; i <= n_steps; i++) {
        g_autofree char *label = format_round(self->unit, i * step);
        double y = round(plot->height - 1 - i * step * scale);

        sonde_paint_ink(cr, self->area, i ? 0.08 : 0.25);
        cairo_rectangle(cr, plot->x, y, plot->width, 1);
        cairo_fill(cr);
        sonde_paint_ink(cr, self->area, 0.6);
        sonde_paint_text(cr, self->area, label, plot->x - 6, i ? y : y - 3, 1, 0);
    }
    return scale;
}

static void paint_marks(cairo_t *cr, const GArray *outline, bool dots, double base, double scale)
{
    for (unsigned i = 0; i < outline->len; i++) {
        SondeVertex vertex = g_array_index(outline, SondeVertex, i);
        double height = vertex.value > 0 ? MAX(vertex.value * scale, 1) : 0;

        if (dots)
            cairo_arc(cr, vertex.x, base - height, 2, 0, 2 * G_PI);
        else
            cairo_rectangle(cr, floor(vertex.x) - 1, base - height, 2, height);
        cairo_fill(cr);
    }
}

static void paint_line(SondeChart *self, cairo_t *cr, unsigned index, const GArray *outline,
                       double base, double scale)
{
    SondeSeriesStyle style = series_at(self, index)->style;
    const SondeVertex *vertices = &g_array_index(outline, SondeVertex, 0);

    for (unsigned i = 0; i < outline->len; i++)
        cairo_line_to(cr, vertices[i].x, CLAMP(base - vertices[i].value * scale, -1e4, 1e4));
    cairo_path_t *line = cairo_copy_path(cr);
    if (style == SONDE_SERIES_AREA || style == SONDE_SERIES_STACKED) {
        cairo_line_to(cr, vertices[outline->len - 1].x, base);
        cairo_line_to(cr, vertices[0].x, base);
        if (style == SONDE_SERIES_STACKED) {
            sonde_paint_paper(cr, self->area, 1);
            cairo_fill_preserve(cr);
        }
        sonde_paint_colour(cr, colour_of(self, index), style == SONDE_SERIES_AREA ? 0.22 : 0.5);
        cairo_fill(cr);
    }
    cairo_new_path(cr);
    cairo_append_path(cr, line);
    cairo_path_destroy(line);
    cairo_set_dash(cr, (double[]){5, 4}, style == SONDE_SERIES_LIMIT ? 2 : 0, 0);
    cairo_set_line_width(cr, outline->len > 400 ? 1 : 1.5);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    sonde_paint_colour(cr, colour_of(self, index), 1);
    cairo_stroke(cr);
}

static void paint_plot(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    SondeChart *self = owner;
    g_autoptr(GPtrArray) outlines = read_outlines(self, plot);
    double top = highest(self, outlines, false), limit = highest(self, outlines, true);

    if (isnan(top)) {
        sonde_paint_ink(cr, area, 0.5);
        sonde_paint_text(cr, area, "None recorded", plot->x + plot->width / 2, plot->height / 2,
                         0.5, 0);
        return;
    }
    double scale = paint_grid(self, cr, plot, limit < 2 * top ? MAX(limit, top) : top);

    cairo_rectangle(cr, plot->x, 0, plot->width, plot->height);
    cairo_clip(cr);
    /* From the last to the first, so that the lower of stacked areas cover the upper. */
    for (unsigned i = outlines->len; i-- > 0;) {
        const GArray *outline = outlines->pdata[i];

        sonde_paint_colour(cr, colour_of(self, i), 1);
        if (is_event(series_at(self, i)) || outline->len == 1)
            paint_marks(cr, outline, series_at(self, i)->style != SONDE_SERIES_BARS,
                        plot->height - 1, scale);
        else if (outline->len)
            paint_line(self, cr, i, outline, plot->height - 0.5, scale);
    }
}

/* "Used 12 MB", at the pointer or else the latest. NULL for a series that has no points. */
static char *format_key(SondeChart *self, unsigned index)
{
    SondeRange shown = sonde_document_shown_time(self->document);
    int64_t time_ns = sonde_document_hover(self->document);
    int64_t within_ns = (shown.end_ns - shown.begin_ns) / 100;
    const SondeSeries *series = series_at(self, index);

    if (time_ns == SONDE_UNKNOWN && !is_event(series))
        time_ns = shown.end_ns;
    sonde_profile_lock(sonde_document_profile(self->document));
    SondeTrace trace = open_trace(self, index);
    double value =
        sonde_trace_value_near(&trace, time_ns, is_event(series) ? within_ns : INT64_MAX);
    sonde_profile_unlock(sonde_document_profile(self->document));

    g_autofree char *text = sonde_value_format(self->unit, value);
    if (isnan(value))
        return trace.n && is_event(series) ? g_strdup(series->title) : NULL;
    return g_strdup_printf("%s %s", series->title, text);
}

/* A long legend takes several lines. Returns the height that it needs. */
static int paint_header(SondeChart *self, cairo_t *cr, double width)
{
    g_autoptr(PangoLayout) title = gtk_widget_create_pango_layout(self->header, self->title);
    g_autoptr(PangoAttrList) bold = pango_attr_list_new();
    g_autoptr(GString) spoken = g_string_new(NULL);
    int title_width, title_height;

    sonde_paint_paper(cr, self->header, 1);
    cairo_rectangle(cr, 0, 0, width, gtk_widget_get_allocated_height(self->header));
    cairo_fill(cr);
    pango_attr_list_insert(bold, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
    pango_layout_set_attributes(title, bold);
    pango_layout_get_pixel_size(title, &title_width, &title_height);
    sonde_paint_ink(cr, self->header, 1);
    cairo_move_to(cr, 12, round((HEADER - title_height) / 2.0 + 1));
    pango_cairo_show_layout(cr, title);
    cairo_new_path(cr);

    double left = 12 + title_width + 18, x = left;
    int down = 0;
    for (unsigned i = 0; i < self->series->len; i++) {
        g_autofree char *key = format_key(self, i);
        GdkRGBA colour = colour_of(self, i);

        if (!key)
            continue;
        if (x > left && x + sonde_paint_key(NULL, self->header, colour, key, 0, 0) > width + 12) {
            x = left;
            down += LEGEND_LINE;
        }
        x += sonde_paint_key(cr, self->header, colour, key, x, HEADER / 2.0 + 2 + down);
        g_string_append_printf(spoken, "%s%s", spoken->len ? ", " : "", key);
    }
    atk_object_set_description(gtk_widget_get_accessible(self->area), spoken->str);
    return HEADER + down;
}

static gboolean on_draw_header(SondeChart *self, cairo_t *cr)
{
    int width = gtk_widget_get_allocated_width(self->header);
    int height = paint_header(self, cr, width);

    /* It shrinks only with a new width, so that changing figures do not make the chart jump. */
    if (height > gtk_widget_get_allocated_height(self->header) || width != self->header_width)
        gtk_widget_set_size_request(self->header, -1, height);
    self->header_width = width;
    return FALSE;
}

static char *describe(void *owner, int64_t time_ns, double y)
{
    SondeChart *self = owner;
    g_autofree char *time = sonde_value_format(SONDE_COLUMN_TIME, time_ns);
    g_autoptr(GString) text = g_string_new(time);

    for (unsigned i = 0; i < self->series->len; i++) {
        g_autofree char *key = format_key(self, i);

        if (key && !g_str_equal(key, series_at(self, i)->title))
            g_string_append_printf(text, "\n%s", key);
    }
    return g_markup_escape_text(text->str, -1);
}

static void paint_picture(GtkWidget *widget, cairo_t *cr, double width, double height)
{
    int top = paint_header(SONDE_CHART(widget), cr, width);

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
    return text ? g_string_chunk_insert_const(self->texts, text) : NULL;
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
    static const SondeTimeAreaClient client = {GUTTER, true, paint_plot, describe};
    SondeChart *self =
        g_object_new(SONDE_TYPE_CHART, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    g_autofree char *name = g_strconcat(title, " chart", NULL);

    self->document = g_object_ref(document);
    self->title = g_strdup(title);
    self->unit = unit;
    self->header = g_object_new(GTK_TYPE_DRAWING_AREA, "height-request", HEADER, NULL);
    self->area = sonde_time_area_new(document, &client, self);
    gtk_widget_set_size_request(self->area, 240, MIN_HEIGHT);
    sonde_ui_name(self->area, name);
    sonde_ui_name(self->header, "Legend");
    sonde_ui_style(self, "sonde-chart");
    gtk_container_add(GTK_CONTAINER(self), self->header);
    gtk_box_pack_start(GTK_BOX(self), self->area, TRUE, TRUE, 0);
    g_signal_connect_swapped(self->header, "draw", G_CALLBACK(on_draw_header), self);
    g_signal_connect_swapped(self->area, "popup-menu", G_CALLBACK(show_menu), self);
    g_signal_connect_swapped(self->area, "button-press-event", G_CALLBACK(on_button), self);
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_HOVER | SONDE_CHANGE_ZOOM,
                           redraw, self->header);
    return GTK_WIDGET(self);
}
