/* parts.h: what the tabs of the Threads page share. */
#pragma once

#include <sonde/states.h>

#include "widgets/pager.h"
#include "widgets/table-view.h"

GdkRGBA sonde_state_colour(SondeState state);
const char *sonde_state_title(SondeState state);

/* Puts a bar above the content that offers to start the modes, while a live JVM lacks one of them.
 * `modes` ends with nullptr, and is not copied. */
GtkWidget *sonde_offer_modes(SondeDocument *document, const char *const *modes, const char *text,
                             const char *button, GtkWidget *content);

/* A table view for the frames of one stack, under the title `name`. `*view` gets the view. */
GtkWidget *sonde_stack_pane_new(SondeDocument *document, const char *name, SondeTableView **view);
void sonde_stack_pane_show(SondeTableView *view, SondeDocument *document, uint32_t stack);

/* A stack pane for the selected row of a table, or else its first. With `second`, it shows the
 * second stack in the row's tag. */
GtkWidget *sonde_stack_pane_of(SondeDocument *document, const char *name, GtkWidget *table,
                               bool second);

/* The selected row, or else the first, or nullptr. */
SondeRow *sonde_row_in_focus(SondeTableView *view);
/* Calls `changed(owner)` when that may have changed, for as long as the widget `owner` lives. */
void sonde_follow_focus(GtkWidget *table, void (*changed)(void *owner), void *owner);
