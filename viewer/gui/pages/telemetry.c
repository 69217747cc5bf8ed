/* telemetry.c: the charts of what the agent reads each second. */
#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/ui.h"

GtkWidget *sonde_chart_of(SondeDocument *document, const char *title, SondeColumnType unit,
                          const SondeSeries *series)
{
    GtkWidget *chart = sonde_chart_new(document, title, unit);

    for (; series->title; series++)
        sonde_chart_add(SONDE_CHART(chart), series);
    return chart;
}

GtkWidget *sonde_cpu_chart_new(SondeDocument *document)
{
    static const SondeSeries series[] = {
        {"Process", "cpu_ppm", .style = SONDE_SERIES_AREA, .scale = 1e-4},
        {"System", "system_cpu_ppm", .scale = 1e-4, .colour = 10},
        {nullptr},
    };
    return sonde_chart_of(document, "CPU", SONDE_COLUMN_PERCENT, series);
}

GtkWidget *sonde_heap_chart_new(SondeDocument *document)
{
    static const SondeSeries series[] = {
        {"Used", "heap_used_bytes", .style = SONDE_SERIES_AREA},
        {"Committed", "heap_allocated_bytes"},
        {"After GC", "heap_after_gc_bytes"},
        {"Limit", "heap_limit_bytes", .style = SONDE_SERIES_LIMIT},
        {nullptr},
    };
    return sonde_chart_of(document, "Heap", SONDE_COLUMN_BYTES, series);
}

static GtkWidget *nonheap_chart_new(SondeDocument *document)
{
    static const SondeSeries series[] = {
        {"Used", "nonheap_used_bytes", .style = SONDE_SERIES_AREA},
        {"Committed", "nonheap_allocated_bytes"},
        {"Limit", "nonheap_limit_bytes", .style = SONDE_SERIES_LIMIT},
        {nullptr},
    };
    return sonde_chart_of(document, "Non-Heap", SONDE_COLUMN_BYTES, series);
}

static GtkWidget *threads_chart_new(SondeDocument *document)
{
    static const SondeSeries series[] = {
        {"All", "threads", .style = SONDE_SERIES_AREA},
        {"Daemon", "daemon_threads"},
        {nullptr},
    };
    return sonde_chart_of(document, "Threads", SONDE_COLUMN_COUNT, series);
}

GtkWidget *sonde_pauses_chart_new(SondeDocument *document)
{
    static const SondeSeries series[] = {
        {"Pause", .column = "pause_ns", .style = SONDE_SERIES_BARS, .colour = 2},
        {nullptr},
    };
    GtkWidget *chart = sonde_chart_of(document, "GC Pauses", SONDE_COLUMN_DURATION, series);

    sonde_chart_set_view(SONDE_CHART(chart), "gc");
    return chart;
}

static GtkWidget *classes_chart_new(SondeDocument *document)
{
    static const SondeSeries series[] = {{"Loaded", "classes", .style = SONDE_SERIES_AREA},
                                         {nullptr}};

    return sonde_chart_of(document, "Classes", SONDE_COLUMN_COUNT, series);
}

static GtkWidget *create(SondeDocument *document)
{
    static GtkWidget *(*const charts[])(SondeDocument *) = {
        sonde_cpu_chart_new, sonde_pauses_chart_new, sonde_heap_chart_new,
        nonheap_chart_new,   threads_chart_new,      classes_chart_new,
    };
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-homogeneous", TRUE, "column-homogeneous", TRUE,
                                 "column-spacing", 1, nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(charts); i++)
        gtk_grid_attach(grid, charts[i](document), i % 2, i / 2, 1, 1);
    return sonde_ui_scrolled(GTK_WIDGET(grid));
}

static bool applies(SondeDocument *document)
{
    return sonde_document_has_gauge(document, "heap_used_bytes") ||
           sonde_document_has_gauge(document, "cpu_ppm");
}

const SondePage sonde_telemetry_page = {"telemetry", "Telemetry", create, applies};
