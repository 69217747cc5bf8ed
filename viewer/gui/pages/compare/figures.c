#include "pages/compare/figures.h"

#include <math.h>

#include "widgets/names.h"
#include "widgets/table-view.h"

enum {
    ITEM,
    BEFORE,
    AFTER,
    PERCENT,
    CHANGE
};

static const SondeColumn columns[] = {
    {"item", "Item", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
    {"before", "Before", SONDE_COLUMN_TEXT},
    {"after", "After", SONDE_COLUMN_TEXT},
    {"percent_delta", "Change", SONDE_COLUMN_PERCENT},
    {"change", "By", SONDE_COLUMN_TEXT},
};

static void add_row(SondeTable *figures, const char *item, SondeColumnType type, double before,
                    double after)
{
    if (isnan(before) && isnan(after))
        return;

    SondeCell *cells = sonde_table_add(figures, nullptr)->cells;
    g_autofree char *from = sonde_value_format(type, before), *to = sonde_value_format(type, after);
    g_autofree char *change = sonde_value_format(type, after - before);

    cells[ITEM].text = sonde_table_text(figures, item);
    cells[BEFORE].text = sonde_table_text(figures, from);
    cells[AFTER].text = sonde_table_text(figures, to);
    cells[CHANGE].text = sonde_table_printf(figures, "%s%s", after > before ? "+" : "",
                                            after == before ? "" : change);
    cells[PERCENT].real = before > 0 ? 100 * (after - before) / before : NAN;
}

/* A change follows its figures before and after. */
static void add_figures(SondeTable *figures, SondeTable *table, const SondeRow *row)
{
    const char *key = sonde_row_text(table, row, "key");
    unsigned n;
    const SondeColumn *all = sonde_table_columns(table, &n);

    for (unsigned i = 2; i < n; i++) {
        if (!sonde_column_is_change(&all[i]))
            continue;

        SondeColumnType type = all[i].type;
        size_t length =
            key ? sonde_pairs_unit(key, &type) : strlen(all[i].title) - strlen(" Change");
        g_autofree char *item = g_strndup(key ? key : all[i].title, length);
        if (type != SONDE_COLUMN_INTEGER)
            add_row(figures, item, type, sonde_cell_value(all[i].type, row->cells[i - 2]),
                    sonde_cell_value(all[i].type, row->cells[i - 1]));
    }
}

static void *shape(SondeTable *table, const SondeQuery *query, GCancellable *cancel, GError **error)
{
    SondeTable *figures = sonde_table_new("figures", columns, G_N_ELEMENTS(columns));

    for (SondeWalk walk = {}; sonde_table_walk(table, &walk);)
        add_figures(figures, table, walk.row);
    return figures;
}

GtkWidget *sonde_figures_new(SondeDocument *document, const char *view, const char *name)
{
    GtkWidget *table = sonde_table_view_new(document, view, name, 0);
    SondeFeed *feed = sonde_table_view_feed(SONDE_TABLE_VIEW(table));

    sonde_feed_set_shape(feed, shape, (GDestroyNotify)sonde_table_unref);
    sonde_feed_ignore(feed, "normalize");
    return table;
}
