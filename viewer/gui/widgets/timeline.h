/* timeline.h: a track of activity for each busy thread, and one for all of them.
 *
 * Dragging chooses a range, and a click on a thread's name filters by it. */
#pragma once

#include "document/document.h"

/* `measure` is one of measures.def, or nullptr to follow the document's. */
GtkWidget *sonde_timeline_new(SondeDocument *document, const char *measure);
