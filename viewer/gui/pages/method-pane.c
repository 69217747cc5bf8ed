/* method-pane.c: the pane to the right of the stack views. */
#include "pages/stack-controls.h"
#include "widgets/names.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

typedef struct {
    SondeDocument *document;
    GtkWidget *name, *package;
    SondeTableView *callers, *callees;
} Pane;

static GtkWidget *create_relatives(SondeDocument *document, const char *view, const char *title,
                                   SondeTableView **out)
{
    GtkWidget *table = sonde_table_view_new(document, view, title,
                                            SONDE_TABLE_KEEP_METHOD | SONDE_TABLE_NO_SEARCH);

    *out = SONDE_TABLE_VIEW(table);
    sonde_table_view_set_columns(*out, sonde_document_is_comparison(document) ? "method *_delta"
                                                                              : "method *");
    sonde_feed_follow(sonde_table_view_feed(*out),
                      SONDE_CHANGE_DATA | SONDE_CHANGE_QUERY | SONDE_CHANGE_METHOD);
    sonde_feed_ignore(sonde_table_view_feed(*out), "invert by-thread");
    return sonde_ui_section(title, table);
}

static void deselect(SondeDocument *document)
{
    sonde_document_select_method(document, nullptr, nullptr);
}

static GtkWidget *create_source_button(void)
{
    GtkWidget *button = sonde_ui_icon_button("text-x-generic-symbolic", "Show Source");

    g_object_set(button, "action-name", "win.show-source", "relief", GTK_RELIEF_NONE, "valign",
                 GTK_ALIGN_CENTER, nullptr);
    return button;
}

static GtkWidget *create_method(Pane *pane)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkGrid *title = g_object_new(GTK_TYPE_GRID, "margin", 6, "margin-start", 8, nullptr);
    GtkWidget *close = sonde_ui_icon_button("window-close-symbolic", "Back to Hot Spots");
    GtkWidget *callers = create_relatives(pane->document, "callers", "Callers", &pane->callers);
    GtkWidget *callees = create_relatives(pane->document, "callees", "Callees", &pane->callees);

    pane->name = sonde_ui_paragraph("", "heading");
    pane->package = sonde_ui_label("", "dim-label");
    gtk_widget_set_hexpand(pane->name, TRUE);
    sonde_ui_style(pane->package, "sonde-small");
    g_object_set(close, "relief", GTK_RELIEF_NONE, "valign", GTK_ALIGN_CENTER, nullptr);
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(deselect), pane->document);
    gtk_grid_attach(title, pane->name, 0, 0, 1, 1);
    gtk_grid_attach(title, pane->package, 0, 1, 1, 1);
    gtk_grid_attach(title, close, 2, 0, 1, 2);
    if (!sonde_document_is_comparison(pane->document))
        gtk_grid_attach(title, create_source_button(), 1, 0, 1, 2);
    gtk_container_add(GTK_CONTAINER(box), GTK_WIDGET(title));
    gtk_container_add(GTK_CONTAINER(box), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_box_pack_start(GTK_BOX(box),
                       sonde_ui_split(GTK_ORIENTATION_VERTICAL, callers, callees, 0.5), TRUE, TRUE,
                       0);
    return box;
}

GtkWidget *sonde_hot_spots_new(SondeDocument *document)
{
    bool compares = sonde_document_is_comparison(document);
    const char *title = compares ? "Largest Changes" : "Hot Spots";
    GtkWidget *table = sonde_table_view_new(document, "methods", title, SONDE_TABLE_FOLLOW_METHOD);

    sonde_table_view_set_columns(SONDE_TABLE_VIEW(table),
                                 compares ? "method own*_delta" : "method own*");
    sonde_table_view_set_order(SONDE_TABLE_VIEW(table), compares ? "own*_delta" : "own*");

    return sonde_ui_section(title, table);
}

static void update(void *stack)
{
    Pane *pane = g_object_get_data(stack, "pane");
    const char *method = sonde_document_method(pane->document);

    gtk_stack_set_visible_child_name(stack, method ? "method" : "hot spots");
    if (!method)
        return;

    const char *own = sonde_name_without_package(method, SONDE_COLUMN_METHOD);
    g_autofree char *package = g_strndup(method, own == method ? 0 : own - method - 1);
    gtk_label_set_text(GTK_LABEL(pane->name), own);
    gtk_label_set_text(GTK_LABEL(pane->package), package);
    gtk_widget_set_tooltip_text(pane->name, method);
    sonde_table_view_reset(pane->callers);
    sonde_table_view_reset(pane->callees);
}

GtkWidget *sonde_method_pane_new(SondeDocument *document)
{
    GtkStack *stack =
        g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, "width-request", 220, nullptr);
    Pane *pane = g_new0(Pane, 1);

    pane->document = document;
    g_object_set_data_full(G_OBJECT(stack), "pane", pane, g_free);
    gtk_stack_add_named(stack, sonde_hot_spots_new(document), "hot spots");
    gtk_stack_add_named(stack, create_method(pane), "method");
    gtk_widget_show_all(GTK_WIDGET(stack));
    sonde_document_observe(document, SONDE_CHANGE_METHOD, update, stack);
    update(stack);
    return GTK_WIDGET(stack);
}
