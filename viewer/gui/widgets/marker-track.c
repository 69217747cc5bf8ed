#include "widgets/marker-track.h"

#include <sonde/markers.h>

#include "document/feed.h"
#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/time-area.h"
#include "widgets/ui.h"

enum {
    HEIGHT = 22,
    REACH = 4, /* pixels by which the pointer may miss */
    MIN_LABEL_WIDTH = 24
};

typedef struct {
    SondeDocument *document;
    const GArray *markers; /* the feed's, or nullptr */
    SondePlot plot;        /* as last painted */
} Track;

static const SondeMarker *marker_at(const Track *track, unsigned index)
{
    return track->markers && index < track->markers->len
               ? &g_array_index(track->markers, SondeMarker, index)
               : nullptr;
}

static int64_t length_of(const SondeMarker *marker)
{
    return sonde_sum(marker->range.end_ns, -MAX(marker->range.begin_ns, -INT64_MAX));
}

static void paint(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    Track *track = owner;
    double end = plot->x + plot->width, painted_left = -1, painted_right = -1;

    track->plot = *plot;
    sonde_paint_ink(cr, area, 0.9);
    sonde_paint_name(cr, area, "Markers", 8, HEIGHT / 2.0, plot->x - 14);
    for (unsigned i = 0; marker_at(track, i); i++) {
        const SondeMarker *marker = marker_at(track, i), *next = marker_at(track, i + 1);
        double left = MAX(sonde_plot_x(plot, marker->range.begin_ns), plot->x);
        double right = MIN(sonde_plot_x(plot, marker->range.end_ns), end);
        /* However many there are, the work is bounded by the pixels. */
        if (right < left || (left < painted_left + 1 && right < painted_right + 1))
            continue;
        painted_left = left;
        painted_right = right;

        sonde_paint_colour(cr, sonde_series_colour(g_str_hash(marker->name)),
                           right - left > 2 ? 0.45 : 1);
        cairo_rectangle(cr, left, 3, MAX(right - left, 2), HEIGHT - 6);
        cairo_fill(cr);
        double room = MIN(next ? sonde_plot_x(plot, next->range.begin_ns) : end, end) - left - 8;
        sonde_paint_ink(cr, area, 0.9);
        if (room > MIN_LABEL_WIDTH)
            sonde_paint_text(cr, area, marker->name, left + 5, HEIGHT / 2.0, 0, room);
    }
}

/* The shortest one under the pointer, so that nested spans can be reached. */
static const SondeMarker *find(const Track *track, int64_t time_ns)
{
    const SondeMarker *found = nullptr;
    if (time_ns == SONDE_UNKNOWN || !track->plot.width)
        return nullptr;

    double x = sonde_plot_x(&track->plot, time_ns);
    SondeRange near = {sonde_plot_time(&track->plot, x - REACH),
                       sonde_plot_time(&track->plot, x + REACH)};
    for (const SondeMarker *marker = marker_at(track, 0);
         marker && marker <= marker_at(track, track->markers->len - 1); marker++)
        if (marker->range.begin_ns <= near.end_ns && marker->range.end_ns >= near.begin_ns &&
            (!found || length_of(marker) < length_of(found)))
            found = marker;
    return found;
}

static char *describe(void *owner, int64_t time_ns, double y)
{
    const SondeMarker *marker = find(owner, time_ns);
    if (!marker)
        return nullptr;

    g_autofree char *length = sonde_value_format(SONDE_COLUMN_DURATION, length_of(marker));
    return g_markup_printf_escaped(
        "<b>%s</b>\n%s on %s\n<span alpha='65%%'>Click to choose %s.</span>", marker->name,
        length_of(marker) ? length : "Marked", marker->thread,
        length_of(marker) ? "this time" : "the time until the next mark");
}

static bool click(void *owner, int64_t time_ns, double y)
{
    const Track *track = owner;
    const SondeMarker *marker = find(track, time_ns);
    if (!marker)
        return false;

    SondeRange range = marker->range;
    if (!length_of(marker))
        range.end_ns = sonde_document_span(track->document).end_ns;
    for (unsigned i = track->markers->len; !length_of(marker) && i-- > 0;)
        if (!length_of(marker_at(track, i)) && marker_at(track, i)->range.begin_ns > range.begin_ns)
            range.end_ns = marker_at(track, i)->range.begin_ns;
    sonde_document_set_range(track->document, range);
    return true;
}

static void *compute(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                     GError **error)
{
    return sonde_markers(profile);
}

static void on_result(void *area, void *markers, const GError *error)
{
    Track *track = g_object_get_data(area, "sonde-track");

    track->markers = markers;
    gtk_widget_queue_draw(area);
}

static void show_if_needed(void *area)
{
    const Track *track = g_object_get_data(area, "sonde-track");

    gtk_widget_set_visible(area, sonde_document_has_events(track->document, "marker"));
}

GtkWidget *sonde_marker_track_new(SondeDocument *document, int gutter)
{
    static const SondeJob job = {compute, (GDestroyNotify)g_array_unref};
    Track *track = g_new0(Track, 1);
    GtkWidget *area = sonde_time_area_new(
        document, &(SondeTimeAreaClient){gutter, false, paint, describe, click, true}, track);

    track->document = document;
    g_object_set_data_full(G_OBJECT(area), "sonde-track", track, g_free);
    gtk_widget_set_size_request(area, -1, HEIGHT);
    sonde_ui_name(area, "Markers");
    sonde_ui_start_hidden(area);
    sonde_feed_follow(sonde_feed_new_job(document, &job, on_result, area), SONDE_CHANGE_DATA);
    sonde_document_observe(document, SONDE_CHANGE_DATA, show_if_needed, area);
    show_if_needed(area);
    return area;
}
