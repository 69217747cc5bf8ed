#include "pages/threads/parts.h"

#include <sonde/frames.h>

#include "widgets/paint.h"
#include "widgets/ui.h"

GdkRGBA sonde_state_colour(SondeState state)
{
    /* Places in the palette: green, yellow, red, grey, purple, blue. Idle states are faint. */
    static const struct {
        unsigned place;
        double alpha;
    } looks[SONDE_N_STATES] = {{2, 1}, {6, 1}, {4, 1}, {9, 0.3}, {3, 0.45}, {0, 0.6}};
    GdkRGBA colour = sonde_series_colour(looks[state].place);

    colour.alpha = looks[state].alpha;
    return colour;
}

const char *sonde_state_title(SondeState state)
{
    static const char *const titles[SONDE_N_STATES] = {"Running", "Runnable", "Blocked",
                                                       "Waiting", "Sleeping", "In I/O"};
    return titles[state];
}

static void update_offer(void *bar)
{
    SondeDocument *document = g_object_get_data(bar, "document");
    bool lacks_one = false;

    for (const char *const *mode = g_object_get_data(bar, "modes"); *mode; mode++)
        lacks_one |= !sonde_document_is_recording(document, *mode);
    gtk_widget_set_visible(bar, lacks_one && sonde_document_is_live(document));
}

static void accept_offer(GObject *bar)
{
    sonde_document_command(g_object_get_data(bar, "document"), "start",
                           g_object_get_data(bar, "modes"), nullptr, nullptr);
}

GtkWidget *sonde_offer_modes(SondeDocument *document, const char *const *modes, const char *text,
                             const char *button, GtkWidget *content)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *bar = sonde_ui_toolbar();
    GtkWidget *start = gtk_button_new_with_label(button);

    sonde_ui_style(start, "suggested-action");
    gtk_container_add(GTK_CONTAINER(bar), start);
    gtk_box_pack_start(GTK_BOX(bar), sonde_ui_paragraph(text, "dim-label"), TRUE, TRUE, 0);
    g_object_set_data(G_OBJECT(bar), "document", document);
    g_object_set_data(G_OBJECT(bar), "modes", (void *)modes);
    g_signal_connect_swapped(start, "clicked", G_CALLBACK(accept_offer), bar);
    sonde_ui_start_hidden(bar);
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_STATE, update_offer, bar);
    update_offer(bar);

    gtk_container_add(GTK_CONTAINER(box), bar);
    gtk_box_pack_start(GTK_BOX(box), content, TRUE, TRUE, 0);
    return box;
}

GtkWidget *sonde_stack_pane_new(SondeDocument *document, const char *name, SondeTableView **view)
{
    *view = SONDE_TABLE_VIEW(sonde_table_view_new(document, nullptr, name, SONDE_TABLE_NO_SEARCH));
    return sonde_ui_section(name, GTK_WIDGET(*view));
}

void sonde_stack_pane_show(SondeTableView *view, SondeDocument *document, uint32_t stack)
{
    SondeProfile *profile = sonde_document_profile(document);

    if (GPOINTER_TO_SIZE(g_object_get_data(G_OBJECT(view), "stack")) == (size_t)stack + 1)
        return;
    g_object_set_data(G_OBJECT(view), "stack", GSIZE_TO_POINTER((size_t)stack + 1));
    sonde_profile_lock(profile);
    g_autoptr(SondeTable) table = sonde_frames_table(sonde_profile_dictionary(profile), stack);
    sonde_profile_unlock(profile);
    sonde_table_keep(table, sonde_profile_ref(profile), (GDestroyNotify)sonde_profile_unref);
    sonde_table_view_reset(view);
    sonde_table_view_set_table(view, table);
}

SondeRow *sonde_row_in_focus(SondeTableView *view)
{
    SondeTable *table = sonde_table_view_table(view);
    SondeRow *row = sonde_table_view_selected(view);

    return row || !table || !sonde_table_count(table, nullptr) ? row
                                                               : sonde_table_row(table, nullptr, 0);
}

void sonde_follow_focus(GtkWidget *table, void (*changed)(void *owner), void *owner)
{
    g_signal_connect_object(table, "selected", G_CALLBACK(changed), owner, G_CONNECT_SWAPPED);
    g_signal_connect_object(table, "table-changed", G_CALLBACK(changed), owner, G_CONNECT_SWAPPED);
}

static void follow_row(void *view)
{
    const SondeRow *row = sonde_row_in_focus(g_object_get_data(view, "source"));
    int shift = GPOINTER_TO_INT(g_object_get_data(view, "shift"));

    sonde_stack_pane_show(view, g_object_get_data(view, "document"),
                          row ? (uint32_t)(row->tag >> shift) : 0);
}

GtkWidget *sonde_stack_pane_of(SondeDocument *document, const char *name, GtkWidget *table,
                               bool second)
{
    SondeTableView *view;
    GtkWidget *pane = sonde_stack_pane_new(document, name, &view);

    g_object_set_data(G_OBJECT(view), "document", document);
    g_object_set_data(G_OBJECT(view), "source", table);
    g_object_set_data(G_OBJECT(view), "shift", GINT_TO_POINTER(second ? 32 : 0));
    sonde_table_view_set_measure(view, second ? SONDE_MEASURE_BLAME
                                              : sonde_table_view_measure(SONDE_TABLE_VIEW(table)));
    sonde_follow_focus(table, follow_row, view);
    return pane;
}
