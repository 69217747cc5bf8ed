/* cache.c: the code cache, from telemetry's gauges of the memory pools. */
#include <sonde/jit.h>

#include "memory/gauges.h"

#define POOL_PREFIX "nonheap_pool:"
#define USED_SUFFIX ":used_bytes"
/* Free blocks too small for a method keep a full cache some way below its limit. */
#define FULL_SHARE 0.9

static SondeGauge pool_gauge(SondeProfile *profile, const char *pool, const char *suffix,
                             SondeRange range)
{
    g_autofree char *name = g_strconcat(POOL_PREFIX, pool, suffix, nullptr);

    return sonde_gauge_within(sonde_gauge_find(profile, name), range);
}

static void clear_segment(void *segment)
{
    g_free(((SondeCodeSegment *)segment)->name);
}

GArray *sonde_code_segments(SondeProfile *profile, SondeRange range)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(SondeCodeSegment));
    size_t n;
    const char *const *gauges = sonde_profile_gauge_names(profile, &n);

    g_array_set_clear_func(segments, clear_segment);
    for (size_t i = 0; i < n; i++) {
        if (!g_pattern_match_simple(POOL_PREFIX "Code*" USED_SUFFIX, gauges[i]))
            continue;
        const char *name = gauges[i] + strlen(POOL_PREFIX);
        SondeCodeSegment segment = {g_strndup(name, strlen(name) - strlen(USED_SUFFIX))};
        SondeGauge used = pool_gauge(profile, segment.name, USED_SUFFIX, range);
        segment.peak_bytes = segment.used_bytes = sonde_gauge_last(used);
        for (size_t at = 0; at < used.n; at++)
            segment.peak_bytes = MAX(segment.peak_bytes, used.points[at].value);
        segment.allocated_bytes =
            sonde_gauge_last(pool_gauge(profile, segment.name, ":allocated_bytes", range));
        segment.limit_bytes =
            sonde_gauge_last(pool_gauge(profile, segment.name, ":limit_bytes", range));
        g_array_append_val(segments, segment);
    }
    return segments;
}

char *sonde_code_cache_warning(SondeProfile *profile, SondeRange range)
{
    g_autoptr(GArray) segments = sonde_code_segments(profile, range);
    int64_t peak = 0, allocated = 0, limit = 0;

    if (sonde_profile_property(profile, "jit_stopped"))
        return g_strdup(
            "The code cache was full, and the JVM has stopped compiling for good. Raise "
            "-XX:ReservedCodeCacheSize.");

    /* When one segment for methods is full, the JVM uses the other. */
    for (unsigned i = 0; i < segments->len; i++) {
        const SondeCodeSegment *segment = &g_array_index(segments, SondeCodeSegment, i);
        if (!strstr(segment->name, "non-nmethods") &&
            MIN(segment->peak_bytes, segment->limit_bytes) > 0) {
            peak = sonde_sum(peak, segment->peak_bytes);
            allocated = sonde_sum(allocated, MAX(segment->allocated_bytes, 0));
            limit = sonde_sum(limit, segment->limit_bytes);
        }
    }
    /* A segment grows only when it must and never shrinks, so this shows a brief peak too. */
    bool has_grown_to_limit = allocated >= limit && peak >= limit / 2;
    if (!limit || (!has_grown_to_limit && (double)peak < FULL_SHARE * (double)limit))
        return nullptr;

    g_autofree char *used = sonde_cell_format(SONDE_COLUMN_BYTES, (SondeCell){.number = peak});
    g_autofree char *room = sonde_cell_format(SONDE_COLUMN_BYTES, (SondeCell){.number = limit});
    return g_strdup_printf(
        "The code cache has been full or nearly so, with up to %s of %s seen in use. The "
        "JVM then throws code away or stops compiling. Raise "
        "-XX:ReservedCodeCacheSize.",
        used, room);
}
