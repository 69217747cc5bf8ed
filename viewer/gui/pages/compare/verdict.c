#include "pages/compare/verdict.h"

#include <math.h>

#include "document/feed.h"
#include "widgets/names.h"
#include "widgets/ui.h"

/* The interval's columns follow that of the change. */
static void append_change(GString *text, SondeTable *table, int change, double before, double after)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);

    g_string_append_printf(text, " (%+.1f%%", 100 * (after - before) / before);
    if (change + 2 < (int)n && g_str_has_suffix(columns[change + 2].name, "_high")) {
        double margin = (double)sonde_table_total(table, change + 2) - (after - before);
        g_string_append_printf(text, " ± %.1f%%, %s the noise", 100 * margin / before,
                               fabs(after - before) > margin ? "beyond" : "within");
    }
    g_string_append_c(text, ')');
}

static void show_totals(GtkLabel *label, SondeTable *table, const char *title)
{
    int change = table ? sonde_column_of_change(table) : -1;

    if (change < 0) {
        gtk_label_set_text(label, "");
        return;
    }

    SondeColumnType type = sonde_table_columns(table, nullptr)[change].type;
    double before = sonde_table_total(table, change - 2),
           after = sonde_table_total(table, change - 1);
    g_autofree char *from = sonde_value_format(type, before), *to = sonde_value_format(type, after);
    g_autoptr(GString) text = g_string_new(type == SONDE_COLUMN_COUNT ? "Count" : title);

    g_string_append_printf(text, ": %s before, %s after", from, to);
    if (before > 0)
        append_change(text, table, change, before, after);
    gtk_label_set_text(label, text->str);
}

static void on_stacks(void *label, void *table, const GError *error)
{
    SondeMeasure measure = sonde_document_measure(g_object_get_data(label, "document"));

    show_totals(label, table, sonde_measures[measure].title);
}

static void on_heap(void *label, void *table, const GError *error)
{
    show_totals(label, table, "Heap");
}

static double mean_length(SondeProfile **runs, unsigned n)
{
    double sum = 0;

    for (unsigned i = 0; i < n; i++) {
        sonde_profile_lock(runs[i]);
        SondeRange span = sonde_profile_sampled_span(runs[i]);
        sonde_profile_unlock(runs[i]);
        sum += (double)span.end_ns - (double)span.begin_ns;
    }
    return sum / n;
}

/* A server that is recorded for longer does more, whatever the change did. */
static char *describe_runs(SondeDocument *document)
{
    unsigned n_before;
    const GPtrArray *all = sonde_document_runs(document, &n_before);
    SondeProfile **runs = (SondeProfile **)all->pdata;
    double before = mean_length(runs, n_before),
           after = mean_length(runs + n_before, all->len - n_before);
    g_autofree char *first = sonde_length_format(before), *second = sonde_length_format(after);
    GString *text = g_string_new("One run on each side, so noise is not known");

    if (all->len > 2)
        g_string_printf(text, "Means of %u run%s before and %u after", n_before,
                        n_before > 1 ? "s" : "", all->len - n_before);
    if (before > 0 && after > 0 && fabs(after - before) > MAX(before / 10, SONDE_SECOND))
        g_string_append_printf(text, " · recorded for %s and %s", first, second);
    return g_string_free(text, FALSE);
}

GtkWidget *sonde_verdict_new(SondeDocument *document, bool of_heap)
{
    GtkWidget *bar = sonde_ui_toolbar(), *totals = sonde_ui_paragraph("", "heading");
    g_autofree char *runs = of_heap ? nullptr : describe_runs(document);

    g_object_set_data(G_OBJECT(totals), "document", document);
    sonde_feed_ignore(sonde_feed_new(document, of_heap ? "classes" : "methods",
                                     of_heap ? on_heap : on_stacks, totals),
                      "normalize");
    gtk_box_pack_start(GTK_BOX(bar), totals, TRUE, TRUE, 6);
    gtk_box_pack_start(GTK_BOX(bar), sonde_ui_paragraph(runs, "dim-label"), FALSE, FALSE, 6);
    return bar;
}
