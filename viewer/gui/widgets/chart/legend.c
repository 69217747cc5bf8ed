/* legend.c: a chart's title, and its values at the pointer. */
#include <math.h>

#include "widgets/chart/private.h"
#include "widgets/names.h"

enum {
    LEGEND_LINE = 18
};

/* "Used 12 MB", at the pointer or else the latest. nullptr for a series that has no points. */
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
        return trace.n && is_event(series) ? g_strdup(series->title) : nullptr;
    return g_strdup_printf("%s %s", series->title, text);
}

int sonde_chart_paint_header(SondeChart *self, cairo_t *cr, double width)
{
    g_autoptr(PangoLayout) title = gtk_widget_create_pango_layout(self->header, self->title);
    g_autoptr(PangoAttrList) bold = pango_attr_list_new();
    g_autoptr(GString) spoken = g_string_new(nullptr);
    int title_width, title_height;

    sonde_paint_paper(cr, self->header, 1);
    cairo_rectangle(cr, 0, 0, width, gtk_widget_get_allocated_height(self->header));
    cairo_fill(cr);
    pango_attr_list_insert(bold, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
    pango_layout_set_attributes(title, bold);
    pango_layout_get_pixel_size(title, &title_width, &title_height);
    sonde_paint_ink(cr, self->header, 1);
    cairo_move_to(cr, 12, round((SONDE_CHART_HEADER - title_height) / 2.0 + 1));
    pango_cairo_show_layout(cr, title);
    cairo_new_path(cr);

    double left = 12 + title_width + 18, x = left;
    int down = 0;
    for (unsigned i = 0; i < self->series->len; i++) {
        g_autofree char *key = format_key(self, i);
        GdkRGBA colour = colour_of(self, i);

        if (!key)
            continue;
        if (x > left &&
            x + sonde_paint_key(nullptr, self->header, colour, key, 0, 0) > width + 12) {
            x = left;
            down += LEGEND_LINE;
        }
        x += sonde_paint_key(cr, self->header, colour, key, x, SONDE_CHART_HEADER / 2.0 + 2 + down);
        g_string_append_printf(spoken, "%s%s", spoken->len ? ", " : "", key);
    }
    atk_object_set_description(gtk_widget_get_accessible(self->area), spoken->str);
    return SONDE_CHART_HEADER + down;
}

gboolean sonde_chart_on_draw_header(SondeChart *self, cairo_t *cr)
{
    int width = gtk_widget_get_allocated_width(self->header);
    int height = sonde_chart_paint_header(self, cr, width);

    /* It shrinks only with a new width, so that changing figures do not make the chart jump. */
    if (height > gtk_widget_get_allocated_height(self->header) || width != self->header_width)
        gtk_widget_set_size_request(self->header, -1, height);
    self->header_width = width;
    return FALSE;
}

char *sonde_chart_describe(void *owner, int64_t time_ns, double y)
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
