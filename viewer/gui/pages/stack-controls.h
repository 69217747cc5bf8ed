/* stack-controls.h: what the pages that show stacks have around their views. */
#pragma once

#include "document/document.h"

/* Chooses among the measures that were recorded. Hidden while there is only one. */
GtkWidget *sonde_measure_switch_new(SondeDocument *document);
/* A button that opens the options and filters of the stack views. */
GtkWidget *sonde_filter_button_new(SondeDocument *document);
/* The selected method's callers and callees; without a selection, the hot spots. */
GtkWidget *sonde_method_pane_new(SondeDocument *document);
