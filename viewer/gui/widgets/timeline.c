#include "widgets/timeline.h"

#include <math.h>

#include <sonde/activity.h>

#include "document/feed.h"
#include "widgets/marker-track.h"
#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/time-area.h"
#include "widgets/ui.h"

enum {
    GUTTER = 170,
    TRACK = 20,
    ALL_TRACK = 32
};

typedef struct {
    SondeDocument *document;
    const char *measure;
    SondeFeed *feed;
    const SondeActivity *activity; /* the feed's, or nullptr */
    GtkWidget *all, *threads;
} Timeline;

static Timeline *timeline_of(void *widget)
{
    return g_object_get_data(widget, "sonde-timeline");
}

static const char *const *chosen_threads(const Timeline *timeline)
{
    return sonde_query_get_all(sonde_document_query(timeline->document), "thread");
}

static int64_t thread_peak(const SondeActivity *activity)
{
    int64_t peak = 0;

    for (size_t i = 0; i < activity->n_tracks; i++)
        peak = MAX(peak, activity->tracks[i].peak);
    return peak;
}

static void paint_bins(cairo_t *cr, const SondePlot *plot, const SondeActivity *activity,
                       const SondeTrack *track, double base, double height)
{
    double scale = height / MAX(track->name ? thread_peak(activity) : track->peak, 1);

    for (unsigned i = 0; i < activity->n_bins; i++) {
        int64_t begin_ns = activity->begin_ns + i * activity->bin_ns;
        double left = MAX(round(sonde_plot_x(plot, begin_ns)), plot->x);
        double right =
            MIN(round(sonde_plot_x(plot, begin_ns + activity->bin_ns)), plot->x + plot->width);
        double top = ceil(track->bins[i] * scale);

        if (top > 0 && right > left)
            cairo_rectangle(cr, left, base - top, right - left, top);
    }
    cairo_fill(cr);
}

static void paint_track(const Timeline *timeline, GtkWidget *area, cairo_t *cr,
                        const SondePlot *plot, const SondeTrack *track, double y, double height)
{
    const char *const *chosen = chosen_threads(timeline);
    bool is_chosen = track->name && g_strv_contains(chosen, track->name);
    bool is_dim = *chosen && !is_chosen;

    sonde_paint_accent(cr, area, is_chosen ? 0.12 : 0);
    cairo_rectangle(cr, 0, y, plot->x + plot->width, height);
    cairo_fill(cr);
    sonde_paint_ink(cr, area, 0.08);
    cairo_rectangle(cr, 0, y + height - 1, plot->x + plot->width, 1);
    cairo_fill(cr);
    sonde_paint_ink(cr, area, is_dim ? 0.45 : 0.9);
    sonde_paint_name(cr, area, track->name ? track->name : "All threads", 8, y + height / 2,
                     GUTTER - 14);
    sonde_paint_accent(cr, area, is_dim ? 0.25 : track->name ? 0.6 : 0.85);
    paint_bins(cr, plot, timeline->activity, track, y + height - 1, height - 4);
}

static void paint_pauses(const Timeline *timeline, cairo_t *cr, const SondePlot *plot)
{
    sonde_plot_paint_bands(plot, cr, sonde_document_profile(timeline->document), "gc_pause",
                           "pause_ns");
}

static void paint_all(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    const Timeline *timeline = owner;

    paint_pauses(timeline, cr, plot);
    if (timeline->activity)
        paint_track(timeline, area, cr, plot, &timeline->activity->all, 0, plot->height);
}

static void paint_threads(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    const Timeline *timeline = owner;
    GdkRectangle clip;

    paint_pauses(timeline, cr, plot);
    if (!timeline->activity || !gdk_cairo_get_clip_rectangle(cr, &clip))
        return;
    for (int i = MAX(clip.y, 0) / TRACK;
         i < (int)timeline->activity->n_tracks && i * TRACK < clip.y + clip.height; i++)
        paint_track(timeline, area, cr, plot, &timeline->activity->tracks[i], i * TRACK, TRACK);
}

static const SondeTrack *thread_at(const Timeline *timeline, double y)
{
    unsigned index = MAX(y, 0) / TRACK;

    return timeline->activity && index < timeline->activity->n_tracks
               ? &timeline->activity->tracks[index]
               : nullptr;
}

