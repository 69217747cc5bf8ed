#include "pages/stack-controls.h"

#include "widgets/ui.h"

static SondeDocument *document_of(void *widget)
{
    return g_object_get_data(widget, "document");
}

static GtkWidget *with_document(void *widget, SondeDocument *document, const char *option)
{
    g_object_set_data(widget, "document", document);
    g_object_set_data(widget, "option", (void *)option);
    return widget;
}

static void on_measure_chosen(GtkComboBox *combo)
{
    const char *name = gtk_combo_box_get_active_id(combo);

    if (name)
        sonde_document_set_measure(document_of(combo), sonde_measure_find(name));
}

static void update_measures(void *combo)
{
    SondeDocument *document = document_of(combo);
    SondeMeasure chosen = sonde_document_measure(document);
    unsigned offered = 1u << chosen;

    for (int measure = 0; measure < SONDE_N_MEASURES; measure++)
        offered |= (unsigned)sonde_document_has_measure(document, measure) << measure;

    g_signal_handlers_block_by_func(combo, on_measure_chosen, nullptr);
    if (offered != GPOINTER_TO_UINT(g_object_get_data(combo, "offered"))) {
        g_object_set_data(combo, "offered", GUINT_TO_POINTER(offered));
        gtk_combo_box_text_remove_all(combo);
        for (int i = 0; i < SONDE_N_MEASURES; i++)
            if (offered & 1u << i)
                gtk_combo_box_text_append(combo, sonde_measures[i].name, sonde_measures[i].title);
    }
    gtk_combo_box_set_active_id(combo, sonde_measures[chosen].name);
    g_signal_handlers_unblock_by_func(combo, on_measure_chosen, nullptr);
    gtk_widget_set_visible(combo, offered != 1u << SONDE_MEASURE_CPU);
}

/* Chooses among the measures that were recorded. Hidden while there is only one. */
static GtkWidget *measure_switch_new(SondeDocument *document)
{
    GtkWidget *combo = with_document(gtk_combo_box_text_new(), document, nullptr);

    sonde_ui_name(combo, "Measure");
    sonde_ui_start_hidden(combo);
    g_signal_connect(combo, "changed", G_CALLBACK(on_measure_chosen), nullptr);
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_OPTIONS, update_measures,
                           combo);
    update_measures(combo);
    return combo;
}

static void update_flag(void *check)
{
    gtk_toggle_button_set_active(
        check, sonde_document_has_flag(document_of(check), g_object_get_data(check, "option")));
}

static void on_flag_toggled(void *check)
{
    const char *flag = g_object_get_data(check, "option");

    if (sonde_document_has_flag(document_of(check), flag) != gtk_toggle_button_get_active(check))
        sonde_document_toggle_flag(document_of(check), flag);
}

static GtkWidget *flag_new(SondeDocument *document, const char *flag, const char *title)
{
    GtkWidget *check = with_document(gtk_check_button_new_with_label(title), document, flag);

    update_flag(check);
    g_signal_connect(check, "toggled", G_CALLBACK(on_flag_toggled), nullptr);
    sonde_document_observe(document, SONDE_CHANGE_OPTIONS, update_flag, check);
    return check;
}

static void add_flag(GtkGrid *form, SondeDocument *document, const char *flag, const char *title)
{
    gtk_grid_attach_next_to(form, flag_new(document, flag, title), nullptr, GTK_POS_BOTTOM, 2, 1);
}

static void on_filter_entered(void *entry)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_entry_get_text(entry)));

    if (*text)
        sonde_document_add_option(document_of(entry), g_object_get_data(entry, "option"), text);
    gtk_entry_set_text(entry, "");
}

static void on_filter_entered_by_key(GtkWidget *entry)
{
    gtk_widget_hide(gtk_widget_get_ancestor(entry, GTK_TYPE_POPOVER));
}

static void add_filter(GtkGrid *form, SondeDocument *document, const char *option,
                       const char *title, const char *example)
{
    GtkWidget *entry = with_document(gtk_entry_new(), document, option);

    g_object_set(entry, "placeholder-text", example, "width-chars", 22, nullptr);
    g_signal_connect(entry, "activate", G_CALLBACK(on_filter_entered_by_key), nullptr);
    g_signal_connect(entry, "unmap", G_CALLBACK(on_filter_entered), nullptr);
    sonde_ui_form_row(form, title, entry);
    gtk_entry_set_activates_default(GTK_ENTRY(entry), FALSE);
}

/* A button that opens the options and filters of the stack views. */
static GtkWidget *filter_button_new(SondeDocument *document)
{
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "label", "Filter", nullptr);
    GtkWidget *popover = gtk_popover_new(button);
    GtkGrid *form =
        g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, "margin", 12, nullptr);

    add_filter(form, document, "package", "Only package", "com.shop");
    add_filter(form, document, "library", "Fold package", "org.apache");
    add_filter(form, document, "thread", "Only threads", "http-*");
    add_flag(form, document, "fold", "Fold library frames");
    add_flag(form, document, "by-thread", "Group by thread");
    add_flag(form, document, "invert", "Invert: start from where the time is spent");

    gtk_container_add(GTK_CONTAINER(popover), GTK_WIDGET(form));
    gtk_widget_show_all(GTK_WIDGET(form));
    gtk_menu_button_set_popover(GTK_MENU_BUTTON(button), popover);
    sonde_ui_name(button, "Filter");
    return button;
}

static GtkWidget *create_pane_toggle(GtkWidget *pane)
{
    GtkWidget *icon =
        gtk_image_new_from_icon_name("sidebar-show-right-symbolic", GTK_ICON_SIZE_MENU);
    GtkWidget *toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "image", icon, "active", TRUE,
                                     "tooltip-text", "Hot Spots, Callers and Callees", nullptr);

    sonde_ui_name(toggle, "Side Pane");
    g_object_bind_property(toggle, "active", pane, "visible", G_BINDING_DEFAULT);
    return toggle;
}

GtkWidget *sonde_stack_views_new(SondeDocument *document, const SondePage *const *views)
{
    GtkWidget *pager = sonde_pager_new(document, "cpu", views);
    GtkWidget *pane = sonde_method_pane_new(document);

    if (sonde_document_is_comparison(document)) {
        GtkWidget *shares = flag_new(document, "normalize", "Compare Shares");
        gtk_widget_set_tooltip_text(shares, "Scale both sides to the same total");
        sonde_pager_add_control(pager, shares);
    }
    sonde_pager_add_control(pager, measure_switch_new(document));
    sonde_pager_add_control(pager, filter_button_new(document));
    sonde_pager_add_control(pager, create_pane_toggle(pane));
    return sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, pager, pane, 0.68);
}

bool sonde_has_stacks(SondeDocument *document)
{
    for (int measure = 0; measure < SONDE_N_MEASURES; measure++)
        if (sonde_document_has_measure(document, measure))
            return true;
    return false;
}
