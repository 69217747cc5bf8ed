/* export.c: File > Export writes what the filters let through in another tool's format. */
#include <sonde/export.h>

#include "actions/action.h"
#include "document/task.h"
#include "widgets/ui.h"

typedef struct {
    const SondeExporter *exporter;
    SondeProfile *profile;
    SondeQuery *query;
    char *path;
} Export;

static void export_free(void *data)
{
    Export *export = data;

    sonde_profile_unref(export->profile);
    sonde_query_free(export->query);
    g_free(export->path);
    g_free(export);
}

static gboolean export_run(void *data, const SondeProgress *progress, GCancellable *cancel,
                           GError **error)
{
    const Export *export = data;

    sonde_query_set_progress(export->query, progress);
    /* The file chooser has asked about overwriting. */
    return sonde_export_file(export->exporter, export->profile, export->query, export->path, true,
                             cancel, error);
}

static void export_done(SondeDocument *document, void *data)
{
    sonde_document_notify(document, GTK_MESSAGE_INFO, "Exported to “%s”.", ((Export *)data)->path);
}

static const SondeExporter *ask_format(SondeWindow *window, SondeDocument *document)
{
    GtkGrid *form;
    g_autoptr(GtkWidget) dialog =
        g_object_ref(sonde_ui_dialog(window, "Export", "_Export…", &form));
    GtkWidget *formats = sonde_ui_form_row(form, "Format", gtk_combo_box_text_new());
    const SondeExporter *chosen = nullptr;

    for (const SondeExporter *const *each = sonde_exporters; *each; each++) {
        g_autofree char *text = g_strdup_printf("%s: %s", (*each)->name, (*each)->help);
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(formats), (*each)->name, text);
    }
    if (!gtk_combo_box_set_active_id(GTK_COMBO_BOX(formats), "html"))
        gtk_combo_box_set_active(GTK_COMBO_BOX(formats), 0);
    if (sonde_document_filters(document))
        sonde_ui_form_row(form, "", sonde_ui_label("The range and filters apply.", "dim-label"));
    if (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT)
        chosen = sonde_exporters[gtk_combo_box_get_active(GTK_COMBO_BOX(formats))];
    gtk_widget_destroy(dialog);
    return chosen;
}

static char *suggest_name(SondeDocument *document, const SondeExporter *exporter)
{
    g_autofree char *stem = g_strdelimit(g_strdup(sonde_document_title(document)), "/", '-');

    if (g_str_has_suffix(stem, ".sonde"))
        *strrchr(stem, '.') = 0;
    return g_strconcat(stem, exporter->ending, nullptr);
}

static void run(SondeWindow *window, SondeDocument *document)
{
    static const SondeTask task = {"Exporting", export_run, export_done, export_free};
    const SondeExporter *exporter = ask_format(window, document);

    if (!exporter)
        return;

    g_autofree char *name = suggest_name(document, exporter);
    char *path = sonde_ui_choose(window, GTK_FILE_CHOOSER_ACTION_SAVE, "Export", name);
    if (!path)
        return;

    Export export = {exporter, sonde_profile_ref(sonde_document_latest_profile(document)),
                     sonde_query_copy(sonde_document_query(document)), path};
    sonde_task_start(document, &task, g_memdup2(&export, sizeof export));
}

const SondeAction sonde_export_action = {
    "export", "Export…", SONDE_MENU_FILE, "<Control>e", sonde_action_needs_recording, run,
};
