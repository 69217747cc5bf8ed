/* markers.h: the moments and spans that an application named, and the times when it was paused.
 * Call these under the profile's read lock. */
#pragma once

#include <sonde/profile.h>

typedef struct {
    const char *name, *thread;
    SondeRange range; /* empty for a moment */
} SondeMarker;

/* An array of SondeMarker, in the order of their beginnings. */
GArray *sonde_markers(SondeProfile *profile);

/* Finds "NAME", or "NAME#2" for the second of that name. Of several, NAME is the longest span or
 * the first moment. Returns how many the text could mean; for none, the error lists the names. */
size_t sonde_markers_find(SondeProfile *profile, const char *text, SondeMarker *found,
                          GError **error);

/* How much of a range lies in pauses. */
int64_t sonde_paused_ns(SondeProfile *profile, SondeRange range);
