/* outline.h: the top-level records of an HPROF file: its names, and where one dump's segments are.
 */
#pragma once

#include <sonde/hprof.h>
#include <sonde/parallel.h>
#include <sonde/refuse.h>

typedef struct {
    uint64_t begin, end;
} SondeExtent;

typedef struct {
    int fd;
    unsigned id_size;
    int64_t epoch_ms;
    uint64_t file_bytes;
    unsigned n_dumps;
    SondeHprofNames *names;
    SONDE_ARRAY(SondeExtent) segments;
    SondeLayout layout; /* zeroed unless the file states it */
    /* Where the file stops making sense, if it does; otherwise 0. */
    uint64_t cut_at, damaged_at;
} SondeOutline;

/* Takes the descriptor, also on failure. Dumps count from 1. */
bool sonde_outline_read(SondeOutline *outline, int fd, unsigned dump, const SondeWatch *watch,
                        GError **error);
void sonde_outline_clear(SondeOutline *outline);

/* SONDE_PUSH() for code that, like GLib, does not go on without memory. */
#define SONDE_APPEND(array, ...) (SONDE_PUSH(array, __VA_ARGS__) ? (void)0 : abort())
