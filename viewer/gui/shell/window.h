/* window.h: the window, with a tab down the left for each application and snapshot. */
#pragma once

#include "widgets/pager.h"

#define SONDE_TYPE_WINDOW (sonde_window_get_type())
G_DECLARE_FINAL_TYPE(SondeWindow, sonde_window, SONDE, WINDOW, GtkApplicationWindow)

SondeWindow *sonde_window_new(GtkApplication *application);
SondeWindow *sonde_window_of(void *widget);

/* These turn to its tab if it is open already. The window owns the document.
 * A workspace has none, and gives nullptr. */
SondeDocument *sonde_window_open_file(SondeWindow *self, const char *path);
SondeDocument *sonde_window_open_target(SondeWindow *self, const SondeTarget *target);

/* Takes the document, and returns it. */
SondeDocument *sonde_window_add_document(SondeWindow *self, SondeDocument *document);

/* Adds a tab that is not a document, and turns to it. It goes when its content is destroyed. */
void sonde_window_add_tab(SondeWindow *self, GtkWidget *content, const char *icon,
                          const char *title, const char *subtitle);
void sonde_window_close_tab(SondeWindow *self);
void sonde_window_turn_to(SondeWindow *self, GtkWidget *content);
void sonde_window_turn_by(SondeWindow *self, int steps);

SondeDocument *sonde_window_document(SondeWindow *self); /* of the tab in front, or nullptr */
GList *sonde_window_documents(SondeWindow *self);        /* free the list */

void sonde_window_focus_search(SondeWindow *self);
