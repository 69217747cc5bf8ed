/* sessions.c: the explorer's list of sessions, each with its targets. */
#include "widgets/ui.h"
#include "workspace/console.h"
#include "workspace/forms.h"
#include "workspace/private.h"

enum {
    REPEATS = 5
};

/* What a row's buttons act on, by its place: the workspace is read anew after each change. */
typedef struct {
    SondeExplorer *explorer;
    int session, target; /* -1 for the session itself */
} Item;

static const SondeSession *session_of(const Item *item)
{
    return item->explorer->workspace->sessions->pdata[item->session];
}

static const SondeSessionTarget *target_of(const Item *item)
{
    return item->target < 0 ? nullptr : session_of(item)->targets->pdata[item->target];
}

static const char *name_of(const Item *item)
{
    return target_of(item) ? target_of(item)->name : session_of(item)->name;
}

static const char *detail_of(const Item *item)
{
    const SondeSessionTarget *target = target_of(item);

    return !target ? session_of(item)->record : target->jvm ? target->jvm : target->command;
}

static void launch(void *data)
{
    const Item *item = data;

    sonde_explorer_launch(item->explorer, session_of(item), target_of(item), 1);
}

static void launch_repeatedly(void *data)
{
    const Item *item = data;

    sonde_explorer_launch(item->explorer, session_of(item), target_of(item), REPEATS);
}

static void edit(void *data)
{
    const Item *item = data;
    SondeExplorer *explorer = item->explorer;

    sonde_explorer_hold(explorer);
    g_autofree char *name =
        sonde_session_edit(explorer->widget, explorer->folder, session_of(item), target_of(item));
    if (name)
        sonde_explorer_choose(explorer, name);
    sonde_explorer_release(explorer, nullptr);
}

static void remove_item(void *data)
{
    const Item *item = data;
    SondeExplorer *explorer = item->explorer;
    const char *target = target_of(item) ? target_of(item)->name : nullptr;
    g_autofree char *question = g_strdup_printf("Remove “%s”?", name_of(item));
    g_autoptr(GError) error = nullptr;

    sonde_explorer_hold(explorer);
    if (sonde_ui_confirm(explorer->widget, question,
                         target ? "Its runs stay." : "Its runs and their snapshots are deleted.",
                         "Remove"))
        sonde_workspace_remove(explorer->folder, session_of(item)->name, target, &error);
    sonde_explorer_release(explorer, error);
}

static void release(SondeExplorer *explorer)
{
    sonde_explorer_release(explorer, nullptr);
}

static void show_menu(GtkWidget *button, Item *item)
{
    GtkMenu *menu = sonde_ui_menu(item->explorer->sessions);

    sonde_explorer_hold(item->explorer);
    sonde_ui_keep(menu, item->explorer, (GDestroyNotify)release);
    if (target_of(item))
        gtk_widget_set_sensitive(
            sonde_ui_menu_item(menu, "Run Five Times, for Error Bars", launch_repeatedly, item),
            !sonde_console_is_running(item->explorer->console));
    sonde_ui_menu_item(menu, target_of(item) ? "Edit…" : "Add Target…", edit, item);
    sonde_ui_menu_item(menu, "Remove…", remove_item, item);
    gtk_widget_show_all(GTK_WIDGET(menu));
    gtk_menu_popup_at_widget(menu, button, GDK_GRAVITY_SOUTH_WEST, GDK_GRAVITY_NORTH_WEST, nullptr);
}

static GtkWidget *add_button(GtkWidget *box, const char *icon, const char *verb, const char *name)
{
    g_autofree char *tip = g_strdup_printf("%s %s", verb, name);
    GtkWidget *button = sonde_ui_icon_button(icon, tip);

    g_object_set(button, "relief", GTK_RELIEF_NONE, "valign", GTK_ALIGN_CENTER, nullptr);
    gtk_container_add(GTK_CONTAINER(box), button);
    return button;
}

static GtkWidget *create_line(Item place)
{
    const SondeSessionTarget *target = target_of(&place);
    const char *name = name_of(&place), *detail = detail_of(&place);
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    GtkWidget *texts = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "hexpand", TRUE, "tooltip-text", detail, nullptr);
    GtkWidget *small = sonde_ui_label(detail, "dim-label");
    Item *item = g_memdup2(&place, sizeof place);

    sonde_ui_keep(line, item, g_free);
    if (target) {
        GtkWidget *run = add_button(line, "media-playback-start-symbolic", "Run", name);

        sonde_ui_style(gtk_button_get_image(GTK_BUTTON(run)), "sonde-live");
        gtk_widget_set_sensitive(run, !sonde_console_is_running(place.explorer->console));
        g_signal_connect_swapped(run, "clicked", G_CALLBACK(launch), item);
    }
    sonde_ui_style(small, "sonde-small");
    gtk_container_add(GTK_CONTAINER(texts), sonde_ui_label(name, target ? nullptr : "heading"));
    gtk_container_add(GTK_CONTAINER(texts), small);
    gtk_container_add(GTK_CONTAINER(line), texts);
    g_signal_connect(add_button(line, "view-more-symbolic", "More for", name), "clicked",
                     G_CALLBACK(show_menu), item);
    return line;
}

