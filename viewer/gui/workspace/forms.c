#include "workspace/forms.h"

#include "document/goals.h"
#include "widgets/ui.h"

static void on_goal(GtkWidget *row)
{
    gtk_dialog_response(GTK_DIALOG(gtk_widget_get_toplevel(row)),
                        gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row)));
}

static const SondeGoal *ask_goal(void *parent)
{
    GtkGrid *form;
    g_autoptr(GtkWidget) dialog =
        g_object_ref(sonde_ui_dialog(parent, "New Session", nullptr, &form));
    GtkWidget *card = sonde_ui_card();

    for (size_t i = 0; i < SONDE_N_GOALS; i++)
        sonde_ui_card_row(card, nullptr, sonde_goals[i].question, sonde_goals[i].answer, on_goal);
    sonde_ui_name(card, "Questions");
    gtk_widget_set_hexpand(card, TRUE);
    gtk_widget_set_size_request(card, 480, -1);
    gtk_grid_attach(form, sonde_ui_label("What do you want to find out?", "heading"), 0, 0, 1, 1);
    gtk_grid_attach(form, card, 0, 1, 1, 1);
    gtk_widget_show_all(GTK_WIDGET(form));

    int response = gtk_dialog_run(GTK_DIALOG(dialog));
    gtk_widget_destroy(dialog);
    return response >= 0 ? &sonde_goals[response] : nullptr;
}

typedef struct {
    GtkGrid *grid;
    GtkWidget *workspace, *session, *record, *target, *kind;
    GtkWidget *command, *folder, *environment, *jvm, *duration, *via, *token_file;
} Form;

static GtkWidget *add_entry(GtkGrid *grid, const char *label, const char *text, const char *example)
{
    return sonde_ui_form_row(grid, label,
                             g_object_new(GTK_TYPE_ENTRY, "text", text ? text : "",
                                          "placeholder-text", example, nullptr));
}

/* nullptr for a field that is empty or hidden. */
static char *text_of(GtkWidget *entry)
{
    const char *text = gtk_entry_get_text(GTK_ENTRY(entry));

    return *text && gtk_widget_get_visible(entry) ? (char *)text : nullptr;
}

static void show_row(GtkGrid *grid, GtkWidget *field, bool visible)
{
    int row;

    gtk_container_child_get(GTK_CONTAINER(grid), field, "top-attach", &row, nullptr);
    gtk_widget_set_visible(gtk_grid_get_child_at(grid, 0, row), visible);
    gtk_widget_set_visible(field, visible);
}

static void on_kind(Form *form)
{
    bool launches = gtk_combo_box_get_active(GTK_COMBO_BOX(form->kind)) == 0;
    GtkWidget *of_command[] = {form->command, form->folder, form->environment};
    GtkWidget *of_jvm[] = {form->jvm, form->duration, form->via, form->token_file};

    for (size_t i = 0; i < G_N_ELEMENTS(of_command); i++)
        show_row(form->grid, of_command[i], launches);
    for (size_t i = 0; i < G_N_ELEMENTS(of_jvm); i++)
        show_row(form->grid, of_jvm[i], !launches);
}

static void add_target_fields(Form *form, const SondeSessionTarget *target)
{
    GtkGrid *grid = form->grid;

    form->target = add_entry(grid, "Target", target->name, "A name for it");
    form->kind = sonde_ui_form_row(grid, "Profile", gtk_combo_box_text_new());
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(form->kind), "A command, from start to end");
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(form->kind), "A JVM that is running");
    form->command = add_entry(grid, "Command", target->command, "java -jar app.jar");
    form->folder = sonde_ui_form_row(grid, "Folder",
                                     sonde_ui_folder_entry(target->folder ? target->folder : ""));
    gtk_entry_set_placeholder_text(GTK_ENTRY(form->folder), "The workspace's");
    form->environment = add_entry(grid, "Environment", target->environment, "NAME=VALUE …");
    form->jvm =
        add_entry(grid, "JVM", target->jvm, "A pid, a part of its name, or ssh://HOST/NAME");
    form->duration = add_entry(grid, "Duration", target->duration, "30s; if empty, until stopped");
    form->via = add_entry(grid, "Via", target->via, "If need be: docker exec -i NAME");
    form->token_file = add_entry(grid, "Token file", target->token_file, "For HOST:PORT");
    g_signal_connect_swapped(form->kind, "changed", G_CALLBACK(on_kind), form);
    gtk_combo_box_set_active(GTK_COMBO_BOX(form->kind), target->jvm != nullptr);
}

