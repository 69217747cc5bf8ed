/* stretches.h: things that last a while, and the part of them that a range holds. */
#pragma once

#include <sonde/profile.h>
#include <sonde/states.h>
#include <sonde/table.h>

/* For each string id, the SondeState that it names. To be freed. */
uint8_t *sonde_label_states(const SondeDictionary *dictionary);

/* What was folded has no time, and counts whole or not at all. */
static inline int64_t sonde_overlap(SondeRange range, int64_t time_ns, int64_t duration_ns)
{
    if (time_ns == SONDE_TIME_FOLDED)
        return sonde_range_holds(range, time_ns) ? duration_ns : 0;
    int64_t begin_ns = MAX(time_ns, range.begin_ns);
    int64_t end_ns = MIN(sonde_sum(time_ns, duration_ns), range.end_ns);
    return end_ns > begin_ns ? sonde_sum(end_ns, -begin_ns) : 0;
}

/* `part` is from 0 to `whole`, which is positive. */
static inline int64_t sonde_share(int64_t amount, int64_t part, int64_t whole)
{
    return (int64_t)(((__int128)amount * part + whole / 2) / whole);
}
