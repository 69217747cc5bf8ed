#include "shell/status-bar.h"

#include "shell/tabs.h"
#include "widgets/names.h"
#include "widgets/ui.h"

static SondeDocument *document_of(void *widget)
{
    return g_object_get_data(widget, "document");
}

static void remove_filter(GtkWidget *chip, SondeDocument *document)
{
    const char *option = g_object_get_data(G_OBJECT(chip), "option");

    sonde_document_toggle_option(document, option, g_object_get_data(G_OBJECT(chip), "value"));
}

static void remove_range(GtkWidget *chip, SondeDocument *document)
{
    sonde_document_set_range(document, SONDE_RANGE_ALL);
}

static void remove_zoom(GtkWidget *chip, SondeDocument *document)
{
    sonde_document_set_zoom(document, SONDE_RANGE_ALL);
}

static void zoom_to_range(GtkWidget *button, SondeDocument *document)
{
    sonde_document_set_zoom(document, sonde_document_range(document));
}

static GtkWidget *add_chip(GtkWidget *chips, const char *text,
                           void (*remove)(GtkWidget *chip, SondeDocument *document))
{
    GtkWidget *chip = g_object_new(GTK_TYPE_BUTTON, "tooltip-text", "Remove this filter", nullptr);
    GtkContainer *box = g_object_new(GTK_TYPE_BOX, "spacing", 4, nullptr);

    gtk_container_add(box, sonde_ui_label(text, nullptr));
    gtk_container_add(box,
                      gtk_image_new_from_icon_name("window-close-symbolic", GTK_ICON_SIZE_MENU));
    gtk_container_add(GTK_CONTAINER(chip), GTK_WIDGET(box));
    sonde_ui_style(chip, "sonde-chip");
    sonde_ui_name(chip, text);
    g_signal_connect(chip, "clicked", G_CALLBACK(remove), document_of(chips));
    gtk_container_add(GTK_CONTAINER(chips), chip);
    return chip;
}

static char *format_range(const char *title, SondeRange range)
{
    g_autofree char *begin = sonde_value_format(SONDE_COLUMN_TIME, range.begin_ns);
    g_autofree char *end = sonde_value_format(SONDE_COLUMN_TIME, range.end_ns);

    return g_strdup_printf("%s: %s – %s", title, begin, end);
}

static void add_time_chips(GtkWidget *chips, SondeRange zoom, SondeRange range)
{
    if (!sonde_range_is_all(zoom)) {
        g_autofree char *text = format_range("Zoom", zoom);
        add_chip(chips, text, remove_zoom);
    }
    if (sonde_range_is_all(range))
        return;

    g_autofree char *text = format_range("Range", range);
    GtkWidget *button = gtk_button_new_with_label("Zoom to Range");

    add_chip(chips, text, remove_range);
    gtk_button_set_relief(GTK_BUTTON(button), GTK_RELIEF_NONE);
    g_signal_connect(button, "clicked", G_CALLBACK(zoom_to_range), document_of(chips));
    gtk_container_add(GTK_CONTAINER(chips), button);
}

static void update_chips(void *chips)
{
    SondeDocument *document = document_of(chips);
    const SondeQuery *query = sonde_document_query(document);

    sonde_ui_remove_children(chips);
    add_time_chips(chips, sonde_document_zoom(document), sonde_document_range(document));
    for (const SondeFilter *filter = sonde_filters; filter->option; filter++) {
        for (const char *const *value = sonde_query_get_all(query, filter->option); *value;
             value++) {
            g_autofree char *text = g_strdup_printf("%s: %s", filter->title, *value);
            GObject *chip = G_OBJECT(add_chip(chips, text, remove_filter));

            g_object_set_data(chip, "option", (void *)filter->option);
            g_object_set_data_full(chip, "value", g_strdup(*value), g_free);
        }
    }
    gtk_widget_show_all(chips);
}

static void update_state(void *label)
{
    SondeDocument *document = document_of(label);
    SondeRange span = sonde_document_span(document);
    g_autofree char *state = sonde_tabs_describe(document);
    g_autofree char *length = sonde_length_format((double)span.end_ns - (double)span.begin_ns);
    g_autofree char *text = g_strconcat(
        state,
        span.end_ns > span.begin_ns && !sonde_document_is_comparison(document) ? " · " : nullptr,
        length, nullptr);

    gtk_label_set_text(label, text);
}

GtkWidget *sonde_status_bar_new(SondeDocument *document)
{
    GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *chips =
        g_object_new(GTK_TYPE_BOX, "spacing", 6, "valign", GTK_ALIGN_CENTER, nullptr);
    GtkWidget *scrolled =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "vscrollbar-policy", GTK_POLICY_NEVER,
                     "hscrollbar-policy", GTK_POLICY_EXTERNAL, "child", chips, nullptr);
    GtkWidget *state = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, nullptr);

    sonde_ui_style(bar, "sonde-status");
    sonde_ui_style(bar, "sonde-small");
    sonde_ui_style(chips, "sonde-controls");
    sonde_ui_style(state, "dim-label");
    gtk_box_pack_start(GTK_BOX(bar), scrolled, TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(bar), state);
    g_object_set_data(G_OBJECT(chips), "document", document);
    g_object_set_data(G_OBJECT(state), "document", document);
    sonde_document_observe(document, SONDE_CHANGE_QUERY | SONDE_CHANGE_ZOOM, update_chips, chips);
    sonde_document_observe(document, SONDE_CHANGE_DATA, update_state, state);
    update_state(state);
    return bar;
}