static gboolean save_form(const Form *form, const char *folder, const char *old_session,
                          const char *old_target, GError **error)
{
    SondeSession session = {text_of(form->session), text_of(form->record)};
    SondeSessionTarget target = {
        text_of(form->target),      text_of(form->command),  text_of(form->folder),
        text_of(form->environment), text_of(form->jvm),      text_of(form->via),
        text_of(form->token_file),  text_of(form->duration),
    };

    return sonde_workspace_save(folder, old_session, &session, old_target, &target, error);
}

/* The dialog stays open until what it holds is saved, so that a mistake loses no typing. */
static char *run_form(void *parent, char **folder, const SondeSession *session,
                      const char *old_name, const SondeSessionTarget *target,
                      const char *old_target)
{
    const char *title = !old_name ? "New Session" : old_target ? "Edit Session" : "Add Target";
    Form form = {};
    g_autoptr(GtkWidget) dialog = g_object_ref(sonde_ui_dialog(parent, title, "_Save", &form.grid));
    char *name = nullptr;

    if (!*folder)
        form.workspace =
            sonde_ui_form_row(form.grid, "Workspace", sonde_ui_folder_entry(sonde_ui_folder()));
    form.session = add_entry(form.grid, "Session", session->name, nullptr);
    form.record = add_entry(form.grid, "Record", session->record, "cpu,alloc,interval=1ms");
    add_target_fields(&form, target);
    GtkWidget *problem = sonde_ui_form_row(form.grid, "", sonde_ui_paragraph("", "sonde-problem"));
    gtk_label_set_max_width_chars(GTK_LABEL(problem), 40);
    show_row(form.grid, problem, false);
    gtk_widget_grab_focus(target->jvm ? form.jvm : form.command);

    while (!name && gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT) {
        const char *place = *folder ? *folder : gtk_entry_get_text(GTK_ENTRY(form.workspace));
        g_autoptr(GError) error = nullptr;

        if (save_form(&form, place, old_name, old_target, &error)) {
            name = g_strdup(text_of(form.session));
            *folder = *folder ? *folder : g_strdup(place);
        } else {
            gtk_label_set_text(GTK_LABEL(problem), error->message);
            show_row(form.grid, problem, true);
        }
    }
    gtk_widget_destroy(dialog);
    return name;
}

char *sonde_session_wizard(void *parent, char **folder)
{
    const SondeGoal *goal = ask_goal(parent);

    if (!goal)
        return nullptr;
    return run_form(parent, folder, &(SondeSession){(char *)goal->name, (char *)goal->record},
                    nullptr, &(SondeSessionTarget){"main"}, nullptr);
}

char *sonde_session_edit(void *parent, const char *folder, const SondeSession *session,
                         const SondeSessionTarget *target)
{
    return run_form(parent, (char **)&folder, session, session->name,
                    target ? target : &(SondeSessionTarget){}, target ? target->name : nullptr);
}

void sonde_run_edit(void *parent, const char *folder, const GPtrArray *runs)
{
    const SondeRun *run = runs->pdata[0];
    GtkGrid *grid;
    g_autoptr(GtkWidget) dialog = g_object_ref(sonde_ui_dialog(parent, "Edit Run", "_Save", &grid));
    GtkWidget *name = add_entry(grid, "Name", run->name, nullptr);
    GtkWidget *note = add_entry(grid, "Note", run->note, "What was different this time");
    g_autoptr(GError) error = nullptr;

    bool accepted = gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT;

    for (unsigned i = 0; accepted && i < runs->len && !error; i++) {
        SondeRun changed = *(SondeRun *)runs->pdata[i];

        /* What was not touched stays as each run has it. */
        if (g_strcmp0(text_of(name), run->name) != 0)
            changed.name = text_of(name);
        if (g_strcmp0(text_of(note), run->note) != 0)
            changed.note = text_of(note);
        sonde_workspace_save_run(folder, &changed, &error);
    }
    gtk_widget_destroy(dialog);
    if (error)
        sonde_ui_error(parent, "Could not save the run", error->message);
}
