/* text.h: what can be told from a source file's text, without parsing its language. */
#pragma once

#include <sonde/source.h>

#define SONDE_MAX_SOURCE_BYTES (16 << 20)
#define SONDE_TAB_WIDTH 4

SondeSource *sonde_source_new(const char *origin, GBytes *bytes, GError **error);

/* Whether the file declares this package, which is "" for none. */
bool sonde_source_is_in_package(const SondeSource *source, const char *package);

/* False if a line that ran is missing, blank or a comment, or lies above the method's name. */
bool sonde_source_fits(const SondeSource *source, const SondeSourceRequest *request);

bool sonde_source_has_code(const char *line);

/* The line, from 1, that declares a method, or 0. `line` is one in its body, or 0 for any. */
unsigned sonde_source_declaration(const SondeSource *source, const char *class_name,
                                  const char *method, unsigned line);

/* The last line of the block that begins at a line, going by the indentation. */
unsigned sonde_source_block_end(const SondeSource *source, unsigned line);
