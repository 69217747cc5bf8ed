/* pools.c: the JVM's memory pools, with a chart of the selected one. */
#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

static void show_pool(SondeChart *chart, const char *pool, bool is_heap)
{
    static const SondeSeries figures[] = {
        {"Used", "used_bytes", .style = SONDE_SERIES_AREA},
        {"Committed", "allocated_bytes"},
        {"Limit", "limit_bytes", .style = SONDE_SERIES_LIMIT},
    };

    if (g_strcmp0(g_object_get_data(G_OBJECT(chart), "pool"), pool) == 0)
        return;
    g_object_set_data_full(G_OBJECT(chart), "pool", g_strdup(pool), g_free);
    sonde_chart_clear(chart);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        SondeSeries series = figures[i];
        g_autofree char *gauge =
            g_strjoin(":", is_heap ? "heap_pool" : "nonheap_pool", pool, series.gauge, nullptr);
        series.gauge = gauge;
        series.title = i == 0 ? pool : series.title;
        sonde_chart_add(chart, &series);
    }
}

static void show_row(SondeTableView *table, SondeRow *row, SondeChart *chart)
{
    if (row)
        show_pool(chart, sonde_table_view_text(table, row, "pool"),
                  g_strcmp0(sonde_table_view_text(table, row, "kind"), "heap") == 0);
}

static void show_first(SondeTableView *table, SondeChart *chart)
{
    SondeTable *pools = sonde_table_view_table(table);

    if (!g_object_get_data(G_OBJECT(chart), "pool") && pools && sonde_table_count(pools, nullptr))
        show_row(table, sonde_table_row(pools, nullptr, 0), chart);
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *chart = sonde_chart_new(document, "Pool", SONDE_COLUMN_BYTES);
    GtkWidget *table = sonde_table_view_new(document, "pools", "Pools", 0);

    g_signal_connect_object(table, "selected", G_CALLBACK(show_row), chart, 0);
    g_signal_connect_object(table, "table-changed", G_CALLBACK(show_first), chart, 0);
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, chart, table, 0.55);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_has_gauge(document, "nonheap_used_bytes");
}

const SondePage sonde_pools_page = {"pools", "Pools", create, applies};
