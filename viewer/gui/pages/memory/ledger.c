/* ledger.c: the process's resident memory by part, stacked over time against its limit. */
#include "widgets/chart.h"
#include "widgets/pager.h"
#include "widgets/paint.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

static const SondeSeries series[] = {
#define SONDE_LEDGER_CHART
#define PART(id, gauge, name, meaning) {name, gauge, .style = SONDE_SERIES_STACKED},
#include <sonde/ledger.def>
#undef PART
    {"container's limit", "cgroup_limit_bytes", .style = SONDE_SERIES_LIMIT},
    {nullptr},
};

static bool find_colour(const char *part, GdkRGBA *colour)
{
    for (unsigned i = 0; series[i].title; i++) {
        if (g_strcmp0(series[i].title, part) == 0) {
            *colour = sonde_series_colour(i);
            return true;
        }
    }
    return false;
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *chart = sonde_chart_of(document, "Resident", SONDE_COLUMN_BYTES, series);
    GtkWidget *table = sonde_table_view_new(document, "ledger", "Ledger", SONDE_TABLE_SHOW_ZEROS);

    sonde_table_view_set_keys(SONDE_TABLE_VIEW(table), "part", find_colour);
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, chart, table, 0.43);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_has_gauge(document, "ledger_unexplained_bytes") ||
           sonde_document_property(document, "ledger_note");
}

const SondePage sonde_ledger_page = {"ledger", "Ledger", create, applies};
