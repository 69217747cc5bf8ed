/* verdict.h: which sites leak, going by the followed objects. Hold the profile's read lock. */
#pragma once

#include "survivors.h"

typedef struct {
    const SondeSurvivors *site;
    int64_t bytes_per_minute;
    bool is_confirmed; /* by a collection of the whole heap; or else it is only suspected */
} SondeLeak;

/* Returns an array of SondeLeak, the confirmed ones first, and then by pace. */
GArray *sonde_verdict_leaks(const SondeCensus *census);

/* How long the heap lasts at this pace; SONDE_UNKNOWN unless its use after GC is rising too. */
int64_t sonde_verdict_time_left(SondeProfile *profile, const GArray *leaks);

/* Says what the verdict leaves open, or what it means that there are no leaks. May be nullptr. */
const char *sonde_verdict_note(const SondeCensus *census, const GArray *leaks);

/* Both are to be freed. A place is "com.shop.Cart.add:42". */
char *sonde_verdict_sentence(const SondeDictionary *dictionary, const SondeLeak *leak);
char *sonde_frame_place(const SondeDictionary *dictionary, uint32_t id);
