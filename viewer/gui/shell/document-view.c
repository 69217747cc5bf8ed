#include "shell/document-view.h"

#include "pages/threads/deadlocks.h"
#include "shell/notices.h"
#include "shell/status-bar.h"
#include "shell/unopened.h"
#include "shell/window.h"
#include "widgets/ui.h"

#define PAGE(name) extern const SondePage sonde_##name##_page;
#include "pages/compare-pages.def"
#include "pages/pages.def"
#undef PAGE

static const SondePage *const usual_pages[] = {
#define PAGE(name) &sonde_##name##_page,
#include "pages/pages.def"
#undef PAGE
    nullptr};

static const SondePage *const comparison_pages[] = {
#define PAGE(name) &sonde_##name##_page,
#include "pages/compare-pages.def"
#undef PAGE
    nullptr};

typedef struct {
    SondeDocument *document;
    const SondePage *const *pages;
    GtkWidget *body;
    bool has_pages;
    char *wanted_page; /* asked for before there were any */
} View;

static View *view_of(void *widget)
{
    return g_object_get_data(widget, "sonde-view");
}

static void view_free(void *data)
{
    View *view = data;

    g_free(view->wanted_page);
    g_free(view);
}

static GtkWidget *create_pages(View *view)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

    gtk_box_pack_start(GTK_BOX(box), sonde_pager_new(view->document, nullptr, view->pages), TRUE,
                       TRUE, 0);
    gtk_container_add(GTK_CONTAINER(box), sonde_status_bar_new(view->document));
    view->has_pages = true;
    if (view->wanted_page)
        sonde_document_show(view->document, view->wanted_page);
    return box;
}

static void update(void *widget)
{
    View *view = view_of(widget);
    SondeDocumentState state = sonde_document_state(view->document);
    GtkWidget *content;

    if (view->has_pages)
        return;
    if (state == SONDE_DOCUMENT_OPENING)
        content = sonde_opening_new(view->document);
    else if (state == SONDE_DOCUMENT_FAILED)
        content = sonde_failure_new(view->document);
    else
        content = create_pages(view);
    sonde_ui_remove_children(view->body);
    gtk_box_pack_start(GTK_BOX(view->body), content, TRUE, TRUE, 0);
    gtk_widget_show_all(content);
}

static void renew_pages(void *widget)
{
    View *view = view_of(widget);

    g_free(view->wanted_page);
    view->wanted_page = sonde_pager_path(view->body);
    view->has_pages = false;
    sonde_ui_remove_children(view->body);
    update(widget);
}

static void on_show(GtkWidget *widget, const char *path)
{
    View *view = view_of(widget);

    if (!view->has_pages) {
        g_free(view->wanted_page);
        view->wanted_page = g_strdup(path);
    }
}

GtkWidget *sonde_document_view_new(SondeDocument *document)
{
    GtkWidget *widget = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    View *view = g_new0(View, 1);

    *view =
        (View){document, sonde_document_is_comparison(document) ? comparison_pages : usual_pages,
               gtk_box_new(GTK_ORIENTATION_VERTICAL, 0)};
    g_object_set_data_full(G_OBJECT(widget), "sonde-view", view, view_free);
    gtk_container_add(GTK_CONTAINER(widget), sonde_deadlock_alarm_new(document));
    gtk_container_add(GTK_CONTAINER(widget), sonde_notices_new(document));
    gtk_box_pack_start(GTK_BOX(widget), view->body, TRUE, TRUE, 0);
    g_signal_connect_object(document, "show", G_CALLBACK(on_show), widget, G_CONNECT_SWAPPED);
    sonde_document_observe(document, SONDE_CHANGE_STATE, update, widget);
    sonde_document_observe(document, SONDE_CHANGE_PROFILE, renew_pages, widget);
    update(widget);
    return widget;
}
