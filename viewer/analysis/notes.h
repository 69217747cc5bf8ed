/* notes.h: what a table says about data that it lacks. */
#pragma once

#include <sonde/view.h>

/* Adds to the note if detail was evicted: "Before 1:02 only totals were kept, CONSEQUENCE". */
void sonde_note_eviction(SondeTable *table, SondeProfile *profile, const char *consequence);
/* Sets the note of an empty table: that the mode was never on, or else `otherwise`. */
void sonde_note_empty(SondeTable *table, SondeProfile *profile, const char *mode,
                      const char *otherwise);
