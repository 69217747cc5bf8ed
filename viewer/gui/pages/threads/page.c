/* page.c: the Threads page, and those of its tabs that are a table with a stack beside it. */
#include "pages/threads/parts.h"
#include "widgets/chart.h"
#include "widgets/ui.h"

extern const SondePage sonde_thread_timeline_page, sonde_locks_page, sonde_deadlocks_page;

static GtkWidget *with_stack(SondeDocument *document, GtkWidget *table, const char *title)
{
    return sonde_ui_split(
        GTK_ORIENTATION_VERTICAL, table,
        sonde_table_view_with_rows(SONDE_TABLE_VIEW(table),
                                   sonde_stack_pane_of(document, title, table, false)),
        0.55);
}

static void on_pools_toggled(GtkToggleButton *button, SondeFeed *feed)
{
    sonde_feed_set(feed, "by-pool", gtk_toggle_button_get_active(button) ? "" : nullptr);
}

static GtkWidget *under_toolbar(GtkWidget *control, GtkWidget *content)
{
    GtkWidget *bar = sonde_ui_toolbar();

    gtk_container_add(GTK_CONTAINER(bar), control);
    return sonde_ui_under(bar, content);
}

static GtkWidget *create_totals(SondeDocument *document)
{
    static const char *const modes[] = {"wall", nullptr};
    GtkWidget *table = sonde_table_view_new(document, "threads", "Thread Totals", 0);
    GtkWidget *pools = gtk_check_button_new_with_label("Sum Up Pools");

    g_signal_connect(pools, "toggled", G_CALLBACK(on_pools_toggled),
                     sonde_table_view_feed(SONDE_TABLE_VIEW(table)));
    return sonde_offer_modes(document, modes, "Shows how long each thread ran and waited.",
                             "Record States", under_toolbar(pools, table));
}

static GtkWidget *create_blame(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "blame", "Lock Holders", 0);

    sonde_table_view_set_measure(SONDE_TABLE_VIEW(table), SONDE_MEASURE_BLAME);
    return with_stack(document, table, "Typical Stack of the Owner");
}

static bool has_blame(SondeDocument *document)
{
    return sonde_document_has_measure(document, SONDE_MEASURE_BLAME);
}

static GtkWidget *create_pinning(SondeDocument *document)
{
    return with_stack(document, sonde_table_view_new(document, "pinning", "Pinned Waits", 0),
                      "Stack");
}

static bool has_pinning(SondeDocument *document)
{
    return sonde_document_has_events(document, "pinning");
}

static void take_dump(SondeDocument *document)
{
    sonde_document_command(document, "dump", nullptr, nullptr, nullptr);
}

static void update_dump_button(void *button)
{
    gtk_widget_set_sensitive(button, sonde_document_is_live(g_object_get_data(button, "document")));
}

static void show_names(void *label)
{
    SondeTableView *table = g_object_get_data(label, "source");
    const SondeRow *row = sonde_row_in_focus(table);
    const char *names = row ? sonde_table_view_text(table, row, "names") : nullptr;

    gtk_label_set_text(label, names ? names : "");
}

static GtkWidget *create_dump(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "dump", "Groups of Threads", 0);
    GtkWidget *button = gtk_button_new_with_label("Take Thread Dump");
    GtkWidget *names = sonde_ui_label("", nullptr);

    sonde_feed_set(sonde_table_view_feed(SONDE_TABLE_VIEW(table)), "flat", "");
    g_object_set_data(G_OBJECT(button), "document", document);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(take_dump), document);
    sonde_document_observe(document, SONDE_CHANGE_STATE, update_dump_button, button);
    update_dump_button(button);
    if (sonde_document_is_live(document) && !sonde_document_has_events(document, "thread_dump"))
        take_dump(document);
    g_object_set(names, "valign", GTK_ALIGN_START, "margin", 6, "selectable", TRUE, nullptr);
    g_object_set_data(G_OBJECT(names), "source", table);
    sonde_follow_focus(table, show_names, names);
    GtkWidget *details = sonde_ui_split(
        GTK_ORIENTATION_HORIZONTAL, sonde_stack_pane_of(document, "Stack", table, false),
        sonde_ui_section("Threads There", sonde_ui_scrolled(names)), 0.7);
    return under_toolbar(
        button, sonde_ui_split(GTK_ORIENTATION_VERTICAL, table,
                               sonde_table_view_with_rows(SONDE_TABLE_VIEW(table), details), 0.5));
}

static bool may_have_dump(SondeDocument *document)
{
    return sonde_document_target(document) || sonde_document_has_events(document, "thread_dump");
}

static GtkWidget *create_exceptions(SondeDocument *document)
{
    static const char *const modes[] = {"exceptions", nullptr};
    static const SondeSeries rate = {"Created", .column = "per_second", .style = SONDE_SERIES_BARS};
    GtkWidget *chart = sonde_chart_new(document, "Exceptions per Second", SONDE_COLUMN_COUNT);
    GtkWidget *table = sonde_table_view_new(document, "exceptions", "Exceptions Created", 0);

    sonde_table_view_set_measure(SONDE_TABLE_VIEW(table), SONDE_MEASURE_EXCEPTIONS);
    sonde_chart_add(SONDE_CHART(chart), &rate);
    sonde_chart_set_view(SONDE_CHART(chart), "exception-rate");
    return sonde_offer_modes(document, modes, "Counts exceptions by class and creating stack.",
                             "Record Exceptions",
                             sonde_ui_split(GTK_ORIENTATION_VERTICAL, chart,
                                            with_stack(document, table, "Typical Stack"), 0.25));
}

static bool may_have_exceptions(SondeDocument *document)
{
    return sonde_document_target(document) ||
           sonde_document_has_measure(document, SONDE_MEASURE_EXCEPTIONS);
}

static bool may_have_totals(SondeDocument *document)
{
    return sonde_thread_timeline_page.applies(document);
}

static const SondePage totals = {"totals", "Totals", create_totals, may_have_totals};
static const SondePage blame = {"blame", "Blame", create_blame, has_blame};
static const SondePage pinning = {"pinning", "Pinning", create_pinning, has_pinning};
static const SondePage dump = {"dump", "Thread Dump", create_dump, may_have_dump};
static const SondePage exceptions = {"exceptions", "Exceptions", create_exceptions,
                                     may_have_exceptions};

static const SondePage *const tabs[] = {
    &sonde_thread_timeline_page, &totals, &sonde_locks_page, &blame,  &pinning,
    &sonde_deadlocks_page,       &dump,   &exceptions,       nullptr,
};

static GtkWidget *create(SondeDocument *document)
{
    return sonde_pager_new(document, "threads", tabs);
}

static bool applies(SondeDocument *document)
{
    for (const SondePage *const *tab = tabs; *tab; tab++) {
        if ((*tab)->applies(document))
            return true;
    }
    return false;
}

const SondePage sonde_threads_page = {"threads", "Threads", create, applies};
