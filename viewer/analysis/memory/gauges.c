#include "gauges.h"

#include <math.h>

SondeGauge sonde_gauge_find(SondeProfile *profile, const char *name)
{
    SondeGauge gauge;

    gauge.points = sonde_profile_gauge(profile, name, &gauge.n);
    return gauge;
}

static size_t count_before(SondeGauge gauge, int64_t time_ns)
{
    size_t low = 0, high = gauge.n;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (gauge.points[middle].time_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SondeGauge sonde_gauge_within(SondeGauge gauge, SondeRange range)
{
    size_t first = count_before(gauge, range.begin_ns), end = count_before(gauge, range.end_ns);

    return first < end ? (SondeGauge){gauge.points + first, end - first} : (SondeGauge){};
}

int64_t sonde_gauge_at(SondeGauge gauge, int64_t time_ns)
{
    size_t i = count_before(gauge, time_ns);

    return i < gauge.n && gauge.points[i].time_ns == time_ns ? gauge.points[i].value
                                                             : SONDE_UNKNOWN;
}

int64_t sonde_gauge_last(SondeGauge gauge)
{
    return gauge.n ? gauge.points[gauge.n - 1].value : SONDE_UNKNOWN;
}

int64_t sonde_round(double value)
{
    return fabs(value) < 0x1p62 ? llround(value) : SONDE_UNKNOWN;
}
