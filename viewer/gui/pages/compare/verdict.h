/* verdict.h: the line above a comparison's views that says what became of the total. */
#pragma once

#include "document/document.h"

/* Of the heap, or else of the chosen measure. */
GtkWidget *sonde_verdict_new(SondeDocument *document, bool of_heap);
