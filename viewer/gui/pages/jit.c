/* jit.c: what the compiler did with each method, and its totals over time. */
#include <sonde/jit.h>

#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

/* The agent's table of methods is large, and is sent only while someone looks at it. */
#define ASKING_PERIOD_MS 5000

static void ask_agent(GtkWidget *widget)
{
    SondeDocument *document = g_object_get_data(G_OBJECT(widget), "document");

    if (gtk_widget_get_mapped(widget) && sonde_document_is_live(document))
        sonde_document_command(document, "jit", nullptr, nullptr, nullptr);
}

static gboolean on_period(void *widget)
{
    SondeDocument *document = g_object_get_data(widget, "document");

    /* A JVM that has refused would refuse again. */
    if (sonde_document_has_events(document, "jit_method"))
        ask_agent(widget);
    return G_SOURCE_CONTINUE;
}

static GtkWidget *keep_fresh(SondeDocument *document, GtkWidget *widget)
{
    g_object_set_data(G_OBJECT(widget), "document", document);
    g_signal_connect_after(widget, "map", G_CALLBACK(ask_agent), nullptr);
    sonde_ui_every(widget, ASKING_PERIOD_MS, on_period);
    return widget;
}

static GtkWidget *create_relation(SondeDocument *document, const char *title, const char *relation)
{
    GtkWidget *table = sonde_table_view_new(document, "inlining", title,
                                            SONDE_TABLE_KEEP_METHOD | SONDE_TABLE_NO_SEARCH);
    SondeFeed *feed = sonde_table_view_feed(SONDE_TABLE_VIEW(table));

    sonde_table_view_set_columns(SONDE_TABLE_VIEW(table), "method");
    sonde_feed_set(feed, "relation", relation);
    sonde_feed_follow(feed, SONDE_CHANGE_DATA | SONDE_CHANGE_METHOD);
    return sonde_ui_section(title, table);
}

static void show_if_selected(void *widget)
{
    gtk_widget_set_visible(widget,
                           sonde_document_method(g_object_get_data(widget, "document")) != nullptr);
}

static GtkWidget *create_methods(SondeDocument *document)
{
    GtkWidget *table =
        sonde_table_view_new(document, "jit", "Compiled Methods", SONDE_TABLE_FOLLOW_METHOD);
    GtkWidget *inlining = sonde_ui_split(
        GTK_ORIENTATION_HORIZONTAL, create_relation(document, "Inlined into It", "inlines"),
        create_relation(document, "Where It Is Inlined", "hosts"), 0.5);

    sonde_ui_start_hidden(inlining);
    g_object_set_data(G_OBJECT(inlining), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_METHOD, show_if_selected, inlining);
    show_if_selected(inlining);
    sonde_table_view_set_columns(
        SONDE_TABLE_VIEW(table),
        "method own_ns interpreted_ns c1_ns c2_ns inlined_ns tier bytecode_bytes native_bytes "
        "compilations invalidations");
    return keep_fresh(document, sonde_ui_split(GTK_ORIENTATION_VERTICAL, table, inlining, 0.68));
}

static void show_advice(SondeTableView *table, GtkLabel *label)
{
    SondeTable *rows = sonde_table_view_table(table);
    SondeRow *row = sonde_table_view_selected(table);

    if (!row && rows && sonde_table_count(rows, nullptr))
        row = sonde_table_row(rows, nullptr, 0);
    g_autofree char *text =
        row ? g_strdup_printf("%s\n%s", sonde_table_view_text(table, row, "method"),
                              sonde_table_view_text(table, row, "advice"))
            : nullptr;
    gtk_label_set_text(label, text);
}

static void on_selected(SondeTableView *table, SondeRow *row, GtkLabel *label)
{
    show_advice(table, label);
}

