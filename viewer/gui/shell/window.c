#include "shell/window.h"

#include <sonde/workspace.h>

#include "shell/document-view.h"
#include "shell/header.h"
#include "shell/menus.h"
#include "shell/recent.h"
#include "shell/tabs.h"
#include "shell/welcome.h"
#include "widgets/pager.h"
#include "widgets/ui.h"
#include "workspace/explorer.h"

enum {
    TABS_WIDTH = 184,
    WIDTH = 1440,
    HEIGHT = 900
};

struct _SondeWindow {
    GtkApplicationWindow parent_instance;
    GtkWidget *header, *tabs;
    GtkStack *stack; /* nullptr once the window is being destroyed */
};

G_DEFINE_TYPE(SondeWindow, sonde_window, GTK_TYPE_APPLICATION_WINDOW)

SondeWindow *sonde_window_of(void *widget)
{
    return SONDE_WINDOW(gtk_widget_get_toplevel(widget));
}

static SondeDocument *document_of(void *content)
{
    return content ? g_object_get_data(content, "sonde-document") : nullptr;
}

SondeDocument *sonde_window_document(SondeWindow *self)
{
    return self->stack ? document_of(gtk_stack_get_visible_child(self->stack)) : nullptr;
}

GList *sonde_window_documents(SondeWindow *self)
{
    g_autoptr(GList) contents = gtk_container_get_children(GTK_CONTAINER(self->stack));
    GList *documents = nullptr;

    for (GList *each = contents; each; each = each->next)
        if (document_of(each->data))
            documents = g_list_append(documents, document_of(each->data));
    return documents;
}

static void update(void *window)
{
    SondeWindow *self = window;

    if (self->stack) {
        sonde_menus_update(self);
        sonde_header_update(self->header, sonde_window_document(self),
                            sonde_tabs_current_title(self->tabs));
    }
}

SondeDocument *sonde_window_add_document(SondeWindow *self, SondeDocument *document)
{
    GtkWidget *view = sonde_document_view_new(document);

    g_object_set_data_full(G_OBJECT(view), "sonde-document", document, g_object_unref);
    g_signal_connect_swapped(view, "destroy", G_CALLBACK(sonde_document_close), document);
    sonde_tabs_add_document(self->tabs, view, document);
    sonde_document_observe(document, ~(unsigned)SONDE_CHANGE_HOVER, update, self);
    return document;
}

static bool has_source(SondeDocument *document, const char *path, const SondeTarget *target)
{
    const SondeTarget *own = sonde_document_target(document);

    if (path)
        return g_strcmp0(sonde_document_path(document), path) == 0;
    return own && g_str_equal(own->name, target->name) && g_strcmp0(own->via, target->via) == 0 &&
           sonde_document_state(document) != SONDE_DOCUMENT_ENDED;
}

/* A tab that failed to open makes way for the new attempt. */
static SondeDocument *turn_to_source(SondeWindow *self, const char *path, const SondeTarget *target)
{
    g_autoptr(GList) contents = gtk_container_get_children(GTK_CONTAINER(self->stack));

    for (GList *each = contents; each; each = each->next) {
        SondeDocument *document = document_of(each->data);

        if (!document || !has_source(document, path, target))
            continue;
        if (sonde_document_state(document) != SONDE_DOCUMENT_FAILED &&
            !sonde_document_is_stale(document)) {
            sonde_tabs_turn_to(self->tabs, each->data);
            return document;
        }
        if (sonde_document_state(document) == SONDE_DOCUMENT_FAILED)
            gtk_widget_destroy(each->data);
    }
    return nullptr;
}

static void remember_file(void *document)
{
    if (sonde_document_state(document) == SONDE_DOCUMENT_SAVED)
        sonde_recent_add(sonde_document_path(document));
}

SondeDocument *sonde_window_open_file(SondeWindow *self, const char *path)
{
    if (sonde_is_workspace(path)) {
        sonde_explorer_open(self, path, nullptr);
        return nullptr;
    }

    g_autofree char *whole = g_canonicalize_filename(path, nullptr);
    SondeDocument *document = turn_to_source(self, whole, nullptr);

    if (document)
        return document;
    document = sonde_window_add_document(self, sonde_document_open_file(whole));
    sonde_document_observe(document, SONDE_CHANGE_STATE, remember_file, document);
    return document;
}

SondeDocument *sonde_window_open_target(SondeWindow *self, const SondeTarget *target)
{
    /* The target may belong to the tab that goes. */
    g_autoptr(SondeDocument) current = sonde_window_document(self);

    if (current)
        g_object_ref(current);

    SondeDocument *open = turn_to_source(self, nullptr, target);
    return open ? open : sonde_window_add_document(self, sonde_document_open_target(target));
}

