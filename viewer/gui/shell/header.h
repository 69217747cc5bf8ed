/* header.h: the header bar, with the menus, the title, recording, snapshots and search. */
#pragma once

#include "shell/window.h"

GtkWidget *sonde_header_new(SondeWindow *window, GtkWidget *menu_bar);
/* `document` is nullptr for a tab that has none. */
void sonde_header_update(GtkWidget *widget, SondeDocument *document, const char *title);
void sonde_header_focus_search(GtkWidget *widget);
