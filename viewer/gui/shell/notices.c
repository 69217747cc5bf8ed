#include "shell/notices.h"

#include "widgets/ui.h"

enum {
    MAX_BARS = 3
};

typedef struct {
    SondeDocument *document;
    GtkWidget *messages;
    GtkWidget *connection; /* the bar about a lost connection, or nullptr */
    GHashTable *told;      /* what the recording says is shown once */
} Notices;

static Notices *notices_of(void *widget)
{
    return g_object_get_data(widget, "sonde-notices");
}

static void notices_free(void *data)
{
    Notices *notices = data;

    g_hash_table_unref(notices->told);
    g_free(notices);
}

static GtkWidget *create_bar(GtkMessageType type, const char *text)
{
    GtkInfoBar *bar =
        g_object_new(GTK_TYPE_INFO_BAR, "message-type", type, "show-close-button", TRUE, nullptr);
    GtkWidget *label = sonde_ui_paragraph(text, nullptr);

    g_object_set(label, "selectable", TRUE, "can-focus", FALSE, "hexpand", TRUE, nullptr);
    gtk_container_add(GTK_CONTAINER(gtk_info_bar_get_content_area(bar)), label);
    g_signal_connect(bar, "response", G_CALLBACK(gtk_widget_destroy), nullptr);
    gtk_widget_show_all(GTK_WIDGET(bar));
    return GTK_WIDGET(bar);
}

static void on_notice(GtkWidget *widget, GtkMessageType type, const char *text)
{
    GtkContainer *messages = GTK_CONTAINER(notices_of(widget)->messages);
    g_autoptr(GList) bars = gtk_container_get_children(messages);

    if (g_list_length(bars) >= MAX_BARS)
        gtk_widget_destroy(bars->data);
    gtk_container_add(messages, create_bar(type, text));
}

static void on_task(GtkWidget *widget, GtkWidget *bar)
{
    gtk_container_add(GTK_CONTAINER(widget), bar);
}

static void show_notes(void *widget)
{
    Notices *notices = notices_of(widget);
    g_autoptr(GArray) warnings = sonde_profile_warnings(sonde_document_profile(notices->document));
    g_autoptr(GString) news = g_string_new(nullptr);

    for (unsigned i = 0; i < warnings->len; i++) {
        const SondeProperty *warning = &g_array_index(warnings, SondeProperty, i);

        if (g_hash_table_add(notices->told, g_strdup(warning->key)))
            g_string_append_printf(news, "%s%s", news->len ? "\n" : "", warning->value);
    }
    if (news->len)
        sonde_document_notify(notices->document, GTK_MESSAGE_WARNING, "%s", news->str);
}

static void show_connection(void *widget)
{
    Notices *notices = notices_of(widget);
    SondeDocumentState state = sonde_document_state(notices->document);
    const char *failure = sonde_document_failure(notices->document);
    g_autofree char *lost =
        g_strconcat("The connection was lost. Trying again… ", failure, nullptr);

    if (notices->connection)
        gtk_widget_destroy(notices->connection);
    if (state == SONDE_DOCUMENT_RECONNECTING)
        notices->connection = create_bar(GTK_MESSAGE_WARNING, lost);
    else if (state == SONDE_DOCUMENT_ENDED)
        notices->connection =
            create_bar(GTK_MESSAGE_INFO,
                       "The application has ended, or its agent was detached. What it "
                       "recorded stays here until you close this tab, and Snapshot saves it.");
    else
        return;
    g_signal_connect(notices->connection, "destroy", G_CALLBACK(gtk_widget_destroyed),
                     &notices->connection);
    gtk_container_add(widget, notices->connection);
}

GtkWidget *sonde_notices_new(SondeDocument *document)
{
    GtkWidget *widget = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Notices *notices = g_new0(Notices, 1);

    notices->document = document;
    notices->messages = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    notices->told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_object_set_data_full(G_OBJECT(widget), "sonde-notices", notices, notices_free);
    gtk_container_add(GTK_CONTAINER(widget), notices->messages);
    g_signal_connect_object(document, "notice", G_CALLBACK(on_notice), widget, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "task", G_CALLBACK(on_task), widget, G_CONNECT_SWAPPED);
    sonde_document_observe(document, SONDE_CHANGE_DATA, show_notes, widget);
    sonde_document_observe(document, SONDE_CHANGE_STATE, show_connection, widget);
    return widget;
}
