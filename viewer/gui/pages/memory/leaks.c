/* leaks.c: the leak verdict, with the evidence for the selected row. */
#include "pages/heap/heap-pages.h"
#include "pages/memory/invitation.h"
#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

enum {
    NAME_PADDING = 30
};

static void explain(GtkWidget *label, SondeTableView *table)
{
    static const struct {
        const char *column, *lead;
    } paragraphs[] = {{"verdict", ""}, {"path", "Held through: "}, {"stack", "Allocated at: "}};
    SondeTable *leaks = sonde_table_view_table(table);
    SondeRow *row = sonde_table_view_selected(table);
    g_autoptr(GString) text = g_string_new(nullptr);

    if (!row && leaks && sonde_table_count(leaks, nullptr))
        row = sonde_table_row(leaks, nullptr, 0);
    for (size_t i = 0; row && i < G_N_ELEMENTS(paragraphs); i++) {
        const char *value = sonde_table_view_text(table, row, paragraphs[i].column);
        if (value)
            g_string_append_printf(text, "%s%s%s", text->len ? "\n\n" : "", paragraphs[i].lead,
                                   value);
    }
    g_string_replace(text, " ← ", "\n    ", 0);
    if (strcmp(gtk_label_get_text(GTK_LABEL(label)), text->str) != 0)
        gtk_label_set_text(GTK_LABEL(label), text->str);
}

static void on_selected(SondeTableView *table, SondeRow *row, GtkWidget *label)
{
    explain(label, table);
}

static void find_rows(GtkWidget *widget, void *rows)
{
    if (GTK_IS_TREE_VIEW(widget))
        *(GtkWidget **)rows = widget;
    else if (GTK_IS_CONTAINER(widget))
        gtk_container_foreach(GTK_CONTAINER(widget), find_rows, rows);
}

static int widest_text(SondeTableView *table, const char *title, const char *name)
{
    SondeTable *leaks = sonde_table_view_table(table);
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(table), title);
    int most, width;

    pango_layout_get_pixel_size(layout, &most, nullptr);
    for (unsigned i = 0; i < sonde_table_count(leaks, nullptr); i++) {
        const char *text = sonde_table_view_text(table, sonde_table_row(leaks, nullptr, i), name);
        pango_layout_set_text(layout, text ? text : "", -1);
        pango_layout_get_pixel_size(layout, &width, nullptr);
        most = MAX(most, width);
    }
    return most;
}

/* Classes and methods take no more room than they need. GTK gives the rest to the last column. */
static void make_room_for_holders(SondeTableView *table)
{
    GtkWidget *rows = nullptr;

    find_rows(GTK_WIDGET(table), &rows);
    if (!rows || !sonde_table_view_table(table))
        return;

    g_autoptr(GList) columns = gtk_tree_view_get_columns(GTK_TREE_VIEW(rows));
    for (GList *each = columns; each; each = each->next) {
        const char *title = gtk_tree_view_column_get_title(each->data);
        g_autofree char *name = g_ascii_strdown(title, -1);
        if (strcmp(name, "class") == 0 || strcmp(name, "method") == 0)
            gtk_tree_view_column_set_max_width(each->data,
                                               widest_text(table, title, name) + NAME_PADDING);
    }
}

static void confirm(GtkWidget *button, SondeDocument *document)
{
    sonde_document_command(document, "gc", nullptr, nullptr, nullptr);
}

static void update_bar(void *bar)
{
    SondeDocument *document = g_object_get_data(bar, "document");

    gtk_widget_set_visible(bar, sonde_document_is_live(document) &&
                                    sonde_document_is_recording(document, "alloc"));
}

static GtkWidget *with_confirmation(SondeDocument *document, GtkWidget *table)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *bar = sonde_ui_toolbar();
    GtkWidget *button = gtk_button_new_with_label("Confirm");
    GtkWidget *hint = sonde_ui_label(
        "Collects the whole heap once, which may pause the application.", "dim-label");

    g_signal_connect_object(button, "clicked", G_CALLBACK(confirm), document, 0);
    gtk_container_add(GTK_CONTAINER(bar), button);
    gtk_box_pack_start(GTK_BOX(bar), hint, TRUE, TRUE, 6);
    gtk_container_add(GTK_CONTAINER(box), bar);
    gtk_box_pack_start(GTK_BOX(box), table, TRUE, TRUE, 0);
    sonde_ui_start_hidden(bar);
    g_object_set_data(G_OBJECT(bar), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_STATE | SONDE_CHANGE_DATA, update_bar, bar);
    update_bar(bar);
    return box;
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "leaks", "Leaks", 0);
    GtkWidget *label = sonde_ui_paragraph("", nullptr);
    GtkWidget *evidence = sonde_ui_scrolled(label);

    g_object_set(label, "selectable", TRUE, "margin", 12, "valign", GTK_ALIGN_START, nullptr);
    sonde_feed_follow(sonde_table_view_feed(SONDE_TABLE_VIEW(table)), SONDE_CHANGE_DATA);
    g_signal_connect_object(table, "selected", G_CALLBACK(on_selected), label, 0);
    g_signal_connect_object(table, "table-changed", G_CALLBACK(explain), label, G_CONNECT_SWAPPED);
    if (sonde_document_has_heap(document))
        g_signal_connect(table, "table-changed", G_CALLBACK(make_room_for_holders), nullptr);
    sonde_table_view_set_measure(SONDE_TABLE_VIEW(table), SONDE_MEASURE_ALLOC);
    sonde_table_view_with_rows(SONDE_TABLE_VIEW(table), evidence);
    if (sonde_document_has_gauge(document, "heap_used_bytes"))
        evidence = sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, evidence,
                                  sonde_heap_chart_new(document), 0.5);

    GtkWidget *page =
        sonde_ui_split(GTK_ORIENTATION_VERTICAL, with_confirmation(document, table), evidence, 0.5);
    if (sonde_document_has_heap(document))
        return page;
    return sonde_allocations_invitation_new(
        document, page,
        "Following sampled objects names a steady leak within half a minute, with no heap dump.");
}

static bool applies(SondeDocument *document)
{
    return sonde_document_may_have_allocations(document) || sonde_document_has_heap(document);
}

const SondePage sonde_leaks_page = {"leaks", "Leaks", create, applies};
