/* pane.c: the pane under a heap's tables. */
#include "pages/heap/heap-pages.h"
#include "widgets/ui.h"

#define ROWS_IN_A_PAGE "200"

enum {
    CONTENTS,
    PATHS,
    INCOMING,
    RETAINED,
    N_TABS
};

typedef struct {
    GtkWidget *title;
    SondeTableView *tables[N_TABS];
} Pane;

static const char *const selecting_options[] = {"object", "class", "in-package", "loader"};

SondeTableView *sonde_heap_table_new(SondeDocument *document, const char *view, const char *name,
                                     unsigned flags)
{
    SondeTableView *table = SONDE_TABLE_VIEW(sonde_table_view_new(document, view, name, flags));
    SondeFeed *feed = sonde_table_view_feed(table);

    sonde_feed_follow(feed, SONDE_CHANGE_OPTIONS);
    sonde_feed_set(feed, "page", ROWS_IN_A_PAGE);
    return table;
}

void sonde_heap_pane_show(GtkWidget *widget, const char *option, const char *value,
                          const char *title)
{
    Pane *pane = g_object_get_data(G_OBJECT(widget), "pane");

    gtk_label_set_text(GTK_LABEL(pane->title), title);
    gtk_widget_show(widget);
    for (int i = 0; i < N_TABS; i++) {
        SondeFeed *feed = sonde_table_view_feed(pane->tables[i]);
        for (size_t k = 0; k < G_N_ELEMENTS(selecting_options); k++)
            sonde_feed_set(feed, selecting_options[k],
                           g_str_equal(option, selecting_options[k]) ? value : nullptr);
        sonde_table_view_reset(pane->tables[i]);
    }
}

/* Returns the option that selects what the row stands for, and appends its value; or nullptr. */
static const char *describe_row(SondeTableView *table, const SondeRow *row, GString *values)
{
    const int64_t id = sonde_table_view_number(table, row, "id");
    const char *package = sonde_table_view_text(table, row, "package");
    const char *class = sonde_table_view_text(table, row, "class");
    const char *comma = values->len ? "," : "";

    if (id != SONDE_UNKNOWN) {
        g_string_append_printf(values, "%s0x%" G_GINT64_MODIFIER "x", comma, id);
        return g_str_equal(sonde_table_name(sonde_table_view_table(table)), "loaders") ? "loader"
                                                                                       : "object";
    }
    if (!package && !class)
        return nullptr;
    g_string_append_printf(values, "%s%s", comma, package ? package : class);
    return package ? "in-package" : "class";
}

/* Of rows of several sorts, those like the first count. */
static void show_rows(GtkWidget *pane, SondeTableView *table, SondeRow *const *rows, unsigned n)
{
    g_autoptr(GString) values = g_string_new(nullptr);
    const char *option = nullptr, *first_label = nullptr;
    unsigned n_shown = 0;

    for (unsigned i = 0; i < n; i++) {
        const size_t before = values->len;
        const char *own = describe_row(table, rows[i], values);
        if (!own || (option && !g_str_equal(own, option))) {
            g_string_truncate(values, before);
        } else if (!n_shown++) {
            option = own;
            first_label = g_str_equal(own, "class") ? sonde_table_view_text(table, rows[i], "class")
                                                    : rows[i]->cells[0].text;
        }
    }
    g_autofree char *title = n_shown > 1
                                 ? g_strdup_printf("%s and %u more", first_label, n_shown - 1)
                                 : g_strdup(first_label);
    if (option)
        sonde_heap_pane_show(pane, option, values->str, title);
}

static void on_activated(SondeTableView *table, SondeRow *row, GtkWidget *pane)
{
    if (!sonde_table_has_children(sonde_table_view_table(table), row))
        show_rows(pane, table, &row, 1);
}

static void on_selected(SondeTableView *table, SondeRow *row, GtkWidget *pane)
{
    g_autoptr(GPtrArray) rows = sonde_table_view_selection(table);

    show_rows(pane, table, (SondeRow **)rows->pdata, rows->len);
}

static void explain_selected(void *table)
{
    on_selected(table, nullptr, g_object_get_data(table, "heap-pane"));
}

static void on_menu(SondeTableView *table, GtkMenu *menu, SondeRow *row)
{
    g_autoptr(GString) value = g_string_new(nullptr);

    if (row && describe_row(table, row, value))
        sonde_ui_menu_item(menu, "Explore This", explain_selected, table);
}

static void open_single_row(SondeTableView *table)
{
    SondeTable *rows = sonde_table_view_table(table);
    SondeRow *child = rows && sonde_table_count(rows, nullptr) == 1
                          ? sonde_table_row(rows, sonde_table_row(rows, nullptr, 0), 0)
                          : nullptr;

    if (child)
        sonde_table_view_select(table, child);
}

static GtkWidget *create_tabs(SondeDocument *document, Pane *pane, GtkWidget *widget)
{
    static const struct {
        const char *view, *title;
        unsigned flags;
    } tabs[N_TABS] = {{"objects", "Contents"},
                      {"paths", "Paths from Roots", SONDE_TABLE_OPEN_HOT_PATH},
                      {"objects", "Incoming References"},
                      {"retained", "Retained Set"}};
    GtkNotebook *book = g_object_new(GTK_TYPE_NOTEBOOK, "show-border", FALSE, nullptr);

    sonde_ui_style(book, "sonde-views");
    sonde_ui_name(book, "Selection");
    for (int i = 0; i < N_TABS; i++) {
        SondeTableView *table = pane->tables[i] = sonde_heap_table_new(
            document, tabs[i].view, tabs[i].title, tabs[i].flags | SONDE_TABLE_NO_SEARCH);
        g_object_set_data(G_OBJECT(table), "heap-pane", widget);
        sonde_feed_leave_uncompared(sonde_table_view_feed(table));
        g_signal_connect(table, "activated", G_CALLBACK(on_activated), widget);
        g_signal_connect(table, "populate-menu", G_CALLBACK(on_menu), nullptr);
        if (i == CONTENTS || i == INCOMING)
            g_signal_connect(table, "table-changed", G_CALLBACK(open_single_row), nullptr);
        gtk_notebook_append_page(book, GTK_WIDGET(table), gtk_label_new(tabs[i].title));
    }
    sonde_feed_set(sonde_table_view_feed(pane->tables[INCOMING]), "incoming", "");
    gtk_widget_show_all(GTK_WIDGET(book));
    /* Of what grew, the question is who holds it. */
    if (sonde_document_is_comparison(document))
        gtk_notebook_set_current_page(book, PATHS);
    return GTK_WIDGET(book);
}

GtkWidget *sonde_heap_pane_new(SondeDocument *document)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Pane *pane = g_new0(Pane, 1);
    GtkWidget *controls;

    g_object_set_data_full(G_OBJECT(box), "pane", pane, g_free);
    gtk_box_pack_start(
        GTK_BOX(box),
        sonde_ui_tabs_with_controls(GTK_NOTEBOOK(create_tabs(document, pane, box)), &controls),
        TRUE, TRUE, 0);
    pane->title = sonde_ui_label("", "heading");
    g_object_set(pane->title, "margin-top", 5, "max-width-chars", 70, nullptr);
    gtk_container_add(GTK_CONTAINER(controls), pane->title);
    sonde_ui_start_hidden(box);
    return box;
}

GtkWidget *sonde_heap_with_pane(SondeDocument *document, GtkWidget *content, SondeTableView *table)
{
    GtkWidget *pane = sonde_heap_pane_new(document);

    g_signal_connect_object(table, "selected", G_CALLBACK(on_selected), pane, 0);
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, content, pane, 0.55);
}
