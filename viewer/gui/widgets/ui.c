#include "widgets/ui.h"

void sonde_ui_name(void *widget, const char *accessible_name)
{
    atk_object_set_name(gtk_widget_get_accessible(widget), accessible_name);
}

void sonde_ui_style(void *widget, const char *css_class)
{
    if (css_class)
        gtk_style_context_add_class(gtk_widget_get_style_context(widget), css_class);
}

void sonde_ui_set_style(void *widget, const char *css_class, bool on)
{
    if (on)
        sonde_ui_style(widget, css_class);
    else
        gtk_style_context_remove_class(gtk_widget_get_style_context(widget), css_class);
}

void sonde_ui_keep(void *object, void *data, GDestroyNotify free)
{
    for (unsigned slot = 0;; slot++) {
        g_autofree char *key = g_strdup_printf("sonde-kept-%u", slot);

        if (!g_object_get_data(object, key)) {
            g_object_set_data_full(object, key, data, free);
            return;
        }
    }
}

void sonde_ui_start_hidden(GtkWidget *widget)
{
    gtk_widget_show_all(widget);
    gtk_widget_hide(widget);
    gtk_widget_set_no_show_all(widget, TRUE);
}

void sonde_ui_refresh_tooltip(void *widget)
{
    if (gtk_widget_get_mapped(widget))
        gtk_widget_trigger_tooltip_query(widget);
}

GtkWidget *sonde_ui_label(const char *text, const char *css_class)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_END, nullptr);

    sonde_ui_style(label, css_class);
    return label;
}

GtkWidget *sonde_ui_paragraph(const char *text, const char *css_class)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, nullptr);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

    /* A hyphen would read as part of a name. */
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    gtk_label_set_attributes(GTK_LABEL(label), attributes);
    sonde_ui_style(label, css_class);
    return label;
}

GtkWidget *sonde_ui_icon_button(const char *icon, const char *tooltip)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON);

    gtk_widget_set_tooltip_text(button, tooltip);
    sonde_ui_name(button, tooltip);
    return button;
}

GtkWidget *sonde_ui_toolbar(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);

    sonde_ui_style(box, "sonde-toolbar");
    return box;
}

GtkWidget *sonde_ui_section(const char *title, GtkWidget *content)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *heading = sonde_ui_label(title, "heading");

    sonde_ui_style(heading, "sonde-section");
    gtk_container_add(GTK_CONTAINER(box), heading);
    gtk_box_pack_start(GTK_BOX(box), content, TRUE, TRUE, 0);
    return box;
}

GtkWidget *sonde_ui_under(GtkWidget *toolbar, GtkWidget *content)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

    gtk_container_add(GTK_CONTAINER(box), toolbar);
    gtk_container_add(GTK_CONTAINER(box), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_box_pack_start(GTK_BOX(box), content, TRUE, TRUE, 0);
    return box;
}

/* Screen readers do not see a notebook's action widget, so that only keeps the room free, and the
 * controls lie over it. */
GtkWidget *sonde_ui_tabs_with_controls(GtkNotebook *notebook, GtkWidget **controls)
{
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", notebook, nullptr);
    GtkWidget *room = g_object_new(GTK_TYPE_BOX, "visible", TRUE, nullptr);
    g_autoptr(GtkSizeGroup) same_width = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);

    *controls = g_object_new(GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_END, "valign",
                             GTK_ALIGN_START, "margin-top", 3, "margin-end", 6, nullptr);
    sonde_ui_style(*controls, "sonde-controls");
    gtk_size_group_add_widget(same_width, room);
    gtk_size_group_add_widget(same_width, *controls);
    gtk_notebook_set_action_widget(notebook, room, GTK_PACK_END);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), *controls);
    return overlay;
}

static gboolean place_divider(GtkWidget *paned, GdkFrameClock *clock, void *percent)
{
    bool across =
        gtk_orientable_get_orientation(GTK_ORIENTABLE(paned)) == GTK_ORIENTATION_HORIZONTAL;
    int size =
        across ? gtk_widget_get_allocated_width(paned) : gtk_widget_get_allocated_height(paned);

    if (size <= 1)
        return gtk_widget_get_mapped(paned);
    gtk_paned_set_position(GTK_PANED(paned), size * GPOINTER_TO_INT(percent) / 100);
    g_signal_handlers_disconnect_matched(paned, G_SIGNAL_MATCH_DATA, 0, 0, nullptr, nullptr,
                                         percent);
    return G_SOURCE_REMOVE;
}

/* The size is known only after the first layout. */
static void on_split_mapped(GtkWidget *paned, void *percent)
{
    gtk_widget_add_tick_callback(paned, place_divider, percent, nullptr);
}

