/* locks.c: who waited for whom, above the pairs of stacks behind the row in focus. */
#include "pages/threads/parts.h"
#include "widgets/ui.h"

static void follow_lock(void *view)
{
    static const char *const keys[] = {"class", "waiter", "owner"};
    SondeTableView *locks = g_object_get_data(view, "source");
    const SondeRow *row = sonde_row_in_focus(locks);

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        sonde_feed_set(sonde_table_view_feed(view), keys[i],
                       row ? sonde_table_view_text(locks, row, keys[i]) : nullptr);
}

static void on_grouping_changed(GtkComboBox *combo, SondeTableView *locks)
{
    sonde_table_view_reset(locks);
    sonde_feed_set(sonde_table_view_feed(locks), "by", gtk_combo_box_get_active_id(combo));
}

static GtkWidget *create_toolbar(GtkWidget *locks)
{
    GtkWidget *bar = sonde_ui_toolbar();
    GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT(gtk_combo_box_text_new());

    gtk_combo_box_text_append(combo, "class", "By Class");
    gtk_combo_box_text_append(combo, "waiter", "By Waiter");
    gtk_combo_box_text_append(combo, "owner", "By Owner");
    gtk_combo_box_text_append(combo, "all", "By Class, Waiter and Owner");
    g_signal_connect_object(combo, "changed", G_CALLBACK(on_grouping_changed), locks, 0);
    gtk_combo_box_set_active(GTK_COMBO_BOX(combo), 0);
    sonde_ui_name(combo, "Grouping");
    gtk_container_add(GTK_CONTAINER(bar), GTK_WIDGET(combo));
    return bar;
}

static GtkWidget *create_owners(SondeDocument *document, GtkWidget *locks)
{
    GtkWidget *owners = sonde_table_view_new(document, "locks", "Held By", SONDE_TABLE_NO_SEARCH);

    sonde_feed_set(sonde_table_view_feed(SONDE_TABLE_VIEW(owners)), "by", "owner");
    sonde_table_view_set_columns(SONDE_TABLE_VIEW(owners), "owner wait_ns");
    g_object_set_data(G_OBJECT(owners), "source", locks);
    sonde_follow_focus(locks, follow_lock, owners);
    return sonde_table_view_with_rows(SONDE_TABLE_VIEW(locks), sonde_ui_section("Held By", owners));
}

static GtkWidget *create(SondeDocument *document)
{
    static const char *const modes[] = {"locks", nullptr};

    GtkWidget *locks = sonde_table_view_new(document, "locks", "Contended Locks", 0);
    GtkWidget *pairs = sonde_table_view_new(document, "lock-stacks", "Places", 0);

    sonde_table_view_set_columns(SONDE_TABLE_VIEW(pairs),
                                 "method line owner_method owner_line wait_ns count");

    sonde_table_view_set_measure(SONDE_TABLE_VIEW(pairs), SONDE_MEASURE_LOCKS);
    g_object_set_data(G_OBJECT(pairs), "source", locks);
    sonde_follow_focus(locks, follow_lock, pairs);
    GtkWidget *stacks = sonde_ui_split(
        GTK_ORIENTATION_HORIZONTAL, sonde_stack_pane_of(document, "Waiter's Stack", pairs, false),
        sonde_stack_pane_of(document, "Owner's Stack", pairs, true), 0.5);
    GtkWidget *details =
        sonde_ui_split(GTK_ORIENTATION_VERTICAL, sonde_ui_section("Places", pairs), stacks, 0.4);

    sonde_table_view_with_rows(SONDE_TABLE_VIEW(locks), details);
    GtkWidget *top =
        sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, sonde_ui_under(create_toolbar(locks), locks),
                       create_owners(document, locks), 0.62);
    GtkWidget *box = sonde_ui_split(GTK_ORIENTATION_VERTICAL, top, details, 0.33);
    return sonde_offer_modes(document, modes, "Shows who waited for which lock, and who held it.",
                             "Record Locks", box);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_target(document) ||
           sonde_document_has_measure(document, SONDE_MEASURE_LOCKS);
}

const SondePage sonde_locks_page = {"locks", "Locks", create, applies};
