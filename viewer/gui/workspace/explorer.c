#include "workspace/explorer.h"

#include "shell/recent.h"
#include "widgets/ui.h"
#include "workspace/console.h"
#include "workspace/private.h"
#include "workspace/trend.h"

static GList *open_explorers;

const SondeSession *sonde_explorer_session(const SondeExplorer *explorer)
{
    if (!explorer->workspace || explorer->workspace->sessions->len == 0)
        return nullptr;

    const SondeSession *chosen =
        sonde_workspace_session(explorer->workspace, explorer->session, nullptr);
    return chosen ? chosen : explorer->workspace->sessions->pdata[0];
}

void sonde_explorer_choose(SondeExplorer *explorer, const char *session)
{
    char *name = g_strdup(session);

    g_free(explorer->session);
    explorer->session = name;
    sonde_explorer_show_runs(explorer);
}

void sonde_explorer_reload(SondeExplorer *explorer)
{
    g_autoptr(GError) error = nullptr;

    if (explorer->holds > 0 || !explorer->monitor)
        return;
    sonde_workspace_free(explorer->workspace);
    explorer->workspace = sonde_workspace_open(explorer->folder, &error);
    sonde_explorer_show_sessions(explorer);
    sonde_explorer_show_runs(explorer);
    if (error)
        sonde_table_view_set_message(explorer->runs, error->message);
}

void sonde_explorer_hold(SondeExplorer *explorer)
{
    g_object_ref(explorer->widget);
    explorer->holds++;
}

void sonde_explorer_release(SondeExplorer *explorer, const GError *error)
{
    if (error)
        sonde_ui_error(explorer->widget, "Could not change the workspace", error->message);
    explorer->holds--;
    sonde_explorer_reload(explorer);
    g_object_unref(explorer->widget);
}

static const SondeRun *latest_run(const SondeSession *session)
{
    return session && session->runs->len ? session->runs->pdata[session->runs->len - 1] : nullptr;
}

void sonde_explorer_launch(SondeExplorer *explorer, const SondeSession *session,
                           const SondeSessionTarget *target, int repeat)
{
    if (sonde_console_is_running(explorer->console))
        return;
    g_free(explorer->launched);
    g_free(explorer->latest_run);
    explorer->launched = g_strdup(session->name);
    explorer->latest_run = g_strdup(latest_run(session) ? latest_run(session)->id : nullptr);
    sonde_console_launch(explorer->console, explorer->folder, session, target, repeat);
    sonde_explorer_choose(explorer, session->name);
    sonde_explorer_reload(explorer);
}

static void on_ended(void *data)
{
    SondeExplorer *explorer = data;
    g_autoptr(SondeWorkspace) now = sonde_workspace_open(explorer->folder, nullptr);
    const SondeRun *run =
        now ? latest_run(sonde_workspace_session(now, explorer->launched, nullptr)) : nullptr;

    sonde_explorer_reload(explorer);
    if (run && g_strcmp0(run->id, explorer->latest_run) != 0)
        sonde_explorer_open_run(explorer, run);
}

static void on_file_changed(SondeExplorer *explorer, GFile *file, GFile *other,
                            GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT || event == G_FILE_MONITOR_EVENT_DELETED)
        sonde_explorer_reload(explorer);
}

static void on_destroy(SondeExplorer *explorer)
{
    open_explorers = g_list_remove(open_explorers, explorer);
    if (explorer->monitor)
        g_file_monitor_cancel(explorer->monitor);
    g_clear_object(&explorer->monitor);
}

static void explorer_free(void *data)
{
    SondeExplorer *explorer = data;

    sonde_workspace_free(explorer->workspace);
    g_free(explorer->folder);
    g_free(explorer->session);
    g_free(explorer->launched);
    g_free(explorer->latest_run);
    g_free(explorer);
}

static GtkWidget *create_details(SondeExplorer *explorer)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *runs = sonde_explorer_create_runs(explorer);

    explorer->console = sonde_console_new(on_ended, explorer);
    gtk_box_pack_start(GTK_BOX(box), runs, TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(box), sonde_trend_new(explorer->runs));
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, box, explorer->console, 0.75);
}

static SondeExplorer *create(const char *folder)
{
    SondeExplorer *explorer = g_new0(SondeExplorer, 1);
    g_autoptr(GFile) file = g_file_new_build_filename(folder, SONDE_WORKSPACE_FILE, nullptr);

    explorer->folder = g_strdup(folder);
    explorer->widget =
        sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, sonde_explorer_create_sessions(explorer),
                       create_details(explorer), 0.26);
    explorer->monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, nullptr, nullptr);
    sonde_ui_keep(explorer->widget, explorer, explorer_free);
    g_signal_connect_swapped(explorer->monitor, "changed", G_CALLBACK(on_file_changed), explorer);
    g_signal_connect_swapped(explorer->widget, "destroy", G_CALLBACK(on_destroy), explorer);
    open_explorers = g_list_prepend(open_explorers, explorer);
    return explorer;
}

void sonde_explorer_open(SondeWindow *window, const char *path, const char *session)
{
    g_autofree char *folder = sonde_workspace_folder(path);
    g_autofree char *title = g_filename_display_basename(folder);
    SondeExplorer *explorer = nullptr;

    for (GList *each = open_explorers; each; each = each->next)
        if (g_str_equal(((SondeExplorer *)each->data)->folder, folder))
            explorer = each->data;
    if (explorer) {
        sonde_window_turn_to(window, explorer->widget);
    } else {
        explorer = create(folder);
        sonde_window_add_tab(window, explorer->widget, "folder-symbolic", title, "Workspace");
    }
    if (session)
        sonde_explorer_choose(explorer, session);
    sonde_explorer_reload(explorer);
    sonde_recent_add(folder);
}
