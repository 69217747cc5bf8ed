#include "shell/menus.h"

#include "actions/action.h"
#include "widgets/ui.h"

#define ACTION(name) extern const SondeAction sonde_##name##_action;
#include "actions/actions.def"
#undef ACTION

const SondeAction *const sonde_actions[] = {
#define ACTION(name) &sonde_##name##_action,
#include "actions/actions.def"
#undef ACTION
    nullptr};

static bool applies(const SondeAction *action, SondeDocument *document)
{
    return !action->applies || (document && action->applies(document));
}

bool sonde_action_needs_data(SondeDocument *document)
{
    return sonde_document_state(document) >= SONDE_DOCUMENT_SAVED;
}

bool sonde_action_needs_recording(SondeDocument *document)
{
    return sonde_action_needs_data(document) && !sonde_document_is_comparison(document);
}

static void on_activate(GSimpleAction *simple, GVariant *parameter, SondeWindow *window)
{
    const SondeAction *action = g_object_get_data(G_OBJECT(simple), "sonde-action");
    g_autoptr(SondeWindow) held = g_object_ref(window);
    SondeDocument *document = sonde_window_document(window);
    g_autoptr(SondeDocument) held_document = document ? g_object_ref(document) : nullptr;

    if (applies(action, document))
        action->run(held, held_document);
    sonde_menus_update(window);
}

static void add_action(SondeWindow *window, const SondeAction *action, const char *full_name)
{
    GVariant *state = action->is_on ? g_variant_new_boolean(FALSE) : nullptr;
    g_autoptr(GSimpleAction) simple =
        state ? g_simple_action_new_stateful(action->name, nullptr, state)
              : g_simple_action_new(action->name, nullptr);
    g_auto(GStrv) keys = g_strsplit(action->keys ? action->keys : "", " ", -1);

    g_object_set_data(G_OBJECT(simple), "sonde-action", (void *)action);
    g_signal_connect(simple, "activate", G_CALLBACK(on_activate), window);
    g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(simple));
    gtk_application_set_accels_for_action(gtk_window_get_application(GTK_WINDOW(window)), full_name,
                                          (const char *const *)keys);
}

static void add_menu(SondeWindow *window, GMenu *bar, SondeMenu which, const char *title)
{
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GMenu) section = nullptr;

    for (const SondeAction *const *each = sonde_actions; *each; each++) {
        if ((*each)->menu != which)
            continue;

        g_autofree char *name = g_strconcat("win.", (*each)->name, nullptr);
        if (!section || (*each)->starts_section) {
            g_clear_object(&section);
            section = g_menu_new();
            g_menu_append_section(menu, nullptr, G_MENU_MODEL(section));
        }
        add_action(window, *each, name);
        g_menu_append(section, (*each)->title, name);
    }
    if (title)
        g_menu_append_submenu(bar, title, G_MENU_MODEL(menu));
}

GtkWidget *sonde_menus_new(SondeWindow *window)
{
    g_autoptr(GMenu) bar = g_menu_new();

    add_menu(window, bar, SONDE_MENU_FILE, "_File");
    add_menu(window, bar, SONDE_MENU_APPLICATION, "_Application");
    add_menu(window, bar, SONDE_MENU_VIEW, "_View");
    add_menu(window, bar, SONDE_MENU_TOOLS, "_Tools");
    add_menu(window, bar, SONDE_MENU_HELP, "_Help");
    add_menu(window, bar, SONDE_MENU_METHOD, nullptr);
    add_menu(window, bar, SONDE_MENU_NONE, nullptr);
    return gtk_menu_bar_new_from_model(G_MENU_MODEL(bar));
}

void sonde_menus_update(SondeWindow *window)
{
    SondeDocument *document = sonde_window_document(window);

    for (const SondeAction *const *each = sonde_actions; *each; each++) {
        GAction *action = g_action_map_lookup_action(G_ACTION_MAP(window), (*each)->name);

        if (!action)
            return;
        g_simple_action_set_enabled(G_SIMPLE_ACTION(action), applies(*each, document));
        if ((*each)->is_on)
            g_simple_action_set_state(G_SIMPLE_ACTION(action),
                                      g_variant_new_boolean((*each)->is_on(document)));
    }
}

void sonde_action_add_method_items(GtkMenu *menu, SondeDocument *document)
{
    for (const SondeAction *const *each = sonde_actions; *each; each++) {
        if ((*each)->menu != SONDE_MENU_METHOD || !applies(*each, document))
            continue;

        g_autofree char *name = g_strconcat("win.", (*each)->name, nullptr);
        GtkWidget *item = gtk_menu_item_new_with_label((*each)->title);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(item), name);
        gtk_container_add(GTK_CONTAINER(menu), item);
    }
}
