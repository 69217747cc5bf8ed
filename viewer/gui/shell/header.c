#include "shell/header.h"

#include <sonde/options.h>

#include "actions/action.h"
#include "widgets/ui.h"

typedef struct {
    SondeWindow *window;
    GtkWidget *live_controls, *snapshot, *record, *compare, *search;
    bool is_updating;
} Header;

static Header *header_of(void *widget)
{
    return g_object_get_data(widget, "sonde-header");
}

static void on_search_changed(Header *header)
{
    SondeDocument *document = sonde_window_document(header->window);

    if (document && !header->is_updating)
        sonde_document_set_search(document, gtk_entry_get_text(GTK_ENTRY(header->search)));
}

static void on_next_match(Header *header)
{
    g_action_group_activate_action(G_ACTION_GROUP(header->window), "next-match", nullptr);
}

static void on_stop_search(Header *header)
{
    gtk_entry_set_text(GTK_ENTRY(header->search), "");
    gtk_window_set_focus(GTK_WINDOW(header->window), nullptr);
}

static GtkWidget *create_search(Header *header)
{
    GtkWidget *entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search",
                                    "width-chars", 18, "valign", GTK_ALIGN_CENTER, nullptr);

    sonde_ui_name(entry, "Search");
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_search_changed), header);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_next_match), header);
    g_signal_connect_swapped(entry, "next-match", G_CALLBACK(on_next_match), header);
    g_signal_connect_swapped(entry, "stop-search", G_CALLBACK(on_stop_search), header);
    return entry;
}

static void on_mode_toggled(GtkCheckMenuItem *item, SondeDocument *document)
{
    const char *const arguments[] = {g_object_get_data(G_OBJECT(item), "mode"), nullptr};

    sonde_document_command(document, gtk_check_menu_item_get_active(item) ? "start" : "stop",
                           arguments, nullptr, nullptr);
}

static void show_modes(GtkWidget *button, Header *header)
{
    SondeDocument *document = sonde_window_document(header->window);
    GtkMenu *menu = sonde_ui_menu(button);

    for (const SondeOptionInfo *option = sonde_option_table; option->name; option++) {
        if (option->type != SONDE_OPTION_MODE)
            continue;

        g_autofree char *text = g_strdup_printf("%s: %s", option->name, option->help);
        GtkWidget *item =
            g_object_new(GTK_TYPE_CHECK_MENU_ITEM, "label", text, "active",
                         sonde_document_is_recording(document, option->name), nullptr);
        g_object_set_data(G_OBJECT(item), "mode", (void *)option->name);
        g_signal_connect_object(item, "toggled", G_CALLBACK(on_mode_toggled), document, 0);
        gtk_container_add(GTK_CONTAINER(menu), item);
    }
    gtk_widget_show_all(GTK_WIDGET(menu));
    gtk_menu_popup_at_widget(menu, button, GDK_GRAVITY_SOUTH_EAST, GDK_GRAVITY_NORTH_EAST, nullptr);
}

static GtkWidget *action_button(const char *action, const char *icon, const char *label)
{
    GtkWidget *image = gtk_image_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON);

    gtk_widget_set_margin_end(image, 3);
    return g_object_new(GTK_TYPE_BUTTON, "action-name", action, "label", label, "image", image,
                        "always-show-image", TRUE, nullptr);
}

static GtkWidget *create_live_controls(Header *header)
{
    GtkContainer *pair = g_object_new(GTK_TYPE_BOX, nullptr);
    GtkWidget *modes = sonde_ui_icon_button("pan-down-symbolic", "What to Record");

    header->record = action_button("win.record", "media-record-symbolic", "Record");
    g_signal_connect(modes, "clicked", G_CALLBACK(show_modes), header);
    sonde_ui_style(pair, "linked");
    gtk_container_add(pair, header->record);
    gtk_container_add(pair, modes);
    return GTK_WIDGET(pair);
}

GtkWidget *sonde_header_new(SondeWindow *window, GtkWidget *menu_bar)
{
    GtkHeaderBar *bar = g_object_new(GTK_TYPE_HEADER_BAR, "show-close-button", TRUE, "has-subtitle",
                                     FALSE, nullptr);
    GtkWidget *open = sonde_ui_icon_button("document-open-symbolic", "Open a File");
    Header *header = g_new0(Header, 1);

    g_object_set_data_full(G_OBJECT(bar), "sonde-header", header, g_free);
    header->window = window;
    header->search = create_search(header);
    header->live_controls = create_live_controls(header);
    header->snapshot = action_button("win.snapshot", "camera-photo-symbolic", "Snapshot");
    header->compare = action_button("win.compare", "view-dual-symbolic", "Compare With…");
    gtk_actionable_set_action_name(GTK_ACTIONABLE(open), "win.open");
    gtk_widget_set_valign(menu_bar, GTK_ALIGN_CENTER);
    gtk_header_bar_pack_start(bar, open);
    gtk_header_bar_pack_start(bar, menu_bar);
    gtk_header_bar_pack_end(bar, header->search);
    gtk_header_bar_pack_end(bar, header->snapshot);
    gtk_header_bar_pack_end(bar, header->live_controls);
    gtk_header_bar_pack_end(bar, header->compare);
    gtk_widget_show_all(GTK_WIDGET(bar));
    return GTK_WIDGET(bar);
}

static void update_record(GtkButton *button, bool is_recording)
{
    const char *label = is_recording ? "Stop" : "Record";

    if (g_str_equal(gtk_button_get_label(button), label))
        return;
    gtk_button_set_label(button, label);
    gtk_image_set_from_icon_name(GTK_IMAGE(gtk_button_get_image(button)),
                                 is_recording ? "media-playback-stop-symbolic"
                                              : "media-record-symbolic",
                                 GTK_ICON_SIZE_BUTTON);
    sonde_ui_set_style(button, "destructive-action", is_recording);
}

void sonde_header_update(GtkWidget *widget, SondeDocument *document, const char *title)
{
    Header *header = header_of(widget);
    const char *search = document ? sonde_document_search(document) : "";
    g_autofree char *whole =
        g_strconcat(document ? sonde_document_title(document) : title, " – Sonde", nullptr);

    if (g_strcmp0(gtk_header_bar_get_title(GTK_HEADER_BAR(widget)), whole) != 0)
        gtk_header_bar_set_title(GTK_HEADER_BAR(widget), whole);
    gtk_widget_set_visible(header->live_controls, document && sonde_document_is_live(document));
    gtk_widget_set_visible(header->snapshot, document && sonde_document_target(document) &&
                                                 sonde_action_needs_data(document));
    gtk_widget_set_visible(header->compare, document && sonde_action_needs_recording(document) &&
                                                !sonde_document_is_live(document));
    gtk_widget_set_visible(header->search, document && sonde_action_needs_data(document));
    update_record(GTK_BUTTON(header->record),
                  document && sonde_document_is_recording(document, nullptr));
    header->is_updating = true;
    if (!g_str_equal(gtk_entry_get_text(GTK_ENTRY(header->search)), search))
        gtk_entry_set_text(GTK_ENTRY(header->search), search);
    header->is_updating = false;
}

void sonde_header_focus_search(GtkWidget *widget)
{
    gtk_widget_grab_focus(header_of(widget)->search);
}