static int count_targets(SondeExplorer *explorer, int session)
{
    return (int)session_of(&(Item){explorer, session})->targets->len;
}

static void add_session(SondeExplorer *explorer, int session)
{
    GtkContainer *box =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 4, nullptr);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, nullptr);

    for (int target = -1; target < count_targets(explorer, session); target++)
        gtk_container_add(box, create_line((Item){explorer, session, target}));
    sonde_ui_name(row, name_of(&(Item){explorer, session, -1}));
    gtk_container_add(GTK_CONTAINER(explorer->sessions), row);
    gtk_widget_show_all(row);
}

/* All that the rows show. */
static char *describe_rows(SondeExplorer *explorer, int n_sessions)
{
    GString *text = g_string_new(sonde_console_is_running(explorer->console) ? "running\n" : "\n");

    for (Item item = {explorer}; item.session < n_sessions; item.session++)
        for (item.target = -1; item.target < count_targets(explorer, item.session); item.target++)
            g_string_append_printf(text, "%d\n%s\n%s\n", item.target, name_of(&item),
                                   detail_of(&item) ? detail_of(&item) : "");
    return g_string_free(text, FALSE);
}

static void on_selected(SondeExplorer *explorer, GtkListBoxRow *row)
{
    const SondeSession *session =
        row ? explorer->workspace->sessions->pdata[gtk_list_box_row_get_index(row)] : nullptr;

    if (session && session != sonde_explorer_session(explorer))
        sonde_explorer_choose(explorer, session->name);
}

/* Rows that have not changed stay, or a click on one would be lost whenever a run is saved. */
void sonde_explorer_show_sessions(SondeExplorer *explorer)
{
    GtkListBox *list = GTK_LIST_BOX(explorer->sessions);
    int n = explorer->workspace ? (int)explorer->workspace->sessions->len : 0;
    char *rows = describe_rows(explorer, n);

    g_signal_handlers_block_by_func(list, on_selected, explorer);
    if (g_strcmp0(rows, g_object_get_data(G_OBJECT(list), "rows")) != 0) {
        sonde_ui_remove_children(explorer->sessions);
        for (int i = 0; i < n; i++)
            add_session(explorer, i);
    }
    g_object_set_data_full(G_OBJECT(list), "rows", rows, g_free);
    for (int i = 0; i < n; i++)
        if (explorer->workspace->sessions->pdata[i] == sonde_explorer_session(explorer))
            gtk_list_box_select_row(list, gtk_list_box_get_row_at_index(list, i));
    g_signal_handlers_unblock_by_func(list, on_selected, explorer);
}

static void add_new(SondeExplorer *explorer)
{
    sonde_explorer_hold(explorer);
    g_autofree char *name = sonde_session_wizard(explorer->widget, &explorer->folder);
    if (name)
        sonde_explorer_choose(explorer, name);
    sonde_explorer_release(explorer, nullptr);
}

GtkWidget *sonde_explorer_create_sessions(SondeExplorer *explorer)
{
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                  "width-request", 220, nullptr);
    GtkWidget *bar = sonde_ui_toolbar(), *add = gtk_button_new_with_label("New Session…");

    explorer->sessions = gtk_list_box_new();
    sonde_ui_name(explorer->sessions, "Sessions");
    sonde_ui_style(explorer->sessions, "sonde-tabs");
    sonde_ui_style(explorer->sessions, "sonde-sessions");
    g_signal_connect_swapped(explorer->sessions, "row-selected", G_CALLBACK(on_selected), explorer);
    g_signal_connect_swapped(add, "clicked", G_CALLBACK(add_new), explorer);
    gtk_box_pack_start(GTK_BOX(bar), sonde_ui_label("Sessions", "heading"), TRUE, TRUE, 8);
    gtk_container_add(GTK_CONTAINER(bar), add);
    gtk_container_add(GTK_CONTAINER(box), bar);
    gtk_box_pack_start(GTK_BOX(box), sonde_ui_scrolled(explorer->sessions), TRUE, TRUE, 0);
    return box;
}
