/* compare.c: File > Compare. */
#include "actions/action.h"
#include "widgets/ui.h"

/* A choice's id is a file's path, or the place of an open document in `documents`. */
static SondeSide side_of(GtkComboBox *choice, GList *documents)
{
    const char *id = gtk_combo_box_get_active_id(choice);

    if (*id == '/')
        return (SondeSide){.path = id};

    SondeDocument *document = g_list_nth_data(documents, g_ascii_strtoull(id, nullptr, 10));
    return (SondeSide){sonde_document_latest_profile(document),
                       .is_live = sonde_document_target(document) != nullptr};
}

static void browse(GtkComboBoxText *choice)
{
    g_autofree char *path =
        sonde_ui_choose(choice, GTK_FILE_CHOOSER_ACTION_OPEN, "Compare", nullptr);
    g_autofree char *name = path ? g_filename_display_basename(path) : nullptr;

    if (path) {
        gtk_combo_box_text_append(choice, path, name);
        gtk_combo_box_set_active_id(GTK_COMBO_BOX(choice), path);
    }
}

static GtkComboBox *add_side(GtkGrid *form, const char *title, GList *documents, int chosen)
{
    GtkWidget *choice = sonde_ui_form_row(form, title, gtk_combo_box_text_new());
    g_autofree char *tip = g_strconcat("Choose the File ", title, nullptr);
    GtkWidget *button = sonde_ui_icon_button("document-open-symbolic", tip);

    for (int i = 0; documents; documents = documents->next, i++) {
        g_autofree char *id = g_strdup_printf("%d", i);

        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(choice), id,
                                  sonde_document_title(documents->data));
    }
    gtk_combo_box_set_active(GTK_COMBO_BOX(choice), chosen);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(browse), choice);
    gtk_grid_attach_next_to(form, button, choice, GTK_POS_RIGHT, 1, 1);
    gtk_widget_show(button);
    return GTK_COMBO_BOX(choice);
}

static void check_choices(GtkDialog *dialog)
{
    const char *before = gtk_combo_box_get_active_id(g_object_get_data(G_OBJECT(dialog), "before"));
    const char *after = gtk_combo_box_get_active_id(g_object_get_data(G_OBJECT(dialog), "after"));

    gtk_dialog_set_response_sensitive(dialog, GTK_RESPONSE_ACCEPT, before && after);
}

static GList *comparable_documents(SondeWindow *window)
{
    g_autoptr(GList) all = sonde_window_documents(window);
    GList *documents = nullptr;

    for (GList *each = all; each; each = each->next)
        if (sonde_action_needs_recording(each->data))
            documents = g_list_append(documents, each->data);
    return documents;
}

/* Snapshots of one application differ only in the times at the ends of their names. */
static const char *without_shared_words(const char *name, const char *other)
{
    const char *rest = name;

    for (size_t i = 0; name[i] && name[i] == other[i]; i++)
        rest = name[i] == ' ' && name[i + 1] ? name + i + 1 : rest;
    return rest;
}

/* The tab in front, and the nearest other: rather one that is not live, and rather an earlier one.
 * Either is -1 where nothing suits. */
static void guess_pair(GList *documents, SondeDocument *current, int *before, int *after)
{
    int n = g_list_length(documents), own = g_list_index(documents, current), partner = -1,
        best = INT_MAX;

    own = own < 0 ? n - 1 : own;
    for (int i = 0; i < n; i++) {
        int distance = ABS(i - own) + n * (i > own) +
                       2 * n * sonde_document_is_live(g_list_nth_data(documents, i));
        if (i != own && distance < best) {
            best = distance;
            partner = i;
        }
    }
    *before = MIN(own, partner);
    *after = MAX(own, partner);
}

static void open_comparison(SondeWindow *window, GtkComboBox *before, GtkComboBox *after,
                            GList *documents)
{
    const SondeSide sides[] = {side_of(before, documents), side_of(after, documents)};
    g_autofree char *first = gtk_combo_box_text_get_active_text(GTK_COMBO_BOX_TEXT(before));
    g_autofree char *second = gtk_combo_box_text_get_active_text(GTK_COMBO_BOX_TEXT(after));
    g_autofree char *title =
        g_strconcat(first, " → ", without_shared_words(second, first), nullptr);

    sonde_window_add_document(window, sonde_document_open_comparison(title, sides, 2, 1));
}

static void run(SondeWindow *window, SondeDocument *document)
{
    GtkGrid *form;
    g_autoptr(GtkWidget) dialog =
        g_object_ref(sonde_ui_dialog(window, "Compare", "C_ompare", &form));
    g_autoptr(GList) documents = comparable_documents(window);
    int first, second;

    guess_pair(documents, document, &first, &second);
    GtkComboBox *before = add_side(form, "Before", documents, first);
    GtkComboBox *after = add_side(form, "After", documents, second);

    g_object_set_data(G_OBJECT(dialog), "before", before);
    g_object_set_data(G_OBJECT(dialog), "after", after);
    g_signal_connect_swapped(before, "changed", G_CALLBACK(check_choices), dialog);
    g_signal_connect_swapped(after, "changed", G_CALLBACK(check_choices), dialog);
    check_choices(GTK_DIALOG(dialog));
    if (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT)
        open_comparison(window, before, after, documents);
    gtk_widget_destroy(dialog);
}

const SondeAction sonde_compare_action = {
    "compare", "Compare…", SONDE_MENU_FILE, "<Control>k", nullptr, run, .welcomes = true,
};
