/* help.c: the Help menu. */
#include "actions/action.h"
#include "widgets/ui.h"

/* Keys that widgets handle themselves. */
static const char *const moves[][2] = {
    {"<Control>1...9", "Turn to a page"},
    {"<Alt>1...9", "Turn to a view in the page"},
    {"Left Right", "Collapse and expand"},
    {"asterisk", "Expand a whole subtree"},
    {"Return", "Zoom into a frame"},
    {"BackSpace", "Zoom out of a frame"},
    {"<Shift>Left <Shift>Right", "Choose a range on a chart"},
    {"Menu", "Open the context menu"},
    {"F10", "Open the menus"},
};

static GtkContainer *add_group(GtkContainer *section, const char *title)
{
    GtkWidget *group =
        g_object_new(GTK_TYPE_SHORTCUTS_GROUP, "title", title, "visible", TRUE, nullptr);

    gtk_container_add(section, group);
    return GTK_CONTAINER(group);
}

static void add_shortcut(GtkContainer *group, const char *keys, const char *title)
{
    gtk_container_add(group, g_object_new(GTK_TYPE_SHORTCUTS_SHORTCUT, "accelerator", keys, "title",
                                          title, "visible", TRUE, nullptr));
}

static void add_actions(GtkContainer *group, SondeMenu menu)
{
    for (const SondeAction *const *each = sonde_actions; *each; each++) {
        if ((*each)->menu == menu && (*each)->keys) {
            g_autofree char *first = g_strndup((*each)->keys, strcspn((*each)->keys, " "));
            add_shortcut(group, first, (*each)->title);
        }
    }
}

static void show_shortcuts(SondeWindow *window, SondeDocument *document)
{
    GtkContainer *section = g_object_new(GTK_TYPE_SHORTCUTS_SECTION, "section-name", "shortcuts",
                                         "max-height", 15, "visible", TRUE, nullptr);
    GtkContainer *general = add_group(section, "General");

    add_actions(general, SONDE_MENU_FILE);
    add_actions(general, SONDE_MENU_APPLICATION);
    add_actions(add_group(section, "View"), SONDE_MENU_VIEW);
    add_actions(add_group(section, "The Selected Method"), SONDE_MENU_METHOD);

    GtkContainer *moving = add_group(section, "Moving Around");
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
        add_shortcut(moving, moves[i][0], moves[i][1]);

    GtkWidget *shortcuts = g_object_new(GTK_TYPE_SHORTCUTS_WINDOW, "transient-for", window, "modal",
                                        TRUE, "destroy-with-parent", TRUE, nullptr);
    gtk_container_add(GTK_CONTAINER(shortcuts), GTK_WIDGET(section));
    sonde_ui_name(shortcuts, "Shortcuts");
    gtk_widget_show_all(shortcuts);
}

static void show_about(SondeWindow *window, SondeDocument *document)
{
    gtk_show_about_dialog(GTK_WINDOW(window), "version", SONDE_VERSION, "comments",
                          "A profiler for the JVM", "logo-icon-name",
                          "utilities-system-monitor-symbolic", nullptr);
}

const SondeAction sonde_shortcuts_action = {
    "shortcuts", "Keyboard Shortcuts", SONDE_MENU_HELP, "F1 <Control>question",
    nullptr,     show_shortcuts,
};
const SondeAction sonde_about_action = {"about", "About Sonde", SONDE_MENU_HELP,
                                        nullptr, nullptr,       show_about};
