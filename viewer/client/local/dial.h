/* dial.h: finding the agent's socket in another process's /tmp. */
#pragma once

#include "process.h"

/* Returns the connected socket, or -1 with errno set: ENOENT if the process has no agent.
 * If `name` is not nullptr, it gets the agent's `name` option, or nullptr. */
int sonde_dial(const SondeProcess *process, char **name);

/* Sets the error that says how to reach a process that we may not look into. Returns FALSE. */
gboolean sonde_dial_refuse_user(const SondeProcess *process, GError **error);
