/* allocations.c: what is allocated, as a flame graph above the list of lines. */
#include "pages/memory/invitation.h"
#include "widgets/flame-graph.h"
#include "widgets/pager.h"
#include "widgets/table-view.h"
#include "widgets/ui.h"

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *flames = sonde_flame_graph_new(document, "tree");
    GtkWidget *sites = sonde_table_view_new(document, "allocations", "Allocation Sites", 0);

    sonde_table_view_set_columns(SONDE_TABLE_VIEW(sites),
                                 "method line app_place class bytes objects short_lived_bytes "
                                 "live_bytes collections_survived");
    sonde_table_view_set_measure(SONDE_TABLE_VIEW(sites), SONDE_MEASURE_ALLOC);
    sonde_feed_set(sonde_flame_graph_feed(SONDE_FLAME_GRAPH(flames)), "measure", "alloc");
    return sonde_allocations_invitation_new(
        document, sonde_ui_split(GTK_ORIENTATION_VERTICAL, flames, sites, 0.55),
        "Sampling shows which lines allocate and how much of it stays alive. It is light enough "
        "for production.");
}

const SondePage sonde_allocations_page = {"allocations", "Allocations", create,
                                          sonde_document_may_have_allocations};
