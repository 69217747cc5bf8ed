/* paths.h: the paths that the user types, made ready for a JVM that runs in another folder. */
#pragma once

#include "command.h"

/* Whether a path holds %p, %n or %t. */
bool sonde_cli_is_pattern(const char *path);

/* These return an absolute pattern for sonde_path_expand(), to be freed. The second gives each JVM
 * a file of its own: in the folder, which it makes, if `path` is one or ends in a slash. */
char *sonde_cli_pattern(const char *path);
char *sonde_cli_pattern_for_each(const char *path, GError **error);

/* Makes the paths among `agent_options` absolute. */
void sonde_cli_anchor_paths(SondeInvocation *call);

/* The files that a pattern stands for, as a set. */
GHashTable *sonde_cli_find_files(const char *pattern);
