/* scratch.h: files for one test. */
#pragma once

#include <glib.h>

/* g_test_init(), with a private folder for files and caches that is removed at exit. */
void scratch_test_init(int *argc, char ***argv);

/* A path in that folder, with no file at it. */
char *scratch_path(const char *name);

/* Writes a file there, and returns its path. */
char *scratch_file(const char *name, const void *data, gssize size);
