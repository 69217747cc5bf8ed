/* document-view.h: a document's tab: its notices, its pages, and the status bar under them. */
#pragma once

#include "document/document.h"

GtkWidget *sonde_document_view_new(SondeDocument *document);
