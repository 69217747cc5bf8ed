/* recording.h: the `file=` snapshot, written as the program runs. */
#pragma once

#include <sonde/base.h>

/* Creates a private snapshot with its header, and returns the descriptor or a negative errno.
 * `pattern` is as for sonde_path_expand(). If the file exists, it makes a
 * numbered sibling. `path` gets the name, and has room for PATH_MAX bytes. */
int sonde_snapshot_create(const char *pattern, char *path, SondeError *error);

/* Creates the file, so that a bad path is known before the application starts. */
int sonde_recording_create(const char *pattern, SondeError *error);

/* Writes the history, and then every flush. */
void sonde_recording_begin(void);

/* Finishes the file, if there is one. */
void sonde_recording_end(void);
