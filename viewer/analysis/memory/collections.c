#include "collections.h"

#include "gauges.h"

static int by_time(const void *a, const void *b)
{
    const SondeGc *first = a, *second = b;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

static const char *text_of(SondeProfile *profile, int64_t id)
{
    return id ? sonde_profile_dictionary(profile)->strings.items[id] : nullptr;
}

static GArray *gather(SondeProfile *profile, const char *type, const char *duration_field,
                      SondeRange range)
{
    const SondeEvents *events = sonde_profile_events(profile, type);
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, duration_field, SONDE_FIELD_NUMBER);
    const int64_t *collectors = sonde_events_column(events, "collector", SONDE_FIELD_STRING);
    const int64_t *causes = sonde_events_column(events, "cause", SONDE_FIELD_STRING);
    const int64_t *before = sonde_events_column(events, "before_bytes", SONDE_FIELD_NUMBER);
    const int64_t *after = sonde_events_column(events, "after_bytes", SONDE_FIELD_NUMBER);
    const int64_t *promoted = sonde_events_column(events, "promoted_bytes", SONDE_FIELD_NUMBER);
    const int64_t *waits = sonde_events_column(events, "to_safepoint_ns", SONDE_FIELD_NUMBER);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(SondeGc));

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        SondeGc gc = {times[i],
                      durations[i],
                      text_of(profile, collectors[i]),
                      text_of(profile, causes[i]),
                      before[i],
                      after[i],
                      promoted[i],
                      waits[i]};
        if (sonde_range_holds(range, gc.time_ns))
            g_array_append_val(found, gc);
    }
    g_array_sort(found, by_time);
    return found;
}

GArray *sonde_gc_pauses(SondeProfile *profile, SondeRange range)
{
    return gather(profile, "gc_pause", "pause_ns", range);
}

GArray *sonde_gc_cycles(SondeProfile *profile, SondeRange range)
{
    return gather(profile, "gc_cycle", "duration_ns", range);
}

SondeRange sonde_gc_observed(SondeProfile *profile, SondeRange range)
{
    SondeRange span = sonde_profile_span(profile);
    SondeGauge heap = sonde_gauge_find(profile, "heap_used_bytes");

    if (heap.n && heap.points->time_ns / SONDE_SECOND > span.begin_ns / SONDE_SECOND + 60)
        span.begin_ns = heap.points->time_ns - SONDE_SECOND;
    span.begin_ns = MAX(span.begin_ns, range.begin_ns);
    span.end_ns = MAX(span.begin_ns, MIN(span.end_ns, range.end_ns));
    return span;
}
