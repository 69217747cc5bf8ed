/* figures.h: a comparison of unlike figures, each on a row with its own unit. */
#pragma once

#include "document/document.h"

/* `view` has either one row, or keys and values. */
GtkWidget *sonde_figures_new(SondeDocument *document, const char *view, const char *name);
