/* welcome.h: the first tab, with the running JVMs and the recent files. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *sonde_welcome_new(void);
