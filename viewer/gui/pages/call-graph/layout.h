/* layout.h: a call graph as Graphviz has placed it. For the main thread: Graphviz has global state.
 *
 * Lengths are in points, from the top left. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/call-graph.h>

typedef struct SondeGraphLayout SondeGraphLayout;

SondeGraphLayout *sonde_graph_layout_new(const SondeCallGraph *graph, GError **error);
void sonde_graph_layout_free(SondeGraphLayout *layout); /* accepts nullptr */

void sonde_graph_layout_size(const SondeGraphLayout *layout, double *width, double *height);

/* These speak of nodes by their index in the graph; -1 is none. */
void sonde_graph_layout_paint(const SondeGraphLayout *layout, GtkWidget *widget, cairo_t *cr,
                              int selected);
int sonde_graph_layout_node_at(const SondeGraphLayout *layout, double x, double y);
cairo_rectangle_t sonde_graph_layout_box(const SondeGraphLayout *layout, int index);

GBytes *sonde_graph_layout_svg(SondeGraphLayout *layout, GError **error);
