/* chart.h: figures over time, under a title and a legend that gives the values at the pointer.
 * Its context menu saves it as PNG or SVG. */
#pragma once

#include "document/feed.h"

#define SONDE_TYPE_CHART (sonde_chart_get_type())
G_DECLARE_FINAL_TYPE(SondeChart, sonde_chart, SONDE, CHART, GtkBox)

typedef enum {
    SONDE_SERIES_LINE,
    SONDE_SERIES_AREA,
    SONDE_SERIES_STACKED, /* an area on top of the stacked ones before it */
    SONDE_SERIES_LIMIT,   /* dashed; widens the scale only when the other series come near */
    SONDE_SERIES_BARS,    /* one thin bar for each point, such as a pause */
    SONDE_SERIES_DOTS,
} SondeSeriesStyle;

/* The points are a gauge's, or else a column of the chart's view against its "time_ns". */
typedef struct {
    const char *title;
    const char *gauge, *column;
    SondeSeriesStyle style;
    double scale;    /* what a value is multiplied by; 0 stands for 1 */
    unsigned colour; /* 1 + its number for sonde_series_colour(); 0 picks by its place */
} SondeSeries;

/* `unit` is COUNT, BYTES, DURATION, PERCENT or REAL. */
GtkWidget *sonde_chart_new(SondeDocument *document, const char *title, SondeColumnType unit);
/* Copies the series. One that has no points is left out of the legend. */
void sonde_chart_add(SondeChart *self, const SondeSeries *series);
void sonde_chart_clear(SondeChart *self);
/* The view that has the series' columns, oldest row first. It runs over the whole recording. */
SondeFeed *sonde_chart_set_view(SondeChart *self, const char *view);

/* A chart of these series, which end with a nullptr title. */
GtkWidget *sonde_chart_of(SondeDocument *document, const char *title, SondeColumnType unit,
                          const SondeSeries *series);

/* The ready-made charts of the Telemetry page, for other pages to show too. */
GtkWidget *sonde_cpu_chart_new(SondeDocument *document);
GtkWidget *sonde_heap_chart_new(SondeDocument *document);
GtkWidget *sonde_pauses_chart_new(SondeDocument *document);
