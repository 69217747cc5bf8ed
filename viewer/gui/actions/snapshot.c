/* snapshot.c: asks for a snapshot's name and kind, saves it, and opens it in a new tab. */

#include "actions/action.h"
#include "document/task.h"
#include "widgets/pager.h"
#include "widgets/ui.h"

typedef struct {
    SondeWindow *window;
    SondeDocument *document;
    char *kind, *name, *path;
    SondeProfile *profile; /* what the tab has, if its agent cannot be asked */
} Save;

static void save_free(void *data)
{
    Save *save = data;

    sonde_profile_unref(save->profile);
    g_free(save->kind);
    g_free(save->name);
    g_free(save->path);
    g_free(save);
}

static gboolean save_run(void *data, const SondeProgress *progress, GCancellable *cancel,
                         GError **error)
{
    const Save *save = data;
    if (save->profile)
        return sonde_profile_save(save->profile, save->path, save->name, error);

    SondeSnapshotRequest request = {save->kind, save->name, .path = save->path,
                                    .progress = progress};
    g_autoptr(SondeClient) client = sonde_document_connect(save->document, cancel, error);

    return client && sonde_client_save(client, &request, cancel, error);
}

static void save_done(SondeDocument *document, void *data)
{
    const Save *save = data;

    SondeDocument *saved = sonde_window_open_file(save->window, save->path);

    if (saved && !g_str_equal(save->kind, "performance"))
        sonde_document_show(saved, "memory");
}

/* A name that is taken gets a number, so that nothing is overwritten. */
static char *free_path(const char *folder, const char *name, const char *kind)
{
    g_autofree char *stem =
        g_strdelimit(g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 60)), "/", '-');
    const char *ending = g_str_equal(kind, "hprof") ? "hprof" : "sonde";
    char *path = g_strdup_printf("%s/%s.%s", folder, stem, ending);

    for (int n = 2; g_file_test(path, G_FILE_TEST_EXISTS); n++) {
        g_free(path);
        path = g_strdup_printf("%s/%s %d.%s", folder, stem, n, ending);
    }
    return path;
}

static GtkWidget *create_kinds(const char *chosen)
{
    GtkComboBoxText *kinds = GTK_COMBO_BOX_TEXT(gtk_combo_box_text_new());

    gtk_combo_box_text_append(kinds, "performance", "Performance: all that was recorded");
    gtk_combo_box_text_append(kinds, "memory",
                              "Memory: every object in the heap, and the recording");
    gtk_combo_box_text_append(kinds, "hprof", "HPROF: a heap dump for other tools");
    gtk_combo_box_set_active_id(GTK_COMBO_BOX(kinds), chosen);
    return GTK_WIDGET(kinds);
}

static GtkWidget *create_name(SondeDocument *document)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %H.%M.%S");
    g_autofree char *name = g_strconcat(sonde_document_title(document), " ", time, nullptr);

    return g_object_new(GTK_TYPE_ENTRY, "text", name, nullptr);
}

/* `kind` is the one that is chosen at first. */
static void ask(SondeWindow *window, SondeDocument *document, const char *kind)
{
    static const SondeTask task = {"Saving the snapshot", save_run, save_done, save_free};
    GtkGrid *form;
    g_autoptr(GtkWidget) dialog = g_object_ref(sonde_ui_dialog(window, "Snapshot", "_Save", &form));
    GtkWidget *name = sonde_ui_form_row(form, "Name", create_name(document));
    GtkWidget *kinds = sonde_ui_form_row(form, "Kind", create_kinds(kind));
    GtkWidget *folder = sonde_ui_form_row(form, "Folder", sonde_ui_folder_entry(sonde_ui_folder()));

    gtk_widget_set_sensitive(kinds, sonde_document_is_live(document));
    if (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT) {
        Save *save = g_new0(Save, 1);

        *save =
            (Save){window, document, g_strdup(gtk_combo_box_get_active_id(GTK_COMBO_BOX(kinds))),
                   g_strdup(gtk_entry_get_text(GTK_ENTRY(name)))};
        if (!sonde_document_is_live(document) && g_str_equal(save->kind, "performance"))
            save->profile = sonde_profile_ref(sonde_document_latest_profile(document));
        sonde_ui_set_folder(gtk_entry_get_text(GTK_ENTRY(folder)));
        save->path =
            free_path(sonde_ui_folder(), *save->name ? save->name : "snapshot", save->kind);
        sonde_task_start(document, &task, save);
    }
    gtk_widget_destroy(dialog);
}

static void run(SondeWindow *window, SondeDocument *document)
{
    bool wants_heap = sonde_document_is_live(document) &&
                      g_strcmp0(sonde_pager_current(GTK_WIDGET(window)), "memory") == 0;

    ask(window, document, wants_heap ? "memory" : "performance");
}

static bool applies(SondeDocument *document)
{
    return sonde_document_target(document) && sonde_action_needs_data(document);
}

const SondeAction sonde_snapshot_action = {
    "snapshot", "Save Snapshot…",       SONDE_MENU_FILE, "<Control>s", applies,
    run,        .starts_section = true,
};