static GtkWidget *create_oversized(SondeDocument *document)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *table = sonde_table_view_new(document, "jit", "Oversized Methods", 0);
    GtkWidget *advice = sonde_ui_paragraph("", nullptr);

    sonde_feed_set(sonde_table_view_feed(SONDE_TABLE_VIEW(table)), "oversized", "");
    sonde_table_view_set_columns(SONDE_TABLE_VIEW(table),
                                 "method own_ns bytecode_bytes tier problem");
    g_object_set(advice, "margin", 10, nullptr);
    g_signal_connect_object(table, "selected", G_CALLBACK(on_selected), advice, 0);
    g_signal_connect_object(table, "table-changed", G_CALLBACK(show_advice), advice, 0);
    gtk_container_add(GTK_CONTAINER(box), advice);
    gtk_box_pack_start(GTK_BOX(box), table, TRUE, TRUE, 0);
    return keep_fresh(document, box);
}

static void add_chart(GtkGrid *grid, int place, SondeDocument *document, const char *title,
                      SondeColumnType unit, const SondeSeries series[2])
{
    GtkWidget *chart = sonde_chart_new(document, title, unit);

    for (int i = 0; i < 2 && series[i].title; i++)
        sonde_chart_add(SONDE_CHART(chart), &series[i]);
    gtk_grid_attach(grid, chart, place % 2, place / 2, 1, 1);
    gtk_widget_show_all(chart);
}

/* The segments are known once telemetry has read them. */
static void add_segments(void *grid)
{
    SondeDocument *document = g_object_get_data(grid, "document");
    SondeProfile *profile = sonde_document_profile(document);
    if (gtk_grid_get_child_at(grid, 0, 1))
        return;

    sonde_profile_lock(profile);
    g_autoptr(GArray) segments = sonde_code_segments(profile, SONDE_RANGE_ALL);
    sonde_profile_unlock(profile);
    for (int i = 0; i < (int)MIN(segments->len, 4); i++) {
        const char *name = g_array_index(segments, SondeCodeSegment, i).name;
        g_autofree char *used = g_strdup_printf("nonheap_pool:%s:used_bytes", name);
        g_autofree char *limit = g_strdup_printf("nonheap_pool:%s:limit_bytes", name);
        add_chart(grid, 2 + i, document, name, SONDE_COLUMN_BYTES,
                  (SondeSeries[2]){{"Used", g_intern_string(used), .style = SONDE_SERIES_AREA},
                                   {"Limit", g_intern_string(limit), .style = SONDE_SERIES_LIMIT}});
    }
    if (segments->len) {
        GtkWidget *table =
            sonde_table_view_new(document, "code-cache", "Code Cache", SONDE_TABLE_NO_SEARCH);
        int place = 2 + (int)MIN(segments->len, 4);
        gtk_grid_attach(grid, table, place % 2, place / 2, 1, 1);
        gtk_widget_show_all(table);
    }
}

static GtkWidget *create_totals(SondeDocument *document)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-homogeneous", TRUE, "column-homogeneous", TRUE,
                                 "column-spacing", 1, nullptr);

    add_chart(grid, 0, document, "Compile Time", SONDE_COLUMN_DURATION,
              (SondeSeries[2]){{"Since the start", "jit_compile_ns", .style = SONDE_SERIES_AREA}});
    add_chart(grid, 1, document, "Compilations", SONDE_COLUMN_COUNT,
              (SondeSeries[2]){{"All", "jit_compilations", .style = SONDE_SERIES_AREA},
                               {"On stack", "jit_osr_compilations"}});
    g_object_set_data(G_OBJECT(grid), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_DATA, add_segments, grid);
    add_segments(grid);
    return sonde_ui_scrolled(GTK_WIDGET(grid));
}

static bool has_methods(SondeDocument *document)
{
    return sonde_document_is_live(document) || sonde_document_has_events(document, "jit_method");
}

static bool has_totals(SondeDocument *document)
{
    return sonde_document_has_gauge(document, "jit_compile_ns");
}

static GtkWidget *create(SondeDocument *document)
{
    static const SondePage methods = {"methods", "By Method", create_methods, has_methods};
    static const SondePage oversized = {"oversized", "Oversized", create_oversized, has_methods};
    static const SondePage totals = {"totals", "Totals", create_totals, has_totals};
    static const SondePage *const pages[] = {&methods, &oversized, &totals, nullptr};

    return sonde_pager_new(document, "jit", pages);
}

static bool applies(SondeDocument *document)
{
    return has_methods(document) || has_totals(document);
}

const SondePage sonde_jit_page = {"jit", "JIT", create, applies};
