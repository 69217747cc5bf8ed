/* print.h: writes a table as text, JSON, CSV or HTML. Trees stream, whatever their size. */
#pragma once

#include <stdio.h>

#include <gio/gio.h>

#include <sonde/table.h>

typedef enum {
    SONDE_PRINT_TEXT,
    SONDE_PRINT_JSON,
    SONDE_PRINT_CSV,
    SONDE_PRINT_HTML,
} SondePrintFormat;

extern const char *const sonde_print_formats[]; /* their names; ends with nullptr */

typedef struct {
    SondePrintFormat format;
    size_t limit, depth; /* as for sonde_table_limit() */
} SondePrintOptions;

/* Rows that an expander made do not outlive the call. */
gboolean sonde_table_print(SondeTable *table, const SondePrintOptions *options, FILE *out,
                           GCancellable *cancel, GError **error);

/* Writes a quoted JSON string that is also safe inside an HTML script element. */
void sonde_print_json_string(FILE *out, const char *text);

/* A copy in which control characters are written as escapes, so that it cannot drive a terminal. */
char *sonde_printable(const char *text);

/* Flushes a stream, and reports any write to it that failed. */
gboolean sonde_print_finish(FILE *out, GError **error);
