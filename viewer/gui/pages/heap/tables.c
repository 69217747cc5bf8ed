/* tables.c: the tabs that list a heap's classes, objects, threads and waste. */
#include "pages/heap/heap-pages.h"
#include "widgets/pager.h"
#include "widgets/ui.h"

static void on_scope_chosen(GtkComboBox *combo, SondeDocument *document)
{
    sonde_document_set_option(document, "scope", gtk_combo_box_get_active_id(combo));
}

GtkWidget *sonde_scope_switch_new(SondeDocument *document)
{
    static const char *const scopes[][2] = {
        {"strong", "Strongly reachable"}, {"soft", "Softly reachable"},
        {"weak", "Weakly reachable"},     {"finalizable", "Awaiting finalization"},
        {"unreachable", "Unreachable"},   {"all", "All objects"}};
    GtkWidget *combo = gtk_combo_box_text_new();

    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), scopes[i][0], scopes[i][1]);
    gtk_combo_box_set_active(GTK_COMBO_BOX(combo), 0);
    sonde_ui_name(combo, "Scope");
    g_signal_connect(combo, "changed", G_CALLBACK(on_scope_chosen), document);
    return combo;
}

static void on_grouping_chosen(GtkToggleButton *button, SondeTableView *table)
{
    if (gtk_toggle_button_get_active(button))
        sonde_feed_set_view(sonde_table_view_feed(table),
                            g_object_get_data(G_OBJECT(button), "view"));
}

static GtkWidget *create_grouping_switch(SondeTableView *table)
{
    static const char *const groupings[][2] = {
        {"classes", "By Class"}, {"packages", "By Package"}, {"loaders", "By Class Loader"}};
    GtkWidget *toolbar = sonde_ui_toolbar(), *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *button = nullptr;

    for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++) {
        button =
            gtk_radio_button_new_with_label_from_widget(GTK_RADIO_BUTTON(button), groupings[i][1]);
        gtk_toggle_button_set_mode(GTK_TOGGLE_BUTTON(button), FALSE);
        g_object_set_data(G_OBJECT(button), "view", (void *)groupings[i][0]);
        g_signal_connect_object(button, "toggled", G_CALLBACK(on_grouping_chosen), table, 0);
        gtk_container_add(GTK_CONTAINER(box), button);
    }
    sonde_ui_style(box, "linked");
    gtk_container_add(GTK_CONTAINER(toolbar), box);
    return toolbar;
}

static void on_early_classes(void *table, void *result, const GError *error)
{
    if (result && !sonde_table_view_table(table))
        sonde_table_view_set_table(table, result);
}

static GtkWidget *create_classes(SondeDocument *document)
{
    SondeTableView *table = sonde_heap_table_new(document, "classes", "Classes",
                                                 SONDE_TABLE_MULTIPLE | SONDE_TABLE_SELECT_FIRST);
    SondeFeed *early = sonde_feed_new(document, "classes", on_early_classes, table);

    sonde_feed_follow(early, 0);
    sonde_feed_set(early, "early", "");
    return sonde_heap_with_pane(
        document, sonde_ui_under(create_grouping_switch(table), GTK_WIDGET(table)), table);
}

static GtkWidget *create_biggest(SondeDocument *document)
{
    SondeTableView *table = sonde_heap_table_new(document, "dominators", "Biggest Objects",
                                                 SONDE_TABLE_OPEN_DOMINANT | SONDE_TABLE_MULTIPLE |
                                                     SONDE_TABLE_SELECT_FIRST);

    return sonde_heap_with_pane(document, GTK_WIDGET(table), table);
}

typedef struct {
    SondeTableView *table;
    GtkComboBox *by;
    GtkEntry *entry;
} Finder;

static void find(Finder *finder)
{
    static const char *const options[] = {"class", "string", "object"};
    SondeFeed *feed = sonde_table_view_feed(finder->table);
    const char *text = gtk_entry_get_text(finder->entry);

    for (int i = 0; i < (int)G_N_ELEMENTS(options); i++)
        sonde_feed_set(feed, options[i],
                       i == gtk_combo_box_get_active(finder->by) ? text : nullptr);
    sonde_feed_set_enabled(feed, *text);
    if (!*text)
        sonde_table_view_set_message(finder->table,
                                     "Find objects by their class, such as HashMap or com.shop.*, "
                                     "by the text of a string, or by their id.");
}

static GtkWidget *create_objects(SondeDocument *document)
{
    GtkWidget *toolbar = sonde_ui_toolbar();
    Finder *finder = g_new(Finder, 1);

    *finder = (Finder){sonde_heap_table_new(document, "objects", "Objects",
                                            SONDE_TABLE_MULTIPLE | SONDE_TABLE_NO_SEARCH |
                                                SONDE_TABLE_SELECT_FIRST),
                       GTK_COMBO_BOX(gtk_combo_box_text_new()), GTK_ENTRY(gtk_search_entry_new())};
    sonde_ui_keep(finder->table, finder, g_free);
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(finder->by), "Class");
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(finder->by), "String");
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(finder->by), "Id");
    gtk_combo_box_set_active(finder->by, 0);
    gtk_entry_set_width_chars(finder->entry, 40);
    sonde_ui_name(finder->by, "Find By");
    sonde_ui_name(finder->entry, "Find Objects");
    g_signal_connect_swapped(finder->by, "changed", G_CALLBACK(find), finder);
    g_signal_connect_swapped(finder->entry, "search-changed", G_CALLBACK(find), finder);
    gtk_container_add(GTK_CONTAINER(toolbar), GTK_WIDGET(finder->by));
    gtk_container_add(GTK_CONTAINER(toolbar), GTK_WIDGET(finder->entry));
    g_signal_connect(finder->entry, "map", G_CALLBACK(gtk_widget_grab_focus), nullptr);
    find(finder);
    return sonde_heap_with_pane(document, sonde_ui_under(toolbar, GTK_WIDGET(finder->table)),
                                finder->table);
}

static GtkWidget *create_locals(SondeDocument *document)
{
    SondeTableView *table =
        sonde_heap_table_new(document, "locals", "Stacks", SONDE_TABLE_SELECT_FIRST);

    return sonde_heap_with_pane(document, GTK_WIDGET(table), table);
}

static GtkWidget *create_inspections(SondeDocument *document)
{
    SondeTableView *table = sonde_heap_table_new(document, "inspections", "Inspections", 0);

    sonde_feed_set(sonde_table_view_feed(table), "cases", "");
    sonde_table_view_set_columns(table, "subject advice objects wasted_bytes");
    return sonde_heap_with_pane(document, GTK_WIDGET(table), table);
}

const SondePage sonde_heap_classes_page = {"classes", "Classes", create_classes,
                                           sonde_document_has_heap};
const SondePage sonde_biggest_page = {"biggest", "Biggest Objects", create_biggest,
                                      sonde_document_has_heap};
const SondePage sonde_objects_page = {"objects", "Objects", create_objects,
                                      sonde_document_has_heap};
const SondePage sonde_locals_page = {"stacks", "Stacks", create_locals, sonde_document_has_heap};
const SondePage sonde_inspections_page = {"inspections", "Inspections", create_inspections,
                                          sonde_document_has_heap};
