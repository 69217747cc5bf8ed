/* runs.c: the explorer's table of runs, and what can be done with them. */
#include "shell/window.h"
#include "widgets/ui.h"
#include "workspace/forms.h"
#include "workspace/private.h"

/* Of SondeRun, oldest first. */
static GPtrArray *selected_runs(SondeExplorer *explorer)
{
    const SondeSession *session = sonde_explorer_session(explorer);
    g_autoptr(GPtrArray) rows = sonde_table_view_selection(explorer->runs);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *runs = g_ptr_array_new();

    for (unsigned i = 0; i < rows->len; i++)
        g_hash_table_add(ids, (void *)sonde_table_view_text(explorer->runs, rows->pdata[i], "id"));
    for (unsigned i = 0; session && i < session->runs->len; i++)
        if (g_hash_table_contains(ids, ((SondeRun *)session->runs->pdata[i])->id))
            g_ptr_array_add(runs, session->runs->pdata[i]);
    return runs;
}

static const char *name_of(const SondeRun *run)
{
    return run->name ? run->name : run->id;
}

void sonde_explorer_open_run(SondeExplorer *explorer, const SondeRun *run)
{
    g_autofree char *path = sonde_run_path(explorer->folder, run->id);
    g_autofree char *title = g_strdup_printf("%s: %s", run->session, name_of(run));

    SondeDocument *document = sonde_window_open_file(sonde_window_of(explorer->widget), path);

    if (document)
        sonde_document_set_title(document, title);
}

static void open_selected(SondeExplorer *explorer)
{
    g_autoptr(GPtrArray) runs = selected_runs(explorer);

    for (unsigned i = 0; i < runs->len; i++)
        sonde_explorer_open_run(explorer, runs->pdata[i]);
}

/* The runs to compare, before and then after, or nullptr. Runs of one name are repetitions, so each
 * side has all of its name. Without two names in the selection, the other is the one before,
 * or else the latest. */
static GPtrArray *choose_sides(SondeExplorer *explorer, unsigned *n_before)
{
    const SondeSession *session = sonde_explorer_session(explorer);
    g_autoptr(GPtrArray) selected = selected_runs(explorer);

    if (!session || session->runs->len < 2)
        return nullptr;

    GPtrArray *among = selected->len ? selected : session->runs;
    const SondeRun *after = among->pdata[among->len - 1], *before = among->pdata[0];
    if (selected->len == 0 || g_str_equal(name_of(before), name_of(after))) {
        before = nullptr;
        for (void **run = session->runs->pdata; *run != after; run++)
            if (!g_str_equal(name_of(*run), name_of(after)))
                before = *run;
    }
    if (!before) {
        before = after;
        after = session->runs->pdata[session->runs->len - 1];
    }
    if (g_str_equal(name_of(before), name_of(after)))
        return nullptr;

    GPtrArray *sides = sonde_session_runs(session, name_of(before), nullptr);
    *n_before = sides->len;
    g_ptr_array_extend_and_steal(sides, sonde_session_runs(session, name_of(after), nullptr));
    return sides;
}

static char *title_of(const GPtrArray *sides)
{
    return g_strconcat(name_of(sides->pdata[0]), " → ", name_of(sides->pdata[sides->len - 1]),
                       nullptr);
}

static void compare(SondeExplorer *explorer)
{
    unsigned n_before;
    g_autoptr(GPtrArray) runs = choose_sides(explorer, &n_before);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree SondeSide *sides = g_new0(SondeSide, runs->len);
    g_autofree char *title = title_of(runs);

    for (unsigned i = 0; i < runs->len; i++) {
        g_ptr_array_add(paths, sonde_run_path(explorer->folder, ((SondeRun *)runs->pdata[i])->id));
        sides[i].path = paths->pdata[i];
    }
    sonde_window_add_document(sonde_window_of(explorer->widget),
                              sonde_document_open_comparison(title, sides, runs->len, n_before));
}

