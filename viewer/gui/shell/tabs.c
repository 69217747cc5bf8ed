#include "shell/tabs.h"

#include "widgets/ui.h"

enum {
    SURELY_WHOLE = 30
}; /* characters of a title */

typedef struct {
    GtkWidget *row, *content, *icon, *title, *subtitle;
    SondeDocument *document; /* or nullptr */
} Tab;

static Tab *tab_of(void *row_or_content)
{
    return g_object_get_data(row_or_content, "sonde-tab");
}

static void on_selected(GtkListBox *tabs, GtkListBoxRow *row, GtkStack *stack)
{
    if (row)
        gtk_stack_set_visible_child(stack, tab_of(row)->content);
}

GtkWidget *sonde_tabs_new(GtkStack *stack)
{
    GtkWidget *tabs = gtk_list_box_new();

    gtk_list_box_set_selection_mode(GTK_LIST_BOX(tabs), GTK_SELECTION_BROWSE);
    sonde_ui_style(tabs, "sonde-tabs");
    sonde_ui_name(tabs, "Tabs");
    g_object_set_data(G_OBJECT(tabs), "stack", stack);
    g_signal_connect_object(tabs, "row-selected", G_CALLBACK(on_selected), stack, 0);
    return tabs;
}

void sonde_tabs_turn_to(GtkWidget *tabs, GtkWidget *content)
{
    gtk_list_box_select_row(GTK_LIST_BOX(tabs), GTK_LIST_BOX_ROW(tab_of(content)->row));
}

void sonde_tabs_turn_by(GtkWidget *tabs, int steps)
{
    GtkListBox *list = GTK_LIST_BOX(tabs);
    g_autoptr(GList) rows = gtk_container_get_children(GTK_CONTAINER(tabs));
    int n = g_list_length(rows), index = g_list_index(rows, gtk_list_box_get_selected_row(list));

    gtk_list_box_select_row(list, g_list_nth_data(rows, (index + steps + n) % n));
}

static void close_tab(GtkListBoxRow *row)
{
    if (gtk_list_box_row_get_index(row) > 0)
        gtk_widget_destroy(tab_of(row)->content);
}

static void remove_row(GtkWidget *row)
{
    GtkWidget *tabs = gtk_widget_get_parent(row);

    if (tabs && gtk_widget_get_mapped(tabs) && gtk_list_box_row_is_selected(GTK_LIST_BOX_ROW(row)))
        sonde_tabs_turn_by(tabs, -1);
    gtk_widget_destroy(row);
}

void sonde_tabs_close_current(GtkWidget *tabs)
{
    close_tab(gtk_list_box_get_selected_row(GTK_LIST_BOX(tabs)));
}

static const char *title_of(Tab *tab)
{
    return atk_object_get_name(gtk_widget_get_accessible(tab->title));
}

const char *sonde_tabs_current_title(GtkWidget *tabs)
{
    GtkListBoxRow *row = gtk_list_box_get_selected_row(GTK_LIST_BOX(tabs));

    return row ? title_of(tab_of(row)) : "";
}

/* Lets a line end between the words of "big_HeapDump.sonde", which Pango takes for one. */
static char *with_breaks(const char *name)
{
    GString *text = g_string_new(nullptr);

    for (const char *at = name; *at; at++) {
        if (at > name && (at[-1] == '_' || (*at == '.' && g_ascii_isalpha(at[1])) ||
                          (g_ascii_islower(at[-1]) && g_ascii_isupper(*at))))
            g_string_append(text, "\u200b");
        g_string_append_c(text, *at);
    }
    return g_string_free(text, FALSE);
}

static void label_tab(Tab *tab, const char *icon, const char *title, const char *subtitle)
{
    if (g_strcmp0(title_of(tab), title) == 0 &&
        g_strcmp0(gtk_label_get_text(GTK_LABEL(tab->subtitle)), subtitle) == 0)
        return;

    g_autofree char *breakable = with_breaks(title);
    gtk_image_set_from_icon_name(GTK_IMAGE(tab->icon), icon, GTK_ICON_SIZE_BUTTON);
    gtk_label_set_text(GTK_LABEL(tab->title), breakable);
    sonde_ui_name(tab->title, title);
    gtk_label_set_text(GTK_LABEL(tab->subtitle), subtitle);
    gtk_widget_set_visible(tab->subtitle, subtitle != nullptr);
    gtk_widget_set_tooltip_text(tab->row,
                                g_utf8_strlen(title, -1) > SURELY_WHOLE ? title : nullptr);
    sonde_ui_name(tab->row, title);
}

