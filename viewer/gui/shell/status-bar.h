/* status-bar.h: the row under a document's pages: its length, and a chip for each filter. */
#pragma once

#include "document/document.h"

GtkWidget *sonde_status_bar_new(SondeDocument *document);
