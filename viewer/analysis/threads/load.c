#include <sonde/load.h>

#include "memory/gauges.h"

/* A reading tells of the time since the one before. */
static SondeRange time_before(SondeGauge gauge, size_t i)
{
    return (SondeRange){gauge.points[i - 1].time_ns, gauge.points[i].time_ns};
}

static GArray *levels_of(SondeGauge gauge, double scale)
{
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(SondeLevel));

    for (size_t i = 1; i < gauge.n; i++) {
        SondeLevel level = {time_before(gauge, i), (double)gauge.points[i].value * scale};
        g_array_append_val(levels, level);
    }
    return levels;
}

GArray *sonde_cores_in_use(SondeProfile *profile, double *cpus)
{
    const char *property = sonde_profile_property(profile, "cpus");

    *cpus = property ? g_ascii_strtod(property, nullptr) : 0;
    return levels_of(*cpus > 0 ? sonde_gauge_find(profile, "cpu_ppm") : (SondeGauge){},
                     *cpus / 1e6);
}

GArray *sonde_throttling(SondeProfile *profile)
{
    SondeGauge periods = sonde_gauge_find(profile, "cpu_periods");
    SondeGauge throttled = sonde_gauge_find(profile, "throttled_periods");
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(SondeLevel));

    for (size_t i = 1; periods.n == throttled.n && i < periods.n; i++) {
        double all = (double)periods.points[i].value - (double)periods.points[i - 1].value;
        double some = (double)throttled.points[i].value - (double)throttled.points[i - 1].value;
        SondeLevel level = {time_before(periods, i), all > 0 ? CLAMP(some / all, 0, 1) : 0};
        g_array_append_val(levels, level);
    }
    return levels;
}
