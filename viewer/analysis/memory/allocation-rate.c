#include "allocation-rate.h"

#include <sonde/stretches.h>

#include "gauges.h"

/* Shares of a range: that readings must cover, and that may lie in stretches which its ends cut. */
#define LEAST_COVERED 0.9
#define MOST_GUESSED 0.5

typedef struct {
    int64_t time_ns, duration_ns;
    double bytes;
} Stretch;

static int by_time(const void *a, const void *b)
{
    const Stretch *first = a, *second = b;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

static void add(GArray *stretches, Stretch stretch)
{
    if (stretch.time_ns >= 0 && stretch.duration_ns > 0 && stretch.bytes >= 0)
        g_array_append_val(stretches, stretch);
}

GArray *sonde_allocation_stretches(SondeProfile *profile)
{
    const SondeEvents *events = sonde_profile_events(profile, "allocated");
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *durations = sonde_events_column(events, "duration_ns", SONDE_FIELD_NUMBER);
    const int64_t *bytes = sonde_events_column(events, "bytes", SONDE_FIELD_NUMBER);
    SondeGauge total = sonde_gauge_find(profile, "allocated_total_bytes");
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));

    for (size_t i = 0; i < sonde_events_count(events); i++)
        add(stretches, (Stretch){times[i], durations[i], bytes[i]});
    /* Sonde 0.1.0 has only the gauge, which starts late and has the times of flushes. */
    for (size_t i = 1; !events && i < total.n; i++) {
        SondePoint from = total.points[i - 1], to = total.points[i];
        if (from.time_ns >= 0)
            add(stretches, (Stretch){from.time_ns, sonde_sum(to.time_ns, -from.time_ns),
                                     MAX((double)to.value - from.value, 0)});
    }
    g_array_sort(stretches, by_time);
    return stretches;
}

/* The last one that begins by that time, or else the first. */
static unsigned find(const GArray *stretches, int64_t time_ns)
{
    unsigned low = 0, high = stretches->len;

    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(stretches, Stretch, middle).time_ns <= time_ns)
            low = middle;
        else
            high = middle;
    }
    return low;
}

int64_t sonde_allocation_rate(const GArray *stretches, SondeRange range)
{
    double span_ns = (double)range.end_ns - range.begin_ns;
    double bytes = 0, covered_ns = 0, guessed_ns = 0;

    for (unsigned i = find(stretches, range.begin_ns); i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        if (stretch.time_ns >= range.end_ns)
            break;
        double inside_ns = sonde_overlap(range, stretch.time_ns, stretch.duration_ns);
        bytes += stretch.bytes * inside_ns / stretch.duration_ns;
        covered_ns += inside_ns;
        guessed_ns += MIN(inside_ns, stretch.duration_ns - inside_ns);
    }
    if (span_ns <= 0 || covered_ns < LEAST_COVERED * span_ns || guessed_ns > MOST_GUESSED * span_ns)
        return SONDE_UNKNOWN;
    return sonde_round(bytes * SONDE_SECOND / covered_ns);
}
