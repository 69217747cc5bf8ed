/* connect.c: the dialog that reaches a JVM on another machine. */
#include "actions/action.h"
#include "shell/targets.h"
#include "widgets/ui.h"

typedef enum {
    WAY_SSH,
    WAY_PORT,
    WAY_COMMAND,
} Way;

/* Each way asks for two things. The first is needed. */
static const struct {
    const char *title, *labels[2], *hints[2], *note;
} ways[] = {
    [WAY_SSH] = {"SSH",
                 {"Server", "JVM"},
                 {"user@host", "A pid or a name; leave it empty to list them"},
                 "Give host or user@host. Your own ssh, keys and settings apply. The server needs "
                 "Sonde, and no open port."},
    [WAY_PORT] = {"The agent's port",
                  {"Address", "Token file"},
                  {"host:10001", "A copy of the agent's token-file"},
                  "For an agent with the option “listen”. The connection is encrypted."},
    [WAY_COMMAND] = {"A command",
                     {"Command", "JVM"},
                     {"kubectl exec -i POD --", "A pid or a name; leave it empty to list them"},
                     "Any command that runs its arguments where the JVM and Sonde are."},
};

typedef struct {
    GtkWidget *dialog, *ways, *fields[2], *note;
    GtkGrid *grid;
} Form;

static Way way_of(const Form *form)
{
    return gtk_combo_box_get_active(GTK_COMBO_BOX(form->ways));
}

static char *text_of(const Form *form, int field)
{
    return g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(form->fields[field]))));
}

static void update(const Form *form)
{
    Way way = way_of(form);
    g_autofree char *first = text_of(form, 0);
    g_autofree char *second = text_of(form, 1);

    for (int i = 0; i < 2; i++) {
        gtk_label_set_text(GTK_LABEL(gtk_grid_get_child_at(form->grid, 0, 1 + i)),
                           ways[way].labels[i]);
        sonde_ui_name(form->fields[i], ways[way].labels[i]);
        gtk_entry_set_placeholder_text(GTK_ENTRY(form->fields[i]), ways[way].hints[i]);
    }
    gtk_entry_set_icon_from_icon_name(GTK_ENTRY(form->fields[1]), GTK_ENTRY_ICON_SECONDARY,
                                      way == WAY_PORT ? "folder-open-symbolic" : nullptr);
    gtk_label_set_text(GTK_LABEL(form->note), ways[way].note);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(form->dialog), GTK_RESPONSE_ACCEPT,
                                      *first &&
                                          (way != WAY_PORT || (*second && strchr(first, ':'))));
}

static void browse(GtkEntry *entry)
{
    g_autofree char *path =
        sonde_ui_choose(entry, GTK_FILE_CHOOSER_ACTION_OPEN, "Choose the Token File", nullptr);

    if (path)
        gtk_entry_set_text(entry, path);
}

static void fill(Form *form)
{
    form->ways = sonde_ui_form_row(form->grid, "Through", gtk_combo_box_text_new());
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(form->ways), ways[i].title);
    gtk_combo_box_set_active(GTK_COMBO_BOX(form->ways), WAY_SSH);
    for (int i = 0; i < 2; i++) {
        form->fields[i] = sonde_ui_form_row(form->grid, "", gtk_entry_new());
        g_signal_connect_swapped(form->fields[i], "changed", G_CALLBACK(update), form);
    }
    form->note = sonde_ui_form_row(form->grid, "", sonde_ui_paragraph("", "dim-label"));
    gtk_label_set_max_width_chars(GTK_LABEL(form->note), 50);
    g_signal_connect(form->fields[1], "icon-release", G_CALLBACK(browse), nullptr);
    g_signal_connect_swapped(form->ways, "changed", G_CALLBACK(update), form);
    update(form);
}

static void fill_from(const Form *form, const SondeTarget *target)
{
    size_t host_length = sonde_target_host_length(target);
    Way way = target->via ? WAY_COMMAND : host_length ? WAY_SSH : WAY_PORT;
    g_autofree char *host = g_strndup(target->name, host_length);
    const char *rest = target->name + host_length;
    const char *const texts[][2] = {
        [WAY_SSH] = {host + MIN(host_length, strlen("ssh://")), rest + (*rest == '/')},
        [WAY_PORT] = {target->name, target->token_file},
        [WAY_COMMAND] = {target->via, target->name}};

    gtk_combo_box_set_active(GTK_COMBO_BOX(form->ways), way);
    for (int i = 0; i < 2; i++)
        gtk_entry_set_text(GTK_ENTRY(form->fields[i]), texts[way][i] ? texts[way][i] : "");
}

static bool has_failed_remotely(SondeDocument *document)
{
    return document && sonde_document_state(document) == SONDE_DOCUMENT_FAILED &&
           sonde_document_target(document) &&
           sonde_target_is_remote(sonde_document_target(document));
}

static void open_target(SondeWindow *window, const Form *form)
{
    g_autofree char *first = text_of(form, 0);
    g_autofree char *second = text_of(form, 1);
    g_autofree char *url = g_strconcat(g_str_has_prefix(first, "ssh://") ? "" : "ssh://", first,
                                       *second ? "/" : "", second, nullptr);
    const SondeTarget targets[] = {[WAY_SSH] = {url, true},
                                   [WAY_PORT] = {first, .token_file = second},
                                   [WAY_COMMAND] = {second, true, .via = first}};

    sonde_targets_open(window, &targets[way_of(form)]);
}

static void run(SondeWindow *window, SondeDocument *document)
{
    Form form = {};
    g_autoptr(GtkWidget) dialog =
        g_object_ref(sonde_ui_dialog(window, "Connect to a JVM", "C_onnect", &form.grid));

    form.dialog = dialog;
    fill(&form);
    if (has_failed_remotely(document))
        fill_from(&form, sonde_document_target(document));
    if (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT) {
        if (has_failed_remotely(document))
            sonde_window_close_tab(window);
        open_target(window, &form);
    }
    gtk_widget_destroy(dialog);
}

const SondeAction sonde_connect_action = {
    "connect", "Connect…", SONDE_MENU_FILE, "<Control>j", .run = run, .welcomes = true,
};
