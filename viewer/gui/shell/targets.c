#include "shell/targets.h"

#include "shell/preferences.h"
#include "widgets/ui.h"

#define GROUP "Target "

enum {
    MAX_TARGETS = 8
};

/* The settings' groups that are targets, the latest first. */
static GPtrArray *list_groups(GKeyFile *preferences)
{
    g_auto(GStrv) all = g_key_file_get_groups(preferences, nullptr);
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);

    for (char **group = all; *group; group++)
        if (g_str_has_prefix(*group, GROUP) &&
            g_key_file_has_key(preferences, *group, "name", nullptr))
            g_ptr_array_insert(groups, 0, g_strdup(*group));
    return groups;
}

void sonde_targets_remember(const SondeTarget *target)
{
    if (!sonde_target_is_remote(target))
        return;

    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    g_autofree char *key = g_strjoin("\n", target->name, target->via, nullptr);
    g_autofree char *group = g_strdup_printf(GROUP "%08x", g_str_hash(key));

    g_key_file_remove_group(preferences, group, nullptr);
    g_key_file_set_string(preferences, group, "name", target->name);
    if (target->via)
        g_key_file_set_string(preferences, group, "via", target->via);
    if (target->token_file) {
        g_autofree char *path = g_canonicalize_filename(target->token_file, nullptr);
        g_key_file_set_string(preferences, group, "token-file", path);
    }
    g_autoptr(GPtrArray) groups = list_groups(preferences);
    for (unsigned i = MAX_TARGETS; i < groups->len; i++)
        g_key_file_remove_group(preferences, groups->pdata[i], nullptr);
    sonde_preferences_write(preferences);
}

static void remember(void *document)
{
    if (!sonde_document_is_live(document) || g_object_get_data(document, "sonde-remembered"))
        return;
    g_object_set_data(document, "sonde-remembered", document);
    sonde_targets_remember(sonde_document_target(document));
}

void sonde_targets_open(SondeWindow *window, const SondeTarget *target)
{
    SondeDocument *document = sonde_window_open_target(window, target);

    sonde_document_observe(document, SONDE_CHANGE_STATE, remember, document);
}

static void open_row(GtkWidget *row)
{
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    const char *group = g_object_get_data(G_OBJECT(row), "group");
    g_autofree char *name = g_key_file_get_string(preferences, group, "name", nullptr);
    g_autofree char *token_file = g_key_file_get_string(preferences, group, "token-file", nullptr);
    g_autofree char *via = g_key_file_get_string(preferences, group, "via", nullptr);

    if (name)
        sonde_targets_open(sonde_window_of(row),
                           &(SondeTarget){name, true, nullptr, token_file, via});
}

static void forget_row(GtkWidget *row)
{
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();

    g_key_file_remove_group(preferences, g_object_get_data(G_OBJECT(row), "group"), nullptr);
    sonde_preferences_write(preferences);
    gtk_widget_destroy(row);
}

static void add_row(GtkWidget *card, GKeyFile *preferences, const char *group)
{
    g_autofree char *name = g_key_file_get_string(preferences, group, "name", nullptr);
    g_autofree char *via = g_key_file_get_string(preferences, group, "via", nullptr);
    GtkWidget *row = sonde_ui_card_row(card, "network-server-symbolic",
                                       name && *name ? name : "Choose a JVM", via, open_row);
    GtkWidget *forget = sonde_ui_icon_button("window-close-symbolic", "Forget");

    g_object_set_data_full(G_OBJECT(row), "group", g_strdup(group), g_free);
    g_object_set(forget, "relief", GTK_RELIEF_NONE, "valign", GTK_ALIGN_CENTER, nullptr);
    g_signal_connect_swapped(forget, "clicked", G_CALLBACK(forget_row), row);
    gtk_container_add(GTK_CONTAINER(gtk_bin_get_child(GTK_BIN(row))), forget);
    gtk_widget_show_all(forget);
}

static void fill(GtkWidget *card)
{
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    g_autoptr(GPtrArray) groups = list_groups(preferences);

    sonde_ui_remove_children(card);
    for (unsigned i = 0; i < groups->len; i++)
        add_row(card, preferences, groups->pdata[i]);
    if (!groups->len)
        sonde_ui_card_row(card, nullptr, "JVMs that you connect to on other machines show here.",
                          nullptr, nullptr);
}

GtkWidget *sonde_targets_card(void)
{
    GtkWidget *card = sonde_ui_card();

    sonde_ui_name(card, "Remote JVMs");
    g_signal_connect(card, "map", G_CALLBACK(fill), nullptr);
    return card;
}