void sonde_window_add_tab(SondeWindow *self, GtkWidget *content, const char *icon,
                          const char *title, const char *subtitle)
{
    sonde_tabs_add(self->tabs, content, icon, title, subtitle);
}

void sonde_window_close_tab(SondeWindow *self)
{
    sonde_tabs_close_current(self->tabs);
}

void sonde_window_turn_to(SondeWindow *self, GtkWidget *content)
{
    sonde_tabs_turn_to(self->tabs, content);
}

void sonde_window_turn_by(SondeWindow *self, int steps)
{
    sonde_tabs_turn_by(self->tabs, steps);
}

void sonde_window_focus_search(SondeWindow *self)
{
    sonde_header_focus_search(self->header);
}

static bool turn_page(SondeWindow *self, const GdkEventKey *event)
{
    unsigned modifiers = event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK);

    return event->keyval >= GDK_KEY_1 && event->keyval <= GDK_KEY_9 && modifiers &&
           sonde_pager_turn(GTK_WIDGET(self->stack), modifiers == GDK_MOD1_MASK,
                            event->keyval - GDK_KEY_1);
}

/* The widget in focus comes before the shortcuts, so that Ctrl+C and Ctrl+Z work in an entry. */
static gboolean sonde_window_key_press(GtkWidget *widget, GdkEventKey *event)
{
    return turn_page(SONDE_WINDOW(widget), event) ||
           gtk_window_propagate_key_event(GTK_WINDOW(widget), event) ||
           GTK_WIDGET_CLASS(sonde_window_parent_class)->key_press_event(widget, event);
}

static void sonde_window_drop(GtkWidget *widget, GdkDragContext *context, int x, int y,
                              GtkSelectionData *data, unsigned info, unsigned time)
{
    g_auto(GStrv) uris = gtk_selection_data_get_uris(data);

    for (char **uri = uris; uri && *uri; uri++) {
        g_autofree char *path = g_filename_from_uri(*uri, nullptr, nullptr);

        if (path)
            sonde_window_open_file(SONDE_WINDOW(widget), path);
    }
}

static void sonde_window_destroy(GtkWidget *widget)
{
    SONDE_WINDOW(widget)->stack = nullptr;
    GTK_WIDGET_CLASS(sonde_window_parent_class)->destroy(widget);
}

static void sonde_window_class_init(SondeWindowClass *klass)
{
    GTK_WIDGET_CLASS(klass)->key_press_event = sonde_window_key_press;
    GTK_WIDGET_CLASS(klass)->drag_data_received = sonde_window_drop;
    GTK_WIDGET_CLASS(klass)->destroy = sonde_window_destroy;
}

static void sonde_window_init(SondeWindow *self)
{
    GtkWidget *paned = gtk_paned_new(GTK_ORIENTATION_HORIZONTAL);

    self->stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);
    self->tabs = sonde_tabs_new(self->stack);
    sonde_ui_style(self->stack, "sonde-content");
    gtk_paned_pack1(GTK_PANED(paned), sonde_ui_scrolled(self->tabs), FALSE, FALSE);
    gtk_paned_pack2(GTK_PANED(paned), GTK_WIDGET(self->stack), TRUE, FALSE);
    gtk_paned_set_position(GTK_PANED(paned), TABS_WIDTH);
    gtk_container_add(GTK_CONTAINER(self), paned);
    gtk_widget_show_all(paned);
    gtk_drag_dest_set(GTK_WIDGET(self), GTK_DEST_DEFAULT_ALL, nullptr, 0, GDK_ACTION_COPY);
    gtk_drag_dest_add_uri_targets(GTK_WIDGET(self));
}

static void fit_screen(GtkWindow *window)
{
    GdkMonitor *monitor = gdk_display_get_monitor(gdk_display_get_default(), 0);
    GdkRectangle room = {.width = WIDTH, .height = HEIGHT};

    if (monitor)
        gdk_monitor_get_workarea(monitor, &room);
    gtk_window_set_default_size(window, MIN(WIDTH, room.width - 80), MIN(HEIGHT, room.height - 80));
    if (room.width <= WIDTH || room.height <= HEIGHT)
        gtk_window_maximize(window);
}

SondeWindow *sonde_window_new(GtkApplication *application)
{
    SondeWindow *self = g_object_new(SONDE_TYPE_WINDOW, "application", application, nullptr);

    self->header = sonde_header_new(self, sonde_menus_new(self));
    gtk_window_set_titlebar(GTK_WINDOW(self), self->header);
    g_signal_connect_swapped(self->stack, "notify::visible-child", G_CALLBACK(update), self);
    sonde_tabs_add(self->tabs, sonde_welcome_new(), "go-home-symbolic", "Welcome", nullptr);
    update(self);
    fit_screen(GTK_WINDOW(self));
    return self;
}
