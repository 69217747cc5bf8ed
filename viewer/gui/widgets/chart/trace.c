#include "widgets/chart/trace.h"

#include <math.h>

SondeTrace sonde_trace_open(const SondeSeries *series, SondeProfile *profile, SondeTable *table)
{
    SondeTrace trace = {.scale = series->scale ? series->scale : 1};
    unsigned n_columns;

    if (series->gauge) {
        trace.points = sonde_profile_gauge(profile, series->gauge, &trace.n);
    } else if (table) {
        trace.table = table;
        trace.time_column = sonde_table_find_column(table, "time_ns");
        trace.column = sonde_table_find_column(table, series->column);
        if (trace.time_column >= 0 && trace.column >= 0) {
            trace.type = sonde_table_columns(table, &n_columns)[trace.column].type;
            trace.n = sonde_table_count(table, nullptr);
        }
    }
    return trace;
}

static int64_t time_at(const SondeTrace *trace, size_t i)
{
    return trace->table
               ? sonde_table_row(trace->table, nullptr, i)->cells[trace->time_column].number
               : trace->points[i].time_ns;
}

static double value_at(const SondeTrace *trace, size_t i)
{
    SondeCell cell = trace->table ? sonde_table_row(trace->table, nullptr, i)->cells[trace->column]
                                  : (SondeCell){.number = trace->points[i].value};

    return sonde_cell_value(trace->table ? trace->type : SONDE_COLUMN_COUNT, cell) * trace->scale;
}

static size_t first_from(const SondeTrace *trace, int64_t time_ns)
{
    size_t low = 0, high = trace->n;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (time_at(trace, middle) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double distance(const SondeTrace *trace, size_t i, int64_t time_ns)
{
    return i < trace->n ? fabs((double)time_at(trace, i) - (double)time_ns) : INFINITY;
}

double sonde_trace_value_near(const SondeTrace *trace, int64_t time_ns, int64_t within_ns)
{
    size_t i = first_from(trace, time_ns);

    if (i > 0 && distance(trace, i - 1, time_ns) < distance(trace, i, time_ns))
        i--;
    return distance(trace, i, time_ns) <= (double)within_ns ? value_at(trace, i) : NAN;
}

/* The last two vertices are the extremes of their pixel, in the order of time. */
static void add_vertex(GArray *outline, SondeVertex vertex)
{
    SondeVertex *end = &g_array_index(outline, SondeVertex, outline->len);

    if (outline->len < 2 || floor(end[-2].x) != floor(vertex.x)) {
        g_array_append_val(outline, vertex);
        return;
    }

    bool rises = end[-2].value < end[-1].value;
    SondeVertex low = end[rises ? -2 : -1], high = end[rises ? -1 : -2];
    if (vertex.value < low.value || vertex.value > high.value) {
        end[-2] = vertex.value < low.value ? high : low;
        end[-1] = vertex;
    }
}

GArray *sonde_trace_outline(const SondeTrace *trace, const SondePlot *plot)
{
    GArray *outline = g_array_sized_new(FALSE, FALSE, sizeof(SondeVertex), 64);
    size_t first = first_from(trace, plot->time.begin_ns);
    size_t last = first_from(trace, plot->time.end_ns);

    for (size_t i = first - (first > 0); i <= last && i < trace->n; i++) {
        SondeVertex vertex = {sonde_plot_x(plot, time_at(trace, i)), value_at(trace, i)};

        if (!isnan(vertex.value))
            add_vertex(outline, vertex);
    }
    return outline;
}