GtkWidget *sonde_ui_split(GtkOrientation orientation, GtkWidget *first, GtkWidget *second,
                          double fraction)
{
    GtkWidget *paned = gtk_paned_new(orientation);

    gtk_paned_pack1(GTK_PANED(paned), first, TRUE, FALSE);
    gtk_paned_pack2(GTK_PANED(paned), second, TRUE, FALSE);
    g_signal_connect(paned, "map", G_CALLBACK(on_split_mapped), GINT_TO_POINTER(fraction * 100));
    return paned;
}

GtkWidget *sonde_ui_scrolled(GtkWidget *content)
{
    GtkWidget *window =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, nullptr);

    gtk_container_add(GTK_CONTAINER(window), content);
    return window;
}

static void destroy_child(GtkWidget *child, void *unused)
{
    gtk_widget_destroy(child);
}

void sonde_ui_remove_children(void *container)
{
    gtk_container_foreach(container, destroy_child, nullptr);
}

static GtkWidget *centred_text(const char *text, const char *css_class)
{
    GtkWidget *label = sonde_ui_paragraph(text, css_class);

    g_object_set(label, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, "max-width-chars", 64,
                 nullptr);
    return label;
}

GtkWidget *sonde_ui_empty_state(const char *icon, const char *title, const char *text)
{
    GtkContainer *box =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 12, "halign",
                     GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, "margin", 12, nullptr);

    if (icon) {
        GtkWidget *image =
            g_object_new(GTK_TYPE_IMAGE, "icon-name", icon, "pixel-size", 48, nullptr);
        sonde_ui_style(image, "dim-label");
        gtk_container_add(box, image);
    }
    if (title)
        gtk_container_add(box, centred_text(title, "title"));

    GtkWidget *label = centred_text(text, "dim-label");
    gtk_container_add(box, label);
    g_object_set_data(G_OBJECT(box), "text", label);
    return GTK_WIDGET(box);
}

GtkWidget *sonde_ui_empty_button(GtkWidget *empty_state, const char *title,
                                 void (*clicked)(void *data), void *data)
{
    GtkWidget *button = gtk_button_new_with_label(title);

    gtk_widget_set_halign(button, GTK_ALIGN_CENTER);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(clicked), data);
    gtk_container_add(GTK_CONTAINER(empty_state), button);
    return button;
}

void sonde_ui_set_empty_text(GtkWidget *empty_state, const char *text)
{
    gtk_label_set_text(g_object_get_data(G_OBJECT(empty_state), "text"), text);
}

GtkWidget *sonde_ui_menu_item(GtkMenu *menu, const char *title, void (*activate)(void *data),
                              void *data)
{
    GtkWidget *item = gtk_menu_item_new_with_label(title);

    g_signal_connect_swapped(item, "activate", G_CALLBACK(activate), data);
    gtk_container_add(GTK_CONTAINER(menu), item);
    return item;
}

GtkMenu *sonde_ui_menu(void *widget)
{
    GtkWidget *menu = gtk_menu_new();

    gtk_menu_attach_to_widget(GTK_MENU(menu), widget, nullptr);
    g_signal_connect(menu, "selection-done", G_CALLBACK(gtk_widget_destroy), nullptr);
    return GTK_MENU(menu);
}

void sonde_ui_popup(GtkMenu *menu)
{
    g_autoptr(GdkEvent) event = gtk_get_current_event();

    gtk_widget_show_all(GTK_WIDGET(menu));
    if (event && event->type == GDK_BUTTON_PRESS)
        gtk_menu_popup_at_pointer(menu, event);
    else
        gtk_menu_popup_at_widget(menu, gtk_menu_get_attach_widget(menu), GDK_GRAVITY_CENTER,
                                 GDK_GRAVITY_NORTH_WEST, event);
}

void sonde_ui_copy(void *widget, const char *text)
{
    gtk_clipboard_set_text(gtk_widget_get_clipboard(widget, GDK_SELECTION_CLIPBOARD), text, -1);
}

static void remove_timer(GtkWidget *widget, void *id)
{
    g_signal_handlers_disconnect_by_func(widget, remove_timer, id);
    g_source_remove(GPOINTER_TO_UINT(id));
}

void sonde_ui_every(void *widget, unsigned period_ms, GSourceFunc tick)
{
    g_signal_connect(widget, "destroy", G_CALLBACK(remove_timer),
                     GUINT_TO_POINTER(g_timeout_add(period_ms, tick, widget)));
}

double sonde_ui_wheel_steps(const GdkEventScroll *event)
{
    return event->direction == GDK_SCROLL_UP     ? -1
           : event->direction == GDK_SCROLL_DOWN ? 1
                                                 : event->delta_y;
}
