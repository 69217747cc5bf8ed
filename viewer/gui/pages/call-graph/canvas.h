/* canvas.h: a call graph to scroll, drag and zoom. A click selects a method in the document.
 * Enter or a double click on one calls `activate(data)`. */
#pragma once

#include "document/document.h"
#include "pages/call-graph/layout.h"

GtkWidget *sonde_graph_canvas_new(SondeDocument *document, void (*activate)(void *data),
                                  void *data);

/* Both must last until the next call; both may be nullptr. The view moves to the first node. */
void sonde_graph_canvas_show(GtkWidget *widget, const SondeCallGraph *graph,
                             const SondeGraphLayout *layout);
void sonde_graph_canvas_fit(GtkWidget *widget);
