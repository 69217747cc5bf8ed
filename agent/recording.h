/* recording.h: the `file=` snapshot, written as the program runs. */
#pragma once

#include <sonde/base.h>

/* Creates the file, so that a bad path is known before the application starts. */
int sonde_recording_create(const char *pattern, SondeError *error);

/* Writes the history, and then every flush. */
void sonde_recording_begin(void);

/* Keeps the file within `max-size` and `max-age`. Call it right after a flush. */
void sonde_recording_tend(void);

/* Finishes the file, if there is one. */
void sonde_recording_end(void);
