/* compare.c: the pages of a comparison. */
#include "pages/stack-controls.h"
#include "widgets/names.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

extern const SondePage sonde_flame_page, sonde_tree_page, sonde_methods_page;

static char *describe_totals(SondeTable *table, const char *title)
{
    int column = sonde_table_weight_column(table);

    if (column < 0)
        return g_strdup(title);

    SondeColumnType type = sonde_table_columns(table, NULL)[column].type;
    double before = sonde_table_total(table, column), after = sonde_table_total(table, column + 1);
    g_autofree char *from = sonde_value_format(type, before);
    if (type == SONDE_COLUMN_COUNT)
        title = "Count";
    g_autofree char *to = sonde_value_format(type, after);

    if (before <= 0)
        return g_strdup_printf("%s: %s before, %s after", title, from, to);
    return g_strdup_printf("%s: %s before, %s after (%+.1f%%)", title, from, to,
                           100 * (after - before) / before);
}

static void show_totals(void *label, void *table, const GError *error)
{
    SondeMeasure measure = sonde_document_measure(g_object_get_data(label, "document"));
    g_autofree char *text = table ? describe_totals(table, sonde_measures[measure].title) : NULL;

    gtk_label_set_text(label, text);
}

static GtkWidget *create_totals(SondeDocument *document)
{
    unsigned n_before, n = sonde_document_runs(document, &n_before)->len;
    GtkWidget *bar = sonde_ui_toolbar(), *totals = sonde_ui_label("", "heading");
    g_autofree char *runs = n > 2 ? g_strdup_printf("Means of %u run%s before and %u after",
                                                    n_before, n_before > 1 ? "s" : "", n - n_before)
                                  : g_strdup("One run on each side, so noise is not known");

    g_object_set_data(G_OBJECT(totals), "document", document);
    sonde_feed_new(document, "methods", show_totals, totals);
    gtk_box_pack_start(GTK_BOX(bar), totals, TRUE, TRUE, 6);
    gtk_box_pack_start(GTK_BOX(bar), sonde_ui_label(runs, "dim-label"), FALSE, FALSE, 6);
    return bar;
}

static GtkWidget *create_stacks(SondeDocument *document)
{
    static const SondePage *const views[] = {&sonde_flame_page, &sonde_tree_page,
                                             &sonde_methods_page, NULL};
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

    gtk_container_add(GTK_CONTAINER(box), create_totals(document));
    gtk_container_add(GTK_CONTAINER(box), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_box_pack_start(GTK_BOX(box), sonde_stack_views_new(document, views), TRUE, TRUE, 0);
    return box;
}

static GtkWidget *create_gc(SondeDocument *document)
{
    return sonde_table_view_new(document, "gc-summary", "Collections", 0);
}

static bool has_gc(SondeDocument *document)
{
    return sonde_document_has_events(document, "gc_pause");
}

static GtkWidget *create_summary(SondeDocument *document)
{
    return sonde_table_view_new(document, "summary", "Summary", 0);
}

const SondePage sonde_compare_stacks_page = {"cpu", "CPU", create_stacks, sonde_has_stacks};
const SondePage sonde_compare_gc_page = {"gc", "GC", create_gc, has_gc};
const SondePage sonde_compare_summary_page = {"summary", "Summary", create_summary};
