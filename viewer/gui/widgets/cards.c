/* cards.c: the framed lists of ui.h. */
#include "widgets/ui.h"

typedef struct {
    void (*activate)(GtkWidget *row);
    GtkWidget *title, *subtitle;
} Row;

static void on_activated(GtkListBox *card, GtkWidget *widget)
{
    const Row *row = g_object_get_data(G_OBJECT(widget), "sonde-row");

    row->activate(widget);
}

GtkWidget *sonde_ui_card(void)
{
    GtkWidget *card =
        g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, nullptr);

    sonde_ui_style(card, "sonde-card");
    g_signal_connect(card, "row-activated", G_CALLBACK(on_activated), nullptr);
    return card;
}

void sonde_ui_set_card_row(GtkWidget *row, const char *title, const char *subtitle)
{
    const Row *parts = g_object_get_data(G_OBJECT(row), "sonde-row");

    gtk_label_set_text(GTK_LABEL(parts->title), title);
    gtk_label_set_text(GTK_LABEL(parts->subtitle), subtitle);
    gtk_widget_set_visible(parts->subtitle, subtitle != nullptr);
    sonde_ui_name(row, title);
}

GtkWidget *sonde_ui_card_row(GtkWidget *card, const char *icon, const char *title,
                             const char *subtitle, void (*activate)(GtkWidget *row))
{
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", activate != nullptr,
                                  "can-focus", activate != nullptr, nullptr);
    GtkContainer *box = g_object_new(GTK_TYPE_BOX, "spacing", 12, nullptr);
    GtkContainer *texts = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                       "valign", GTK_ALIGN_CENTER, "hexpand", TRUE, nullptr);
    Row parts = {activate, sonde_ui_paragraph("", activate || subtitle ? nullptr : "dim-label"),
                 sonde_ui_paragraph("", "dim-label")};

    if (icon)
        gtk_container_add(box, gtk_image_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON));
    gtk_container_add(texts, parts.title);
    gtk_container_add(texts, parts.subtitle);
    sonde_ui_style(parts.subtitle, "sonde-small");
    sonde_ui_start_hidden(parts.subtitle);
    gtk_container_add(box, GTK_WIDGET(texts));
    gtk_container_add(GTK_CONTAINER(row), GTK_WIDGET(box));
    g_object_set_data_full(G_OBJECT(row), "sonde-row", g_memdup2(&parts, sizeof parts), g_free);
    sonde_ui_set_card_row(row, title, subtitle);
    gtk_container_add(GTK_CONTAINER(card), row);
    gtk_widget_show_all(row);
    return row;
}

GtkWidget *sonde_ui_column(GtkWidget *page, int width)
{
    GtkWidget *column = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                     "spacing", 12, "margin", 24, nullptr);
    /* A scrolled window asks for no more than its maximum, whatever the texts in it would like. */
    GtkWidget *clamp = g_object_new(
        GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_EXTERNAL, "vscrollbar-policy",
        GTK_POLICY_AUTOMATIC, "min-content-width", width, "halign", GTK_ALIGN_CENTER, nullptr);

    gtk_container_add(GTK_CONTAINER(clamp), column);
    gtk_box_pack_start(GTK_BOX(page), clamp, TRUE, TRUE, 0);
    return column;
}
