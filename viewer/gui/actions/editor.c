/* editor.c: opens the selected method in the user's editor. */
#include <sonde/editor.h>

#include "actions/action.h"
#include "document/task.h"
#include "pages/source/places.h"
#include "shell/preferences.h"
#include "widgets/ui.h"

typedef struct {
    const SondeEditor *editor;
    SondeProfile *profile;
    SondeQuery *query;
    char **places;
} Request;

static const SondeEditor *chosen_editor(void)
{
    g_autoptr(GKeyFile) preferences = sonde_preferences_read();
    g_autofree char *name = g_key_file_get_string(preferences, "Editor", "name", nullptr);

    for (const SondeEditor *editor = sonde_editors; editor->name; editor++)
        if (g_strcmp0(editor->name, name) == 0)
            return editor;
    return nullptr;
}

static void choose(SondeWindow *window, SondeDocument *document)
{
    GtkGrid *form;
    g_autoptr(GtkWidget) dialog = g_object_ref(sonde_ui_dialog(window, "Editor", "_Use", &form));
    GtkComboBox *editors =
        GTK_COMBO_BOX(sonde_ui_form_row(form, "Open in", gtk_combo_box_text_new()));
    const SondeEditor *chosen = chosen_editor();

    for (const SondeEditor *editor = sonde_editors; editor->name; editor++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(editors), editor->name, editor->title);
    gtk_combo_box_set_active_id(editors, (chosen ? chosen : sonde_editors)->name);
    if (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT) {
        g_autoptr(GKeyFile) preferences = sonde_preferences_read();

        g_key_file_set_string(preferences, "Editor", "name", gtk_combo_box_get_active_id(editors));
        sonde_preferences_write(preferences);
    }
    gtk_widget_destroy(dialog);
}

static gboolean request_run(void *data, const SondeProgress *progress, GCancellable *cancel,
                            GError **error)
{
    const Request *request = data;

    sonde_profile_lock(request->profile);
    g_autoptr(GPtrArray) listings =
        sonde_listings_new(request->profile, request->query, 1, cancel, error);
    sonde_profile_unlock(request->profile);
    if (listings && !listings->len)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s is not a Java method.",
                    sonde_query_get(request->query, "method"));
    return listings && listings->len &&
           sonde_editor_open(request->editor, listings->pdata[0],
                             (const char *const *)request->places, cancel, error);
}

static void request_free(void *data)
{
    Request *request = data;

    sonde_profile_unref(request->profile);
    sonde_query_free(request->query);
    g_strfreev(request->places);
    g_free(request);
}

static void open_method(SondeWindow *window, SondeDocument *document)
{
    static const SondeTask task = {"Opening the editor", request_run, nullptr, request_free};

    if (!chosen_editor())
        choose(window, document);
    if (!chosen_editor())
        return;

    Request request = {chosen_editor(), sonde_profile_ref(sonde_document_profile(document)),
                       sonde_query_copy(sonde_document_query(document)), sonde_source_places()};
    sonde_query_set(request.query, "method", sonde_document_method(document));
    sonde_query_set(request.query, "signature", sonde_document_signature(document));
    sonde_task_start(document, &task, g_memdup2(&request, sizeof request));
}

static bool has_method(SondeDocument *document)
{
    return sonde_document_method(document);
}

const SondeAction sonde_open_in_editor_action = {
    "open-in-editor", "Open in Editor", SONDE_MENU_METHOD, "<Shift>F4", has_method, open_method,
};
const SondeAction sonde_choose_editor_action = {
    "choose-editor", "Choose Editor…", SONDE_MENU_TOOLS, .run = choose, .starts_section = true,
};
