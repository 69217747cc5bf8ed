/* dialogs.c: the dialogs of ui.h. */
#include "widgets/ui.h"

static GtkWindow *window_of(void *widget)
{
    return GTK_WINDOW(gtk_widget_get_toplevel(widget));
}

/* A list would take Enter for itself. So the focus starts in the first text field, or else on the
 * button that goes ahead. */
static void choose_focus(GtkDialog *dialog, GtkGrid *form)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(dialog));
    GtkWidget *field = nullptr;

    if (focus && GTK_IS_ENTRY(focus))
        return;
    for (int row = 0; (field = gtk_grid_get_child_at(form, 1, row)); row++) {
        field = GTK_IS_SCROLLED_WINDOW(field) ? gtk_bin_get_child(GTK_BIN(field)) : field;
        if (GTK_IS_ENTRY(field) || GTK_IS_TEXT_VIEW(field))
            break;
    }
    if (!field)
        field = gtk_dialog_get_widget_for_response(dialog, GTK_RESPONSE_ACCEPT);
    if (field && gtk_widget_is_sensitive(field))
        gtk_widget_grab_focus(field);
}

GtkWidget *sonde_ui_dialog(void *parent, const char *title, const char *accept, GtkGrid **form)
{
    GtkDialogFlags flags =
        GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT | GTK_DIALOG_USE_HEADER_BAR;
    GtkWidget *dialog =
        gtk_dialog_new_with_buttons(title, window_of(parent), flags, "_Cancel", GTK_RESPONSE_CANCEL,
                                    accept, GTK_RESPONSE_ACCEPT, nullptr);

    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    gtk_window_set_default_size(GTK_WINDOW(dialog), 520, -1);
    *form = g_object_new(GTK_TYPE_GRID, "row-spacing", 12, "column-spacing", 12, "margin", 18,
                         "visible", TRUE, nullptr);
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(dialog))),
                      GTK_WIDGET(*form));
    g_signal_connect(dialog, "map", G_CALLBACK(choose_focus), *form);
    return dialog;
}

GtkWidget *sonde_ui_form_row(GtkGrid *form, const char *text, GtkWidget *field)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 1.0, "mnemonic-widget",
                                    field, "visible", TRUE, nullptr);

    sonde_ui_style(label, "dim-label");
    if (*text)
        sonde_ui_name(field, text);
    gtk_widget_set_hexpand(field, TRUE);
    if (GTK_IS_ENTRY(field))
        gtk_entry_set_activates_default(GTK_ENTRY(field), TRUE);
    gtk_grid_attach_next_to(form, label, nullptr, GTK_POS_BOTTOM, 1, 1);
    gtk_grid_attach_next_to(form, field, label, GTK_POS_RIGHT, 1, 1);
    gtk_widget_show_all(field);
    return field;
}

static char *last_folder;

const char *sonde_ui_folder(void)
{
    if (!last_folder)
        last_folder = g_get_current_dir();
    return last_folder;
}

void sonde_ui_set_folder(const char *folder)
{
    char *whole = g_canonicalize_filename(folder, nullptr);

    g_free(last_folder);
    last_folder = whole;
}

static void browse(GtkEntry *entry)
{
    g_autofree char *folder =
        sonde_ui_choose(entry, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "Choose a Folder", nullptr);

    if (folder)
        gtk_entry_set_text(entry, folder);
}

GtkWidget *sonde_ui_folder_entry(const char *folder)
{
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "text", folder, "secondary-icon-name", "folder-open-symbolic",
                     "secondary-icon-tooltip-text", "Choose a Folder", nullptr);

    g_signal_connect(entry, "icon-release", G_CALLBACK(browse), nullptr);
    return entry;
}

char *sonde_ui_choose(void *parent, GtkFileChooserAction action, const char *title,
                      const char *name)
{
    bool saves = action == GTK_FILE_CHOOSER_ACTION_SAVE;
    g_autoptr(GtkFileChooserNative) dialog =
        gtk_file_chooser_native_new(title, window_of(parent), action, nullptr, nullptr);
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);

    gtk_file_chooser_set_do_overwrite_confirmation(chooser, TRUE);
    gtk_file_chooser_set_current_folder(chooser, sonde_ui_folder());
    if (saves && name)
        gtk_file_chooser_set_current_name(chooser, name);
    if (gtk_native_dialog_run(GTK_NATIVE_DIALOG(dialog)) != GTK_RESPONSE_ACCEPT)
        return nullptr;

    char *path = gtk_file_chooser_get_filename(chooser);
    g_autofree char *folder = path ? g_path_get_dirname(path) : nullptr;
    if (folder)
        sonde_ui_set_folder(folder);
    return path;
}

void sonde_ui_error(void *parent, const char *title, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GtkWidget *dialog =
        gtk_message_dialog_new(window_of(parent), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                               GTK_MESSAGE_ERROR, GTK_BUTTONS_CLOSE, "%s", title);

    gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", valid);
    g_signal_connect(dialog, "response", G_CALLBACK(gtk_widget_destroy), nullptr);
    gtk_widget_show(dialog);
}

bool sonde_ui_confirm(void *parent, const char *question, const char *text, const char *verb)
{
    g_autoptr(GtkWidget) dialog = g_object_ref(
        gtk_message_dialog_new(window_of(parent), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                               GTK_MESSAGE_QUESTION, GTK_BUTTONS_CANCEL, "%s", question));

    gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", text);
    sonde_ui_style(gtk_dialog_add_button(GTK_DIALOG(dialog), verb, GTK_RESPONSE_ACCEPT),
                   "destructive-action");

    int response = gtk_dialog_run(GTK_DIALOG(dialog));
    gtk_widget_destroy(dialog);
    return response == GTK_RESPONSE_ACCEPT;
}
