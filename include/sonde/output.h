/* output.h: a private file that appears under its name only once it is whole. */
#pragma once

#include <gio/gio.h>

#include <sonde/base.h>

typedef struct SondeOutput SondeOutput;

/* Without `overwrite`, a file that exists is G_IO_ERROR_EXISTS. A device or a pipe is written
 * in place. */
SondeOutput *sonde_output_open(const char *path, bool overwrite, GError **error);
int sonde_output_fd(const SondeOutput *output);
gboolean sonde_output_write(SondeOutput *output, const void *data, size_t size, GError **error);
/* Turns the negative errno of a direct write into an error; 0 gives TRUE. */
gboolean sonde_output_check(SondeOutput *output, int status, GError **error);
gboolean sonde_output_commit(SondeOutput *output, GError **error);
/* Removes what was not committed. Accepts nullptr. */
void sonde_output_free(SondeOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeOutput, sonde_output_free)