static char *describe_track(const SondeActivity *activity, const SondeTrack *track)
{
    static const SondeColumnType types[] = {[SONDE_UNIT_NONE] = SONDE_COLUMN_COUNT,
                                            [SONDE_UNIT_NS] = SONDE_COLUMN_DURATION,
                                            [SONDE_UNIT_BYTES] = SONDE_COLUMN_BYTES};
    const SondeMeasureInfo *measure = &sonde_measures[activity->measure];
    g_autofree char *total = sonde_value_format(types[measure->unit], track->total);

    return g_markup_printf_escaped("<b>%s</b>\n%s: %s\n<span alpha='65%%'>%s</span>",
                                   track->name ? track->name : "All threads", measure->title, total,
                                   track->name
                                       ? "Click the name to filter by this thread."
                                       : "Drag to choose a range. Orange bands are GC pauses.");
}

static char *describe_all(void *owner, int64_t time_ns, double y)
{
    const SondeActivity *activity = ((Timeline *)owner)->activity;

    return activity ? describe_track(activity, &activity->all) : nullptr;
}

static char *describe_thread(void *owner, int64_t time_ns, double y)
{
    const SondeTrack *track = thread_at(owner, y);

    return track ? describe_track(((Timeline *)owner)->activity, track) : nullptr;
}

static bool click_all(void *owner, int64_t time_ns, double y)
{
    if (time_ns == SONDE_UNKNOWN)
        sonde_document_set_option(((Timeline *)owner)->document, "thread", nullptr);
    return time_ns == SONDE_UNKNOWN;
}

static bool click_thread(void *owner, int64_t time_ns, double y)
{
    const SondeTrack *track = thread_at(owner, y);

    if (track && time_ns == SONDE_UNKNOWN)
        sonde_document_toggle_option(((Timeline *)owner)->document, "thread", track->name);
    return time_ns == SONDE_UNKNOWN;
}

static void *compute(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                     GError **error)
{
    return sonde_activity_new(profile, query, cancel, error);
}

static void on_result(void *widget, void *activity, const GError *error)
{
    Timeline *timeline = timeline_of(widget);

    timeline->activity = activity;
    if (activity)
        gtk_widget_set_size_request(timeline->threads, -1, timeline->activity->n_tracks * TRACK);
    gtk_widget_queue_draw(widget);
    gtk_widget_queue_draw(timeline->threads); /* whose picture the viewport caches */
    sonde_ui_refresh_tooltip(widget);
}

static void follow_document(void *widget)
{
    Timeline *timeline = timeline_of(widget);
    const char *chosen = sonde_measures[sonde_document_measure(timeline->document)].name;
    bool is_zoomed = !sonde_range_is_all(sonde_document_zoom(timeline->document));

    /* Asked for all time, it shares its stacks with the views below it. */
    sonde_feed_follow(timeline->feed, SONDE_CHANGE_DATA | (is_zoomed ? SONDE_CHANGE_ZOOM : 0));
    sonde_feed_set(timeline->feed, "sampled", is_zoomed ? nullptr : "");
    sonde_feed_set(timeline->feed, "measure", timeline->measure ? timeline->measure : chosen);
}

GtkWidget *sonde_timeline_new(SondeDocument *document, const char *measure)
{
    static const SondeJob job = {compute, (GDestroyNotify)sonde_activity_free};
    static const SondeTimeAreaClient all = {GUTTER, true, paint_all, describe_all, click_all, true};
    static const SondeTimeAreaClient threads = {GUTTER,          false,        paint_threads,
                                                describe_thread, click_thread, true};
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Timeline *timeline = g_new0(Timeline, 1);

    *timeline = (Timeline){document, measure, sonde_feed_new_job(document, &job, on_result, box)};
    g_object_set_data_full(G_OBJECT(box), "sonde-timeline", timeline, g_free);
    timeline->all = sonde_time_area_new(document, &all, timeline);
    timeline->threads = sonde_time_area_new(document, &threads, timeline);
    gtk_widget_set_size_request(timeline->all, GUTTER + 120, ALL_TRACK + SONDE_RULER_HEIGHT);
    sonde_ui_name(timeline->all, "Timeline");
    sonde_ui_name(timeline->threads, "Thread tracks");
    gtk_box_pack_start(GTK_BOX(box), sonde_ui_scrolled(timeline->threads), TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(box), sonde_marker_track_new(document, GUTTER));
    gtk_container_add(GTK_CONTAINER(box), timeline->all);
    sonde_feed_set(timeline->feed, "bins", "250");
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_OPTIONS | SONDE_CHANGE_ZOOM,
                           follow_document, box);
    follow_document(box);
    return box;
}