static void edit(SondeExplorer *explorer)
{
    g_autoptr(GPtrArray) runs = selected_runs(explorer);

    sonde_explorer_hold(explorer);
    sonde_run_edit(explorer->widget, explorer->folder, runs);
    sonde_explorer_release(explorer, nullptr);
}

static void remove_selected(SondeExplorer *explorer)
{
    g_autoptr(GPtrArray) runs = selected_runs(explorer);
    g_autofree char *question = runs->len == 1
                                    ? g_strdup_printf("Delete “%s”?", name_of(runs->pdata[0]))
                                    : g_strdup_printf("Delete %u runs?", runs->len);
    g_autoptr(GError) error = nullptr;

    sonde_explorer_hold(explorer);
    if (sonde_ui_confirm(explorer->widget, question, "Snapshots are deleted too.", "Delete"))
        for (unsigned i = 0; i < runs->len && !error; i++)
            sonde_workspace_remove_run(explorer->folder, ((SondeRun *)runs->pdata[i])->id, &error);
    sonde_explorer_release(explorer, error);
}

static void update_buttons(SondeExplorer *explorer)
{
    unsigned n_before;
    g_autoptr(GPtrArray) runs = selected_runs(explorer);
    g_autoptr(GPtrArray) sides = choose_sides(explorer, &n_before);
    g_autofree char *title = sides ? title_of(sides) : nullptr;

    gtk_widget_set_sensitive(explorer->open, runs->len > 0);
    gtk_widget_set_sensitive(explorer->edit, runs->len > 0);
    gtk_widget_set_sensitive(explorer->remove, runs->len > 0);
    gtk_widget_set_sensitive(explorer->compare, sides != nullptr);
    gtk_widget_set_tooltip_text(explorer->compare, title ? title : "Select runs of two names");
}

void sonde_explorer_show_runs(SondeExplorer *explorer)
{
    const SondeSession *session = sonde_explorer_session(explorer);
    g_autoptr(SondeTable) table = session ? sonde_session_table(session) : nullptr;

    gtk_label_set_text(GTK_LABEL(explorer->title), session ? session->name : "");
    sonde_table_view_set_table(explorer->runs, table);
    if (!session)
        sonde_table_view_set_message(explorer->runs, "Start with “New Session…”.");
    else if (session->runs->len == 0)
        sonde_table_view_set_message(explorer->runs,
                                     "No runs yet. Press ▶ beside a target to make the first.");
    update_buttons(explorer);
}

static GtkWidget *add_button(GtkWidget *bar, const char *label, void (*run)(SondeExplorer *),
                             SondeExplorer *explorer)
{
    GtkWidget *button = gtk_button_new_with_label(label);

    g_signal_connect_swapped(button, "clicked", G_CALLBACK(run), explorer);
    gtk_container_add(GTK_CONTAINER(bar), button);
    return button;
}

GtkWidget *sonde_explorer_create_runs(SondeExplorer *explorer)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *bar = sonde_ui_toolbar();
    GtkWidget *table = sonde_table_view_new(nullptr, nullptr, "Runs", SONDE_TABLE_MULTIPLE);

    explorer->runs = SONDE_TABLE_VIEW(table);
    explorer->title = sonde_ui_label("", "heading");
    gtk_box_pack_start(GTK_BOX(bar), explorer->title, TRUE, TRUE, 2);
    explorer->open = add_button(bar, "Open", open_selected, explorer);
    explorer->compare = add_button(bar, "Compare", compare, explorer);
    explorer->edit = add_button(bar, "Edit…", edit, explorer);
    explorer->remove = add_button(bar, "Delete…", remove_selected, explorer);
    g_signal_connect_swapped(table, "selected", G_CALLBACK(update_buttons), explorer);
    g_signal_connect_swapped(table, "activated", G_CALLBACK(open_selected), explorer);
    gtk_container_add(GTK_CONTAINER(box), bar);
    gtk_box_pack_start(GTK_BOX(box), table, TRUE, TRUE, 0);
    return box;
}
