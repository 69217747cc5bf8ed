/* explorer.h: a workspace's tab: its sessions and targets, beside the runs of one session. */
#pragma once

#include "shell/window.h"

/* Opens the workspace, or turns to it. `path` is its folder or key file. `session` may be nullptr.
 */
void sonde_explorer_open(SondeWindow *window, const char *path, const char *session);
