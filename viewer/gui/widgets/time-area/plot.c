/* plot.c: between times and pixels. */
#include <math.h>

#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/time-area/private.h"

double sonde_plot_x(const SondePlot *plot, int64_t time_ns)
{
    double x = ((double)time_ns - (double)plot->time.begin_ns) / length_of(plot->time);

    /* Cairo's coordinates overflow at 2^23. */
    return plot->x + CLAMP(x * plot->width, -1e6, 1e6);
}

int64_t sonde_plot_time(const SondePlot *plot, double x)
{
    return plot->time.begin_ns + (int64_t)((x - plot->x) / plot->width * length_of(plot->time));
}

int64_t sonde_round_duration(double ns)
{
    static const int seconds[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600};

    if (ns <= SONDE_SECOND)
        return (int64_t)sonde_round_up(MAX(ns, 1));
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++)
        if (seconds[i] * SONDE_SECOND >= ns)
            return seconds[i] * SONDE_SECOND;
    return (int64_t)sonde_round_up(ns / (3600 * SONDE_SECOND)) * 3600 * SONDE_SECOND;
}

void sonde_plot_paint_bands(const SondePlot *plot, cairo_t *cr, SondeProfile *profile,
                            const char *type, const char *duration_field)
{
    int n_columns = ceil(plot->width);
    g_autofree double *covered = g_new0(double, n_columns);

    sonde_profile_lock(profile);
    const SondeEvents *events = sonde_profile_events(profile, type);
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *lengths = sonde_events_column(events, duration_field, SONDE_FIELD_NUMBER);
    for (size_t i = 0; i < sonde_events_count(events); i++) {
        double from = sonde_plot_x(plot, times[i]) - plot->x;
        double to = sonde_plot_x(plot, sonde_sum(times[i], MAX(lengths[i], 0))) - plot->x;

        for (int x = MAX(floor(from), 0); x < n_columns && x < to; x++)
            covered[x] += MIN(to, x + 1) - MAX(from, x);
    }
    sonde_profile_unlock(profile);

    /* A column is as dark as it is covered, so that many short pauses do not look like a long one.
     */
    for (int x = 0; x < n_columns; x++) {
        if (covered[x] > 0) {
            sonde_paint_colour(cr, sonde_series_colour(1), 0.1 + 0.4 * MIN(covered[x], 1));
            cairo_rectangle(cr, plot->x + x, 0, 1, plot->height);
            cairo_fill(cr);
        }
    }
}
