/* refuse.h: errors that are one sentence for the user. Each sets `error` and returns FALSE. */
#pragma once

#include <gio/gio.h>

/* For a file, a folder or a name that cannot be used: G_IO_ERROR_INVALID_DATA. */
gboolean sonde_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For options: a G_OPTION_ERROR, which the command line reports as wrong usage. */
gboolean sonde_usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
