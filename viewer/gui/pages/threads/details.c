#include "pages/threads/details.h"

#include "pages/threads/parts.h"
#include "widgets/names.h"
#include "widgets/ui.h"

typedef struct {
    SondeDocument *document;
    GtkWidget *heading, *stacks, *meanwhile;
    SondeTableView *stack, *owners;
} Pane;

static Pane *pane_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "sonde-moment-pane");
}

static char *describe(SondeProfile *profile, const char *thread, const SondeMoment *moment)
{
    if (moment->state == SONDE_STATE_NONE)
        return g_strdup_printf("Nothing is known of %s at that time.", thread);

    g_autofree char *length = sonde_value_format(
        SONDE_COLUMN_DURATION, (double)moment->time.end_ns - (double)moment->time.begin_ns);
    g_autofree char *begin = sonde_value_format(SONDE_COLUMN_TIME, (double)moment->time.begin_ns);
    sonde_profile_lock(profile);
    const char *class = sonde_profile_dictionary(profile)->strings.items[moment->lock_class];
    sonde_profile_unlock(profile);
    return g_strdup_printf("%s  ·  %s%s%s for %s from %s", thread, sonde_state_title(moment->state),
                           moment->lock_class ? " on " : "", moment->lock_class ? class : "",
                           length, begin);
}

static void show_owners(const Pane *pane, const char *waiter, SondeRange time)
{
    g_autoptr(SondeQuery) query = sonde_query_new();

    sonde_query_set_range(query, time);
    sonde_query_set(query, "waiter", waiter);
    sonde_query_set(query, "by-owner", "");
    g_autoptr(SondeTable) table =
        sonde_view_run(sonde_view_find("lock-stacks", nullptr),
                       sonde_document_profile(pane->document), query, nullptr, nullptr);
    sonde_table_view_reset(pane->owners);
    sonde_table_view_set_table(pane->owners, table);
}

void sonde_moment_pane_show(GtkWidget *widget, const SondeThreadLane *lane,
                            const SondeMoment *moment)
{
    const Pane *pane = pane_of(widget);
    g_autofree char *heading = describe(sonde_document_profile(pane->document), lane->name, moment);

    gtk_label_set_text(GTK_LABEL(pane->heading), heading);
    sonde_stack_pane_show(pane->stack, pane->document, moment->stack);
    gtk_widget_set_visible(pane->meanwhile, moment->holds != nullptr);
    if (moment->holds)
        show_owners(pane, lane->name, moment->time);
    gtk_widget_set_visible(widget, TRUE);
}

GtkWidget *sonde_moment_pane_new(SondeDocument *document)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *bar = sonde_ui_toolbar();
    GtkWidget *owners =
        sonde_table_view_new(document, nullptr, "Owners Meanwhile", SONDE_TABLE_NO_SEARCH);
    GtkWidget *close = sonde_ui_icon_button("window-close-symbolic", "Hide the Stack");
    Pane *pane = g_new(Pane, 1);

    *pane = (Pane){document, sonde_ui_label("", "heading"), .owners = SONDE_TABLE_VIEW(owners)};
    g_object_set_data_full(G_OBJECT(box), "sonde-moment-pane", pane, g_free);
    sonde_table_view_set_columns(pane->owners, "owner owner_method wait_ns");
    pane->meanwhile =
        sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, sonde_ui_section("Owners Meanwhile", owners),
                       sonde_stack_pane_of(document, "Owner's Stack", owners, true), 0.58);
    pane->stacks = sonde_ui_split(GTK_ORIENTATION_HORIZONTAL,
                                  sonde_stack_pane_new(document, "Stack", &pane->stack),
                                  pane->meanwhile, 0.28);

    gtk_box_pack_start(GTK_BOX(bar), pane->heading, TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(bar), close);
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(gtk_widget_hide), box);
    gtk_container_add(GTK_CONTAINER(box), bar);
    gtk_box_pack_start(GTK_BOX(box), pane->stacks, TRUE, TRUE, 0);
    sonde_ui_start_hidden(box);
    return box;
}
