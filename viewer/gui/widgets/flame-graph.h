/* flame-graph.h: shows a tree of methods as a flame graph, with its root at the top.
 *
 * Widths come from the tree's first SHARE column and colours from its "kind" column. A tree that
 * is a comparison is drawn as the later profile, red where it grew and blue where it shrank. */
#pragma once

#include "document/feed.h"

#define SONDE_TYPE_FLAME_GRAPH (sonde_flame_graph_get_type())
G_DECLARE_FINAL_TYPE(SondeFlameGraph, sonde_flame_graph, SONDE, FLAME_GRAPH, GtkBox)

/* `view` is "tree", or another that returns a tree. */
GtkWidget *sonde_flame_graph_new(SondeDocument *document, const char *view);
SondeFeed *sonde_flame_graph_feed(SondeFlameGraph *self);
