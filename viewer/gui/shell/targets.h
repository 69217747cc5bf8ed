/* targets.h: the JVMs that the user has connected to by name. A token's path is kept, never its
 * text. */
#pragma once

#include "shell/window.h"

/* Opens it, and remembers a remote one once it has answered. */
void sonde_targets_open(SondeWindow *window, const SondeTarget *target);

void sonde_targets_remember(const SondeTarget *target);

/* A list of them for the welcome page, the latest first. */
GtkWidget *sonde_targets_card(void);
