/* recent.h: the files that the window has opened, kept in the desktop's list of recent files. */
#pragma once

#include <gtk/gtk.h>

void sonde_recent_add(const char *path);
/* The paths of those that still exist, the latest first. */
GPtrArray *sonde_recent_list(unsigned limit);
