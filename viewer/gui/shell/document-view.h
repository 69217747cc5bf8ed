/* document-view.h: a document's tab: its notices, its pages, and the status bar under them. */
#pragma once

#include "widgets/pager.h"

/* `pages` is as for a pager; NULL stands for pages.def. */
GtkWidget *sonde_document_view_new(SondeDocument *document, const SondePage *const *pages);