static GtkWidget *lay_out(Tab *tab, bool can_close)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *texts = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                    GTK_ALIGN_CENTER, "margin-start", 8, "hexpand", TRUE, nullptr);

    tab->icon = gtk_image_new();
    tab->title = sonde_ui_paragraph("", nullptr);
    tab->subtitle = sonde_ui_paragraph("", "dim-label");
    g_object_set(tab->title, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "lines", 4, nullptr);
    sonde_ui_style(tab->subtitle, "sonde-small");
    sonde_ui_start_hidden(tab->subtitle);
    gtk_container_add(GTK_CONTAINER(texts), tab->title);
    gtk_container_add(GTK_CONTAINER(texts), tab->subtitle);
    gtk_container_add(GTK_CONTAINER(box), tab->icon);
    gtk_container_add(GTK_CONTAINER(box), texts);
    if (can_close) {
        GtkWidget *close = sonde_ui_icon_button("window-close-symbolic", "Close Tab");

        g_object_set(close, "relief", GTK_RELIEF_NONE, "valign", GTK_ALIGN_CENTER, nullptr);
        g_signal_connect_swapped(close, "clicked", G_CALLBACK(close_tab), tab->row);
        gtk_container_add(GTK_CONTAINER(box), close);
    }
    return box;
}

void sonde_tabs_add(GtkWidget *tabs, GtkWidget *content, const char *icon, const char *title,
                    const char *subtitle)
{
    Tab *tab = g_new0(Tab, 1);
    bool is_first = !gtk_list_box_get_row_at_index(GTK_LIST_BOX(tabs), 0);

    tab->row = gtk_list_box_row_new();
    tab->content = content;
    g_object_set_data_full(G_OBJECT(tab->row), "sonde-tab", tab, g_free);
    g_object_set_data(G_OBJECT(content), "sonde-tab", tab);
    gtk_container_add(GTK_CONTAINER(tab->row), lay_out(tab, !is_first));
    label_tab(tab, icon, title, subtitle);
    gtk_widget_show_all(tab->row);
    gtk_widget_show_all(content);
    gtk_container_add(GTK_CONTAINER(tabs), tab->row);
    gtk_container_add(g_object_get_data(G_OBJECT(tabs), "stack"), content);
    g_signal_connect_object(content, "destroy", G_CALLBACK(remove_row), tab->row,
                            G_CONNECT_SWAPPED);
    sonde_tabs_turn_to(tabs, content);
}

char *sonde_tabs_describe(SondeDocument *document)
{
    static const char *const states[] = {
        [SONDE_DOCUMENT_OPENING] = "Opening…",
        [SONDE_DOCUMENT_FAILED] = "Could not open",
        [SONDE_DOCUMENT_SAVED] = "Snapshot",
        [SONDE_DOCUMENT_LIVE] = "Live",
        [SONDE_DOCUMENT_RECONNECTING] = "Reconnecting…",
        [SONDE_DOCUMENT_ENDED] = "Ended",
    };

    if (sonde_document_is_comparison(document) &&
        sonde_document_state(document) == SONDE_DOCUMENT_SAVED)
        return g_strdup("Comparison");
    if (sonde_document_state(document) == SONDE_DOCUMENT_FAILED && sonde_document_target(document))
        return g_strdup("Not connected");
    if (sonde_document_is_paused(document))
        return g_strdup("Paused");
    if (sonde_document_is_recording(document, nullptr)) {
        GString *text = g_string_new("Recording ");
        g_string_replace(g_string_append(text, sonde_document_property(document, "recording")), ",",
                         ", ", 0);
        return g_string_free(text, FALSE);
    }
    if (sonde_document_has_heap(document))
        return g_strdup("Heap snapshot");
    return g_strdup(states[sonde_document_state(document)]);
}

static void update_document_tab(void *row)
{
    Tab *tab = tab_of(row);
    SondeDocument *document = tab->document;
    bool is_recording = sonde_document_is_recording(document, nullptr);
    g_autofree char *state = sonde_tabs_describe(document);
    const char *icon = sonde_document_failure(document)         ? "dialog-warning-symbolic"
                       : sonde_document_is_comparison(document) ? "view-dual-symbolic"
                       : sonde_document_path(document)          ? "camera-photo-symbolic"
                                                                : "media-record-symbolic";

    label_tab(tab, icon, sonde_document_title(document), state);
    sonde_ui_set_style(tab->icon, "sonde-recording", is_recording);
    sonde_ui_set_style(tab->icon, "sonde-live", sonde_document_is_live(document) && !is_recording);
}

void sonde_tabs_add_document(GtkWidget *tabs, GtkWidget *content, SondeDocument *document)
{
    sonde_tabs_add(tabs, content, nullptr, sonde_document_title(document), nullptr);

    Tab *tab = tab_of(content);
    tab->document = document;
    sonde_document_observe(document, SONDE_CHANGE_STATE | SONDE_CHANGE_DATA, update_document_tab,
                           tab->row);
    update_document_tab(tab->row);
}
