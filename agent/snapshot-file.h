/* snapshot-file.h: the files that the agent writes by itself. */
#pragma once

#include <sonde/base.h>

/* Creates a private snapshot with its header, and returns the descriptor or a negative errno.
 * `pattern` is as for sonde_path_expand(). If the file exists, it makes a
 * numbered sibling. `path` gets the name, and has room for PATH_MAX bytes. */
int sonde_snapshot_create(const char *pattern, char *path, SondeError *error);
