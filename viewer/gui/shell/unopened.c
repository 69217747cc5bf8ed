#include "shell/unopened.h"

#include <sonde/jvms.h>

#include "shell/targets.h"
#include "shell/window.h"
#include "widgets/ui.h"

GtkWidget *sonde_opening_new(SondeDocument *document)
{
    g_autofree char *text =
        g_strdup_printf("%s %s…", sonde_document_target(document) ? "Connecting to" : "Opening",
                        sonde_document_title(document));
    GtkWidget *box = sonde_ui_empty_state(nullptr, nullptr, text);
    GtkWidget *spinner =
        g_object_new(GTK_TYPE_SPINNER, "active", TRUE, "height-request", 32, nullptr);

    gtk_container_add_with_properties(GTK_CONTAINER(box), spinner, "position", 0, nullptr);
    return box;
}

static void try_again(void *widget)
{
    SondeWindow *window = sonde_window_of(widget);
    SondeDocument *document = sonde_window_document(window);

    if (sonde_document_target(document))
        sonde_targets_open(window, sonde_document_target(document));
    else
        sonde_window_open_file(window, sonde_document_path(document));
}

static void change_target(void *widget)
{
    g_action_group_activate_action(G_ACTION_GROUP(sonde_window_of(widget)), "connect", nullptr);
}

static void open_choice(GtkWidget *row)
{
    SondeWindow *window = sonde_window_of(row);
    g_autoptr(SondeDocument) document = g_object_ref(sonde_window_document(window));
    SondeTarget target = *sonde_document_target(document);
    int host_length = (int)sonde_target_host_length(&target);
    g_autofree char *name =
        g_strdup_printf("%.*s%s%s", host_length, target.name, host_length ? "/" : "",
                        (char *)g_object_get_data(G_OBJECT(row), "pid"));

    /* The way to the list outlasts the pid. */
    sonde_targets_remember(&target);
    target.name = name;
    sonde_window_close_tab(window);
    sonde_window_open_target(window, &target);
}

static GtkWidget *create_choice(char **jvms)
{
    GtkWidget *page = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *card = sonde_ui_card();
    GtkContainer *column = GTK_CONTAINER(sonde_ui_column(page, 720));

    for (; *jvms; jvms += 2) {
        g_autofree char *process = g_strconcat("Process ", jvms[0], nullptr);
        GtkWidget *row = sonde_ui_card_row(card, "application-x-executable-symbolic", jvms[1],
                                           process, open_choice);

        g_object_set_data_full(G_OBJECT(row), "pid", g_strdup(jvms[0]), g_free);
    }
    sonde_ui_name(card, "JVMs");
    gtk_container_add(column, sonde_ui_label("Choose a JVM", "title"));
    gtk_container_add(column, card);
    return page;
}

GtkWidget *sonde_failure_new(SondeDocument *document)
{
    const SondeTarget *target = sonde_document_target(document);
    g_auto(GStrv) jvms = sonde_jvms_offered(sonde_document_failure(document));

    if (target && *jvms)
        return create_choice(jvms);

    g_autofree char *title = g_strdup_printf("Could not open %s", sonde_document_title(document));
    GtkWidget *failure =
        sonde_ui_empty_state("dialog-warning-symbolic", title, sonde_document_failure(document));
    if (target || sonde_document_path(document))
        sonde_ui_empty_button(failure, "Try Again", try_again, failure);
    if (target && sonde_target_is_remote(target))
        sonde_ui_empty_button(failure, "Change the Address…", change_target, failure);
    return failure;
}
