/* window.h: the window, with a tab down the left for each application and snapshot. */
#pragma once

#include "document/document.h"

#define SONDE_TYPE_WINDOW (sonde_window_get_type())
G_DECLARE_FINAL_TYPE(SondeWindow, sonde_window, SONDE, WINDOW, GtkApplicationWindow)

SondeWindow *sonde_window_new(GtkApplication *application);
SondeWindow *sonde_window_of(void *widget);

/* These turn to its tab if it is open already. The window owns the document. */
SondeDocument *sonde_window_open_file(SondeWindow *window, const char *path);
SondeDocument *sonde_window_open_target(SondeWindow *window, const SondeTarget *target);

/* Adds a tab that is not a document, such as a comparison, and turns to it. */
void sonde_window_add_tab(SondeWindow *window, GtkWidget *content, const char *icon,
                          const char *title, const char *subtitle);
void sonde_window_close_tab(SondeWindow *window);

SondeDocument *sonde_window_document(SondeWindow *window); /* of the tab in front, or NULL */
GList *sonde_window_documents(SondeWindow *window);        /* free the list */

void sonde_window_toggle_search(SondeWindow *window);
