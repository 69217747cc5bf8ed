/* trace.h: one series of a chart, reduced to at most a few points for each pixel. */
#pragma once

#include "widgets/chart.h"
#include "widgets/time-area.h"

typedef struct {
    double x, value;
} SondeVertex;

/* Where a series' points are. Hold the profile's lock while it is used. */
typedef struct {
    const SondePoint *points; /* a gauge's, or else the rows of `table` */
    SondeTable *table;
    int time_column, column;
    SondeColumnType type;
    size_t n;
    double scale;
} SondeTrace;

/* `table` may be nullptr. */
SondeTrace sonde_trace_open(const SondeSeries *series, SondeProfile *profile, SondeTable *table);

/* The value of the point nearest to a time; NAN if there is none. */
double sonde_trace_value_near(const SondeTrace *trace, int64_t time_ns, int64_t within_ns);

/* The vertices in the plot and one to each side. It keeps the lowest and the highest value of each
 * pixel, so no spike is lost. */
GArray *sonde_trace_outline(const SondeTrace *trace, const SondePlot *plot);
