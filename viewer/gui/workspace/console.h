/* console.h: launches a target through `sonde session run`, and shows its output. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/workspace.h>

/* It stays hidden until the first launch. `ended(owner)` is called after each. Destroying it stops
 * the target, whose run is still saved. */
GtkWidget *sonde_console_new(void (*ended)(void *owner), void *owner);

void sonde_console_launch(GtkWidget *widget, const char *folder, const SondeSession *session,
                          const SondeSessionTarget *target, int repeat);
bool sonde_console_is_running(GtkWidget *widget);
