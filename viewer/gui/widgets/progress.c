#include "widgets/progress.h"

#include "widgets/ui.h"

GtkWidget *sonde_progress_bar_new(GCancellable *cancel)
{
    GtkWidget *row = sonde_ui_toolbar();
    GtkWidget *label = sonde_ui_label("", nullptr);
    GtkWidget *bar = gtk_progress_bar_new();

    gtk_widget_set_valign(bar, GTK_ALIGN_CENTER);
    gtk_box_pack_start(GTK_BOX(row), label, FALSE, FALSE, 0);
    gtk_box_pack_start(GTK_BOX(row), bar, TRUE, TRUE, 6);
    if (cancel) {
        GtkWidget *button = gtk_button_new_with_label("Cancel");
        g_signal_connect_object(button, "clicked", G_CALLBACK(g_cancellable_cancel), cancel,
                                G_CONNECT_SWAPPED);
        gtk_container_add(GTK_CONTAINER(row), button);
    }
    g_object_set_data_full(G_OBJECT(row), "label", g_object_ref(label), g_object_unref);
    g_object_set_data_full(G_OBJECT(row), "bar", g_object_ref(bar), g_object_unref);
    sonde_ui_start_hidden(row);
    return row;
}

void sonde_progress_bar_update(GtkWidget *row, const char *text, double fraction)
{
    GtkProgressBar *bar = g_object_get_data(G_OBJECT(row), "bar");

    gtk_widget_set_visible(row, text != nullptr);
    if (!text)
        return;
    gtk_label_set_text(g_object_get_data(G_OBJECT(row), "label"), *text ? text : "Working…");
    if (fraction < 0)
        gtk_progress_bar_pulse(bar);
    else
        gtk_progress_bar_set_fraction(bar, fraction);
}
