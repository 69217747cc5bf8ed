/* summary.c: the JVM, its flags, and what the recording holds. */
#include "widgets/pager.h"
#include "widgets/table-view.h"

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "summary", "Summary", 0);

    sonde_feed_set(sonde_table_view_feed(SONDE_TABLE_VIEW(table)), "properties", "");
    return table;
}

const SondePage sonde_summary_page = {"summary", "Summary", create};
