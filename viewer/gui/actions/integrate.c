/* integrate.c: `sonde integrate` as a dialog, which shows the change before it is made. */
#include <sonde/integrate.h>

#include "actions/action.h"
#include "widgets/ui.h"

typedef struct {
    GtkWidget *dialog, *hosts, *where, *undo, *preview;
} Form;

static SondePlan *make_plan(const Form *form, GError **error)
{
    SondeIntegration request = {gtk_entry_get_text(GTK_ENTRY(form->where)), "",
                                gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(form->undo))};

    return sonde_integrate(sonde_hosts[gtk_combo_box_get_active(GTK_COMBO_BOX(form->hosts))],
                           &request, error);
}

static void show(const Form *form, const char *text, bool can_apply)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    gtk_label_set_text(GTK_LABEL(form->preview), valid);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(form->dialog), GTK_RESPONSE_ACCEPT, can_apply);
}

static void preview(const Form *form)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(SondePlan) plan = make_plan(form, &error);
    g_autofree char *changes = plan ? sonde_plan_describe(plan) : nullptr;

    show(form,
         !plan      ? error->message
         : *changes ? changes
                    : "There is nothing to change.",
         changes && *changes);
}

static void apply(const Form *form)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(SondePlan) plan = make_plan(form, &error);
    bool done = plan && sonde_plan_apply(plan, &error);
    g_autofree char *text =
        done ? g_strconcat("Done. ", sonde_plan_advice(plan), nullptr) : g_strdup(error->message);

    show(form, text, false);
    gtk_button_set_label(GTK_BUTTON(gtk_dialog_get_widget_for_response(GTK_DIALOG(form->dialog),
                                                                       GTK_RESPONSE_CANCEL)),
                         "_Close");
}

static void fill(Form *form, GtkGrid *grid)
{
    form->hosts = sonde_ui_form_row(grid, "Host", gtk_combo_box_text_new());
    for (const SondeHost *const *host = sonde_hosts; *host; host++)
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(form->hosts), (*host)->title);
    gtk_combo_box_set_active(GTK_COMBO_BOX(form->hosts), 0);
    form->where = sonde_ui_form_row(grid, "Where", sonde_ui_folder_entry(""));
    form->undo =
        sonde_ui_form_row(grid, "", gtk_check_button_new_with_label("Take Sonde out again"));

    form->preview = sonde_ui_paragraph("", "monospace");
    g_object_set(form->preview, "selectable", TRUE, "yalign", 0.0, "margin", 6, "wrap-mode",
                 PANGO_WRAP_WORD_CHAR, nullptr);
    GtkWidget *scrolled = sonde_ui_scrolled(form->preview);
    g_object_set(scrolled, "shadow-type", GTK_SHADOW_IN, "vexpand", TRUE, nullptr);
    sonde_ui_form_row(grid, "Change", scrolled);

    g_signal_connect_swapped(form->hosts, "changed", G_CALLBACK(preview), form);
    g_signal_connect_swapped(form->where, "changed", G_CALLBACK(preview), form);
    g_signal_connect_swapped(form->undo, "toggled", G_CALLBACK(preview), form);
}

static void run(SondeWindow *window, SondeDocument *document)
{
    GtkGrid *grid;
    g_autoptr(GtkWidget) dialog =
        g_object_ref(sonde_ui_dialog(window, "Integrate", "_Apply", &grid));
    Form form = {dialog};

    gtk_window_set_default_size(GTK_WINDOW(dialog), 820, 480);
    fill(&form, grid);
    preview(&form);
    while (gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT)
        apply(&form);
    gtk_widget_destroy(dialog);
}

const SondeAction sonde_integrate_action = {
    "integrate",
    "Integrate with Tomcat, a Service or Eclipse…",
    SONDE_MENU_TOOLS,
    .run = run,
};
