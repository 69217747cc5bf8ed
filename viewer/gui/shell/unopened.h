/* unopened.h: what a tab shows in place of its pages. */
#pragma once

#include "document/document.h"

GtkWidget *sonde_opening_new(SondeDocument *document);

/* The cause and the ways on. Where the name fits several JVMs, or was left out, a list of them. */
GtkWidget *sonde_failure_new(SondeDocument *document);
