/* menus.h: turns actions.def into the window's actions, shortcuts and menus. */
#pragma once

#include "shell/window.h"

/* Adds the actions to the window, and returns its menu bar. */
GtkWidget *sonde_menus_new(SondeWindow *window);
/* Enables the actions that apply to the tab in front. */
void sonde_menus_update(SondeWindow *window);
