/* snapshot-file.h: the files that the agent writes by itself. */
#pragma once

#include <sonde/base.h>

/* Creates "run.sonde", or else "run-1.sonde", and so on, and returns the descriptor or a negative
 * errno. `path` gets the name, and has room for PATH_MAX bytes. */
int sonde_file_create_unused(const char *wanted, char *path);

/* Creates a private snapshot with its header, and returns the descriptor or a negative errno.
 * `pattern` is as for sonde_path_expand(). If the file exists, it makes a
 * numbered sibling. `path` gets the name, and has room for PATH_MAX bytes. */
int sonde_snapshot_create(const char *pattern, char *path, SondeError *error);
