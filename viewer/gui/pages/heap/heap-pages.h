/* heap-pages.h: what the tabs about a heap share. */
#pragma once

#include "widgets/table-view.h"

/* Sets the document's option "scope". */
GtkWidget *sonde_scope_switch_new(SondeDocument *document);

/* A table of a heap's view, which makes its rows a page at a time. */
SondeTableView *sonde_heap_table_new(SondeDocument *document, const char *view, const char *name,
                                     unsigned flags);

/* The pane that explains a selection: its objects, paths, holders and retained set. It is hidden
 * until it has one. */
GtkWidget *sonde_heap_pane_new(SondeDocument *document);
/* `option` is "object", "class", "in-package" or "loader". */
void sonde_heap_pane_show(GtkWidget *widget, const char *option, const char *value,
                          const char *title);

/* Puts `content` above a pane that explains what is selected in `table`. */
GtkWidget *sonde_heap_with_pane(SondeDocument *document, GtkWidget *content, SondeTableView *table);
