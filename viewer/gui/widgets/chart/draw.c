/* draw.c: a chart's grid and its series. */
#include <math.h>

#include "widgets/chart/private.h"
#include "widgets/names.h"

enum {
    TOP_MARGIN = 7
};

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
    cairo_set_line_width(cr, style == SONDE_SERIES_LIMIT ? 2.5 : outline->len > 400 ? 1 : 1.5);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    sonde_paint_colour(cr, colour_of(self, index), 1);
    cairo_stroke(cr);
}

/* From the last to the first, so that the lower of stacked areas cover the upper. */
static void paint_series(SondeChart *self, cairo_t *cr, const GPtrArray *outlines, double height,
                         double scale, bool of_limits)
{
    for (unsigned i = outlines->len; i-- > 0;) {
        const GArray *outline = outlines->pdata[i];

        if ((series_at(self, i)->style == SONDE_SERIES_LIMIT) != of_limits)
            continue;
        sonde_paint_colour(cr, colour_of(self, i), 1);
        if (is_event(series_at(self, i)) || outline->len == 1)
            paint_marks(cr, outline, series_at(self, i)->style != SONDE_SERIES_BARS, height - 1,
                        scale);
        else if (outline->len)
            paint_line(self, cr, i, outline, height - 0.5, scale);
    }
}

void sonde_chart_paint_plot(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    SondeChart *self = owner;
    g_autoptr(GPtrArray) outlines = read_outlines(self, plot);
    double top = highest(self, outlines, false), limit = highest(self, outlines, true);

    if (isnan(top)) {
        const char *note = self->table ? sonde_table_note(self->table) : nullptr;

        sonde_paint_ink(cr, area, 0.5);
        sonde_paint_text(cr, area, note ? note : "None recorded", plot->x + plot->width / 2,
                         plot->height / 2, 0.5, plot->width);
        return;
    }
    double scale = paint_grid(self, cr, plot, limit < 2 * top ? MAX(limit, top) : top);

    cairo_rectangle(cr, plot->x, 0, plot->width, plot->height);
    cairo_clip(cr);
    paint_series(self, cr, outlines, plot->height, scale, false);
    /* On top, where a line that has reached a limit shows between its dashes. */
    paint_series(self, cr, outlines, plot->height, scale, true);
}
