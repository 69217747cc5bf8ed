/* private.h: what the chart's own files share. */
#pragma once

#include "widgets/chart/trace.h"
#include "widgets/paint.h"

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

static inline const SondeSeries *series_at(SondeChart *self, unsigned i)
{
    return &g_array_index(self->series, SondeSeries, i);
}

static inline SondeTrace open_trace(SondeChart *self, unsigned i)
{
    return sonde_trace_open(series_at(self, i), sonde_document_profile(self->document),
                            self->table);
}

static inline bool is_event(const SondeSeries *series)
{
    return series->style == SONDE_SERIES_BARS || series->style == SONDE_SERIES_DOTS;
}

static inline GdkRGBA colour_of(SondeChart *self, unsigned i)
{
    const SondeSeries *series = series_at(self, i);

    return sonde_series_colour(series->style == SONDE_SERIES_LIMIT ? 4
                               : series->colour                    ? series->colour - 1
                                                                   : i);
}

/* draw.c */
void sonde_chart_paint_plot(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot);

/* legend.c. A long legend takes several lines; painting returns the height that it needs. */
enum {
    SONDE_CHART_HEADER = 28
};

int sonde_chart_paint_header(SondeChart *self, cairo_t *cr, double width);
gboolean sonde_chart_on_draw_header(SondeChart *self, cairo_t *cr);
char *sonde_chart_describe(void *owner, int64_t time_ns, double y);
