/* scratch.h: files for one test. */
#pragma once

#include <glib.h>

/* A path in a folder that is removed after the test. Needs G_TEST_OPTION_ISOLATE_DIRS. */
char *scratch_path(const char *name);

/* Writes a file there, and returns its path. */
char *scratch_file(const char *name, const void *data, gssize size);
