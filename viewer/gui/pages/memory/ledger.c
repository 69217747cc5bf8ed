/* ledger.c: the process's resident memory by part, stacked over time against its limit. */
#include "widgets/chart.h"
#include "widgets/pager.h"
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

static GtkWidget *create(SondeDocument *document)
{
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL,
                          sonde_chart_of(document, "Resident", SONDE_COLUMN_BYTES, series),
                          sonde_table_view_new(document, "ledger", "Ledger", 0), 0.48);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_has_gauge(document, "ledger_unexplained_bytes") ||
           sonde_document_property(document, "ledger_note");
}

const SondePage sonde_ledger_page = {"ledger", "Ledger", create, applies};
