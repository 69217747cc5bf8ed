/* charts.c: gauges as SVG that stands alone, so that a chart can be saved from the page. */
#include <math.h>

#include "html.h"

#define WIDTH 560
#define HEIGHT 190
#define LEFT 64
#define TOP 30
#define PLOT_WIDTH (WIDTH - LEFT - 12)
#define PLOT_HEIGHT (HEIGHT - TOP - 24)
#define MAX_SERIES 2

typedef struct {
    const char *title;
    SondeColumnType type;
    struct {
        const char *gauge, *label;
    } series[MAX_SERIES];
} Chart;

static const Chart charts[] = {
    {"CPU", SONDE_COLUMN_PERCENT, {{"cpu_ppm", "process"}, {"system_cpu_ppm", "system"}}},
    {"Heap",
     SONDE_COLUMN_BYTES,
     {{"heap_used_bytes", "used"}, {"heap_allocated_bytes", "allocated"}}},
    {"Non-heap",
     SONDE_COLUMN_BYTES,
     {{"nonheap_used_bytes", "used"}, {"nonheap_allocated_bytes", "allocated"}}},
    {"Threads", SONDE_COLUMN_COUNT, {{"threads", "all"}, {"daemon_threads", "daemon"}}},
};

static const char *const colours[MAX_SERIES] = {"#3584e4", "#e08a1e"};

/* The highest value in each column of pixels, so that no peak is lost; -1 where there is none. */
typedef struct {
    int64_t peaks[PLOT_WIDTH + 1];
    int64_t highest;
} Trace;

static void trace_point(Trace *trace, SondeRange span, int64_t time_ns, int64_t value)
{
    if (time_ns < span.begin_ns || time_ns > span.end_ns)
        return;

    int x = PLOT_WIDTH * ((double)time_ns - span.begin_ns) / ((double)span.end_ns - span.begin_ns);
    trace->peaks[x] = MAX(trace->peaks[x], value);
    trace->highest = MAX(trace->highest, value);
}

static void write_label(FILE *out, int x, int y, const char *anchor, SondeColumnType type,
                        int64_t value)
{
    SondeCell cell = type == SONDE_COLUMN_PERCENT ? (SondeCell){.real = value / 1e4}
                                                  : (SondeCell){.number = value};
    g_autofree char *text = sonde_cell_format(type, cell);

    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, text);
}

static void write_axes(FILE *out, const char *title, SondeColumnType type, SondeRange span,
                       int64_t top)
{
    fprintf(out,
            "<figure><svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" role=\"img\" "
            "aria-label=\"%s\" font-family=\"sans-serif\" font-size=\"11\" fill=\"#77767b\">\n"
            "<text x=\"%d\" y=\"16\" font-size=\"13\" font-weight=\"bold\">%s</text>\n",
            WIDTH, HEIGHT, title, LEFT, title);
    for (int i = 0; i <= 2; i++) {
        int y = TOP + PLOT_HEIGHT - i * PLOT_HEIGHT / 2;
        fprintf(out, "<path d=\"M%d %dh%d\" stroke=\"#8884\"/>\n", LEFT, y, PLOT_WIDTH);
        write_label(out, LEFT - 6, y + 4, "end", type, top / 2 * i);
        write_label(out, LEFT + i * PLOT_WIDTH / 2, HEIGHT - 8,
                    (const char *[]){"start", "middle", "end"}[i], SONDE_COLUMN_TIME,
                    span.begin_ns + (span.end_ns / 2 - span.begin_ns / 2) * i);
    }
}

static void write_trace(FILE *out, const Trace *trace, int64_t top, const char *colour, bool bars)
{
    fprintf(out,
            "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-linecap=\"round\" d=\"",
            colour);
    for (int x = 0, drawn = 0; x <= PLOT_WIDTH; x++) {
        int y = TOP + PLOT_HEIGHT - (int)lround((double)PLOT_HEIGHT * trace->peaks[x] / top);
        if (trace->peaks[x] >= 0 && bars)
            fprintf(out, "M%d %dV%d", LEFT + x, y, TOP + PLOT_HEIGHT);
        else if (trace->peaks[x] >= 0)
            fprintf(out, drawn++ ? "L%d %d" : "M%d %dh0", LEFT + x, y);
    }
    fputs("\"/>\n", out);
}

static int64_t top_for(int64_t highest)
{
    return sonde_sum(highest, highest / 10 + 2) / 2 * 2;
}

static void write_gauges(FILE *out, const Chart *chart, SondeProfile *profile, SondeRange span)
{
    Trace traces[MAX_SERIES];
    int64_t highest = -1;

    memset(traces, -1, sizeof traces);
    for (int i = 0; i < MAX_SERIES; i++) {
        size_t n;
        const SondePoint *points = sonde_profile_gauge(profile, chart->series[i].gauge, &n);
        for (size_t j = 0; j < n; j++)
            trace_point(&traces[i], span, points[j].time_ns, points[j].value);
        highest = MAX(highest, traces[i].highest);
    }
    if (highest < 0)
        return;

    int64_t top = chart->type == SONDE_COLUMN_PERCENT ? MAX(highest, 1000000) : top_for(highest);
    write_axes(out, chart->title, chart->type, span, top);
    for (int i = MAX_SERIES - 1; i >= 0; i--) {
        if (traces[i].highest < 0)
            continue;
        write_trace(out, &traces[i], top, colours[i], false);
        fprintf(out, "<text x=\"%d\" y=\"16\" fill=\"%s\">● %s</text>\n", LEFT + 100 + 80 * i,
                colours[i], chart->series[i].label);
    }
    fputs("</svg></figure>\n", out);
}

static void write_pauses(FILE *out, SondeProfile *profile, SondeRange span)
{
    const SondeEvents *events = sonde_profile_events(profile, "gc_pause");
    Trace trace;
    if (!events)
        return;

    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *pauses = sonde_events_column(events, "pause_ns", SONDE_FIELD_NUMBER);
    memset(&trace, -1, sizeof trace);
    for (size_t i = 0; i < sonde_events_count(events); i++)
        trace_point(&trace, span, times[i], pauses[i]);
    if (trace.highest < 0)
        return;
    write_axes(out, "GC pauses", SONDE_COLUMN_DURATION, span, top_for(trace.highest));
    write_trace(out, &trace, top_for(trace.highest), "#c01c28", true);
    fputs("</svg></figure>\n", out);
}

void sonde_html_charts(SondeProfile *profile, SondeRange span, FILE *out)
{
    size_t n_gauges;

    sonde_profile_gauge_names(profile, &n_gauges);
    if (n_gauges == 0 || (double)span.end_ns <= (double)span.begin_ns)
        return;
    fputs("<h2 data-views=\"telemetry gc pools\">Telemetry</h2>\n<div class=\"charts\">\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(charts); i++)
        write_gauges(out, &charts[i], profile, span);
    write_pauses(out, profile, span);
    fputs("</div>\n", out);
}
