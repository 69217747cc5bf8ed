/* page.c: the call graph. Live data would keep moving its nodes, so it waits for Refresh. */
#include <sonde/output.h>

#include "document/feed.h"
#include "pages/call-graph/canvas.h"
#include "widgets/names.h"
#include "widgets/pager.h"
#include "widgets/ui.h"

typedef struct {
    SondeDocument *document;
    SondeFeed *feed;
    GtkWidget *stack, *empty, *canvas, *status, *whole, *refresh;
    SondeGraphLayout *layout;
} Page;

static Page *page_of(void *widget)
{
    return g_object_get_data(widget, "sonde-call-graph");
}

static void *make_graph(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                        GError **error)
{
    return sonde_call_graph_new(profile, query, cancel, error);
}

static void show_status(const Page *page, const SondeCallGraph *graph)
{
    const SondeCallGraphNode *first = (const SondeCallGraphNode *)graph->nodes->data;
    g_autofree char *text = g_strdup_printf(
        "%u of %zu methods%s%s", graph->nodes->len, graph->nodes->len + graph->n_left_out,
        first->is_focus ? " around " : ". Double-click one to focus on it.",
        first->is_focus ? sonde_name_without_package(first->site.name, SONDE_COLUMN_METHOD) : "");

    gtk_label_set_text(GTK_LABEL(page->status), text);
}

static void on_made(void *widget, void *result, const GError *error)
{
    Page *page = page_of(widget);
    const SondeCallGraph *graph = result;
    g_autoptr(GError) failure = nullptr;

    sonde_graph_layout_free(page->layout);
    page->layout = graph && graph->nodes->len ? sonde_graph_layout_new(graph, &failure) : nullptr;
    sonde_graph_canvas_show(page->canvas, graph, page->layout);
    gtk_stack_set_visible_child(GTK_STACK(page->stack), page->layout ? page->canvas : page->empty);
    gtk_widget_set_visible(page->refresh, sonde_document_is_live(page->document));
    gtk_label_set_text(GTK_LABEL(page->status), "");
    if (page->layout)
        show_status(page, graph);
    else if (error || failure)
        sonde_ui_set_empty_text(page->empty, (error ? error : failure)->message);
    else if (graph)
        sonde_ui_set_empty_text(page->empty, sonde_call_graph_why_empty(graph));
}

static void on_data(void *widget)
{
    if (!page_of(widget)->layout)
        sonde_feed_refresh(page_of(widget)->feed);
}

static void set_focus(const Page *page, const char *method, const char *signature)
{
    sonde_feed_set(page->feed, "method", method);
    sonde_feed_set(page->feed, "signature", signature);
    gtk_widget_set_visible(page->whole, method != nullptr);
}

static void focus_on_selection(void *data)
{
    const Page *page = data;

    set_focus(page, sonde_document_method(page->document),
              sonde_document_signature(page->document));
}

static void show_whole(const Page *page)
{
    set_focus(page, nullptr, nullptr);
}

static void on_shown(GtkWidget *widget, const char *path)
{
    if (g_str_equal(path, "cpu/graph/selected"))
        focus_on_selection(page_of(widget));
}

static void on_size_chosen(GtkSpinButton *spin, const Page *page)
{
    g_autofree char *nodes = g_strdup_printf("%d", gtk_spin_button_get_value_as_int(spin));

    sonde_feed_set(page->feed, "nodes", nodes);
}

static void save(GtkWidget *widget)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(GtkWidget) held = g_object_ref(widget);
    SondeGraphLayout *layout = page_of(widget)->layout;
    g_autoptr(GBytes) svg = layout ? sonde_graph_layout_svg(layout, &error) : nullptr;
    g_autofree char *path = svg ? sonde_ui_choose(held, GTK_FILE_CHOOSER_ACTION_SAVE,
                                                  "Save Call Graph", "call-graph.svg")
                                : nullptr;
    g_autoptr(SondeOutput) output = path ? sonde_output_open(path, true, &error) : nullptr;

    if (output &&
        sonde_output_write(output, g_bytes_get_data(svg, nullptr), g_bytes_get_size(svg), &error))
        sonde_output_commit(output, &error);
    if (error)
        sonde_ui_error(held, "Could not save the call graph", error->message);
}

static GtkWidget *add_button(GtkWidget *bar, GtkWidget *button, GCallback clicked, void *data)
{
    g_signal_connect_swapped(button, "clicked", clicked, data);
    gtk_container_add(GTK_CONTAINER(bar), button);
    return button;
}

static GtkWidget *create_toolbar(Page *page, GtkWidget *box)
{
    GtkWidget *bar = sonde_ui_toolbar(), *size = gtk_spin_button_new_with_range(5, 150, 5);

    page->status = sonde_ui_label("", "dim-label");
    gtk_box_pack_start(GTK_BOX(bar), page->status, TRUE, TRUE, 0);
    page->whole =
        add_button(bar, gtk_button_new_with_label("Whole Graph"), G_CALLBACK(show_whole), page);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(size), 30);
    gtk_widget_set_tooltip_text(size, "Methods to Show");
    sonde_ui_name(size, "Methods to Show");
    g_signal_connect(size, "value-changed", G_CALLBACK(on_size_chosen), page);
    gtk_container_add(GTK_CONTAINER(bar), size);
    page->refresh = add_button(bar, sonde_ui_icon_button("view-refresh-symbolic", "Refresh"),
                               G_CALLBACK(sonde_feed_refresh), page->feed);
    add_button(bar, sonde_ui_icon_button("zoom-fit-best-symbolic", "Fit in the Window"),
               G_CALLBACK(sonde_graph_canvas_fit), page->canvas);
    add_button(bar, sonde_ui_icon_button("document-save-symbolic", "Save as SVG"), G_CALLBACK(save),
               box);
    sonde_ui_start_hidden(page->whole);
    sonde_ui_start_hidden(page->refresh);
    return bar;
}

static void free_page(void *page)
{
    sonde_graph_layout_free(((Page *)page)->layout);
    g_free(page);
}

static GtkWidget *create(SondeDocument *document)
{
    static const SondeJob job = {make_graph, (GDestroyNotify)sonde_call_graph_free};
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Page *page = g_new0(Page, 1);

    g_object_set_data_full(G_OBJECT(box), "sonde-call-graph", page, free_page);
    page->document = document;
    page->feed = sonde_feed_new_job(document, &job, on_made, box);
    page->stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);
    page->empty = sonde_ui_empty_state(nullptr, nullptr, "");
    page->canvas = sonde_graph_canvas_new(document, focus_on_selection, page);
    gtk_container_add(GTK_CONTAINER(page->stack), page->empty);
    gtk_container_add(GTK_CONTAINER(page->stack), page->canvas);
    gtk_container_add(GTK_CONTAINER(box), create_toolbar(page, box));
    gtk_box_pack_start(GTK_BOX(box), page->stack, TRUE, TRUE, 0);
    sonde_feed_follow(page->feed, SONDE_CHANGE_QUERY);
    sonde_document_observe(document, SONDE_CHANGE_DATA, on_data, box);
    g_signal_connect_object(document, "show-within", G_CALLBACK(on_shown), box, G_CONNECT_SWAPPED);
    return box;
}

const SondePage sonde_graph_page = {"graph", "Call Graph", create};
