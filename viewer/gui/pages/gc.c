/* gc.c: what garbage collection costs, each collection, and the lines that made the garbage. */
#include "pages/memory/invitation.h"
#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

/* Columns of the view "gc-summary". */
static const struct {
    const char *column, *title;
} figures[] = {
    {"paused_percent", "Time in GC"},
    {"pauses", "Pauses"},
    {"p50_ns", "Median pause"},
    {"p90_ns", "90th percentile"},
    {"p99_ns", "99th percentile"},
    {"max_ns", "Longest"},
    {"allocated_bytes_per_second", "Allocated a second"},
    {"promoted_bytes_per_second", "Promoted a second"},
    {"to_safepoint_mean_ns", "Time to safepoint"},
};

static void show_figures(void *row, void *table, const GError *error)
{
    unsigned n_columns;

    if (!table || !sonde_table_count(table, nullptr))
        return;
    const SondeColumn *columns = sonde_table_columns(table, &n_columns);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        int at = sonde_table_find_column(table, figures[i].column);
        g_autofree char *text =
            sonde_cell_format(columns[at].type, sonde_table_row(table, nullptr, 0)->cells[at]);
        gtk_label_set_text(g_object_get_data(row, figures[i].column), text);
    }
}

static GtkWidget *create_figures(SondeDocument *document)
{
    GtkGrid *row = g_object_new(GTK_TYPE_GRID, "column-homogeneous", TRUE, "column-spacing", 12,
                                "margin", 12, nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        GtkWidget *value = sonde_ui_label("", "title");
        gtk_grid_attach(row, value, i, 0, 1, 1);
        gtk_grid_attach(row, sonde_ui_label(figures[i].title, "dim-label"), i, 1, 1, 1);
        g_object_set_data(G_OBJECT(row), figures[i].column, value);
    }
    sonde_feed_new(document, "gc-summary", show_figures, row);
    return GTK_WIDGET(row);
}

static GtkWidget *create_charts(SondeDocument *document)
{
    static const SondeSeries rates[] = {
        {"Allocated", .column = "allocated_bytes_per_second", .style = SONDE_SERIES_AREA},
        {"Promoted", .column = "promoted_bytes_per_second"},
        {nullptr},
    };
    static const SondeSeries shares[] = {
        {"Paused", .column = "paused_percent", .style = SONDE_SERIES_AREA, .colour = 2},
        {nullptr},
    };
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-homogeneous", TRUE, "column-homogeneous", TRUE,
                                 "column-spacing", 1, nullptr);
    GtkWidget *rate = sonde_chart_of(document, "Bytes a Second", SONDE_COLUMN_BYTES, rates);
    GtkWidget *share = sonde_chart_of(document, "Time in GC", SONDE_COLUMN_PERCENT, shares);

    sonde_chart_set_view(SONDE_CHART(rate), "gc-rates");
    sonde_chart_set_view(SONDE_CHART(share), "gc-rates");
    gtk_grid_attach(grid, sonde_pauses_chart_new(document), 0, 0, 1, 1);
    gtk_grid_attach(grid, sonde_heap_chart_new(document), 1, 0, 1, 1);
    gtk_grid_attach(grid, share, 0, 1, 1, 1);
    gtk_grid_attach(grid, rate, 1, 1, 1, 1);
    return GTK_WIDGET(grid);
}

static GtkWidget *create_pauses(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "gc", "Pauses", 0);

    if (sonde_document_target(document))
        sonde_table_view_set_order(SONDE_TABLE_VIEW(table), "time_ns");
    return table;
}

static GtkWidget *create_cycles(SondeDocument *document)
{
    return sonde_table_view_new(document, "gc-cycles", "Concurrent Cycles", 0);
}

static GtkWidget *create_garbage(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "garbage", "Garbage", 0);

    sonde_table_view_set_columns(SONDE_TABLE_VIEW(table),
                                 "method line app_place class short_lived_bytes bytes objects");
    sonde_table_view_set_measure(SONDE_TABLE_VIEW(table), SONDE_MEASURE_ALLOC);
    return sonde_allocations_invitation_new(document, table,
                                            "With them, dragging over a busy stretch of a chart "
                                            "lists the lines that made its garbage.");
}

/* Choosing a stretch of time asks what filled the heap in it. */
static void on_range_chosen(void *pager)
{
    SondeDocument *document = g_object_get_data(pager, "document");

    if (gtk_widget_get_mapped(pager) && sonde_document_range(document).begin_ns != INT64_MIN &&
        sonde_document_has_measure(document, SONDE_MEASURE_ALLOC))
        sonde_document_show(document, "gc/garbage");
}

static GtkWidget *create_lists(SondeDocument *document)
{
    static const SondePage pauses = {"pauses", "Pauses", create_pauses};
    static const SondePage cycles = {"cycles", "Concurrent Cycles", create_cycles};
    static const SondePage garbage = {"garbage", "Garbage", create_garbage};
    static const SondePage *const lists[] = {&pauses, &cycles, &garbage, nullptr};
    GtkWidget *pager = sonde_pager_new(document, "gc", lists);

    g_object_set_data(G_OBJECT(pager), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_RANGE, on_range_chosen, pager);
    return pager;
}

static GtkWidget *create(SondeDocument *document)
{
    GtkBox *page = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));

    gtk_box_pack_start(page, create_figures(document), FALSE, FALSE, 0);
    gtk_box_pack_start(page, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), FALSE, FALSE, 0);
    gtk_box_pack_start(page,
                       sonde_ui_split(GTK_ORIENTATION_VERTICAL, create_charts(document),
                                      create_lists(document), 0.55),
                       TRUE, TRUE, 0);
    return GTK_WIDGET(page);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_has_gauge(document, "heap_used_bytes") ||
           sonde_document_has_events(document, "gc_pause");
}

const SondePage sonde_gc_page = {"gc", "GC", create, applies};
