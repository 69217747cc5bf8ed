/* draw.c: the ticks, the chosen range and the line under the pointer. */
#include <math.h>

#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/time-area/private.h"

enum {
    TICK_PIXELS = 80
};

static void paint_rule(cairo_t *cr, double x, double y, double height)
{
    cairo_rectangle(cr, floor(x), y, 1, height);
    cairo_fill(cr);
}

/* Where the length of the range is written. */
static double middle_of(const SondePlot *plot, SondeRange range)
{
    double end = plot->x + plot->width;
    double left = MAX(sonde_plot_x(plot, range.begin_ns), plot->x);

    return MIN((left + MIN(sonde_plot_x(plot, range.end_ns), end)) / 2, end - 18);
}

static void paint_ticks(const Area *area, GtkWidget *widget, cairo_t *cr, const SondePlot *plot)
{
    SondeRange range = sonde_document_range(area->document);
    int64_t step = sonde_round_duration(length_of(plot->time) * TICK_PIXELS / plot->width);

    for (int64_t n = plot->time.begin_ns / step; n <= plot->time.end_ns / step; n++) {
        double x = sonde_plot_x(plot, n * step);

        if (!is_inside(plot, x))
            continue;
        sonde_paint_ink(cr, widget, 0.07);
        paint_rule(cr, x, 0, plot->height + (area->client.ruler ? 4 : 0));
        if (!area->client.ruler || x > plot->x + plot->width - 8 ||
            (!sonde_range_is_all(range) && fabs(x - middle_of(plot, range)) < 48))
            continue;

        g_autofree char *label = sonde_value_format(SONDE_COLUMN_TIME, n * step);
        if (step >= SONDE_SECOND)
            *strrchr(label, '.') = 0;
        sonde_paint_ink(cr, widget, 0.6);
        sonde_paint_text(cr, widget, label, x, plot->height + SONDE_RULER_HEIGHT / 2.0 + 1, 0.5, 0);
    }
}

static void paint_duration(GtkWidget *widget, cairo_t *cr, SondeRange range, double x, double y)
{
    g_autofree char *label = sonde_value_format(SONDE_COLUMN_DURATION, length_of(range));
    double width = sonde_paint_text(nullptr, widget, label, 0, 0, 0, 0) + 12;

    sonde_paint_accent(cr, widget, 1);
    sonde_paint_rounded(cr, round(x - width / 2), y + 2, width, SONDE_RULER_HEIGHT - 3, 8);
    cairo_fill(cr);
    cairo_set_source_rgb(cr, 1, 1, 1);
    sonde_paint_text(cr, widget, label, x, y + SONDE_RULER_HEIGHT / 2.0 + 0.5, 0.5, 0);
}

static void paint_range(const Area *area, GtkWidget *widget, cairo_t *cr, const SondePlot *plot)
{
    SondeRange range = sonde_document_range(area->document);
    double edges[] = {sonde_plot_x(plot, range.begin_ns), sonde_plot_x(plot, range.end_ns)};
    double end = plot->x + plot->width;
    double left = CLAMP(edges[0], plot->x, end), right = CLAMP(edges[1], plot->x, end);

    if (sonde_range_is_all(range))
        return;
    sonde_paint_paper(cr, widget, 0.65);
    cairo_rectangle(cr, plot->x, 0, left - plot->x, plot->height);
    cairo_rectangle(cr, right, 0, end - right, plot->height);
    cairo_fill(cr);
    sonde_paint_accent(cr, widget, 1);
    for (int i = 0; i < 2; i++) {
        if (!is_inside(plot, edges[i]))
            continue;
        paint_rule(cr, edges[i], 0, plot->height);
        if (area->client.ruler) {
            sonde_paint_rounded(cr, floor(edges[i]) - 2, plot->height / 2 - 9, 5, 18, 2.5);
            cairo_fill(cr);
        }
    }
    if (area->client.ruler && right > left)
        paint_duration(widget, cr, range, middle_of(plot, range), plot->height);
}

void sonde_time_area_paint(GtkWidget *widget, cairo_t *cr, double width, double height)
{
    const Area *area = area_of(widget);
    SondePlot plot = plot_of(area, width, height);

    sonde_paint_paper(cr, widget, 1);
    cairo_rectangle(cr, 0, 0, width, height);
    cairo_fill(cr);
    paint_ticks(area, widget, cr, &plot);
    cairo_save(cr);
    area->client.paint(area->owner, widget, cr, &plot);
    cairo_restore(cr);
    paint_range(area, widget, cr, &plot);
}

gboolean sonde_time_area_on_draw(GtkWidget *widget, cairo_t *cr, Area *area)
{
    SondePlot plot = plot_on_screen(widget);
    double x = sonde_plot_x(&plot, sonde_document_hover(area->document));

    sonde_time_area_paint(widget, cr, gtk_widget_get_allocated_width(widget),
                          gtk_widget_get_allocated_height(widget));
    sonde_paint_focus(cr, widget);
    if (is_inside(&plot, x)) {
        sonde_paint_ink(cr, widget, 0.55);
        paint_rule(cr, x, 0, plot.height);
    }
    return FALSE;
}
