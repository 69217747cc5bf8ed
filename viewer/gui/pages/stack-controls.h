/* stack-controls.h: what the pages that show stacks have around their views. */
#pragma once

#include "widgets/pager.h"

/* The methods with the most time of their own, under a heading. */
GtkWidget *sonde_hot_spots_new(SondeDocument *document);
/* The selected method's callers and callees; without a selection, the hot spots. */
GtkWidget *sonde_method_pane_new(SondeDocument *document);
/* Tabs over `views`, as for a pager within the page "cpu", with all of the above. */
GtkWidget *sonde_stack_views_new(SondeDocument *document, const SondePage *const *views);

bool sonde_has_stacks(SondeDocument *document);
