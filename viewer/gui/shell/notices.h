/* notices.h: the bars above a document's pages: its notes, warnings, failures and tasks. */
#pragma once

#include "document/document.h"

GtkWidget *sonde_notices_new(SondeDocument *document);
