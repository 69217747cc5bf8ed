#include "widgets/time-area.h"

#include <math.h>

#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/ui.h"

enum {
    RIGHT_MARGIN = 12,
    DRAG_PIXELS = 3,
    EDGE_PIXELS = 5,
    TICK_PIXELS = 80
};

typedef struct {
    SondeDocument *document;
    SondeTimeAreaClient client;
    void *owner;
    bool is_pressed, is_dragging;
    double press_x;
    int64_t anchor_ns; /* the end of the range that stays while the other is dragged */
} Area;

static Area *area_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "sonde-time-area");
}

static double length_of(SondeRange range)
{
    return MAX((double)range.end_ns - (double)range.begin_ns, 1);
}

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

static SondePlot plot_of(const Area *area, double width, double height)
{
    return (SondePlot){area->client.gutter, MAX(width - area->client.gutter - RIGHT_MARGIN, 1),
                       height - (area->client.ruler ? SONDE_RULER_HEIGHT : 0),
                       sonde_document_shown_time(area->document)};
}

static SondePlot plot_on_screen(GtkWidget *widget)
{
    return plot_of(area_of(widget), gtk_widget_get_allocated_width(widget),
                   gtk_widget_get_allocated_height(widget));
}

static int64_t time_within(const SondePlot *plot, double x)
{
    return sonde_plot_time(plot, CLAMP(x, plot->x, plot->x + plot->width));
}

static bool is_inside(const SondePlot *plot, double x)
{
    return x >= plot->x && x <= plot->x + plot->width;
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

static void paint_rule(cairo_t *cr, double x, double y, double height)
{
    cairo_rectangle(cr, floor(x), y, 1, height);
    cairo_fill(cr);
}

/* Where the length of the range is written. */
static double middle_of(const SondePlot *plot, SondeRange range)
{
    double end = plot->x + plot->width;
    double left = MAX(sonde_plot_x(plot, range.begin_ns), plot->x);

    return MIN((left + MIN(sonde_plot_x(plot, range.end_ns), end)) / 2, end - 18);
}

static void paint_ticks(const Area *area, GtkWidget *widget, cairo_t *cr, const SondePlot *plot)
{
    SondeRange range = sonde_document_range(area->document);
    int64_t step = sonde_round_duration(length_of(plot->time) * TICK_PIXELS / plot->width);

    for (int64_t n = plot->time.begin_ns / step; n <= plot->time.end_ns / step; n++) {
        double x = sonde_plot_x(plot, n * step);

        if (!is_inside(plot, x))
            continue;
        sonde_paint_ink(cr, widget, 0.07);
        paint_rule(cr, x, 0, plot->height + (area->client.ruler ? 4 : 0));
        if (!area->client.ruler || x > plot->x + plot->width - 8 ||
            (!sonde_range_is_all(range) && fabs(x - middle_of(plot, range)) < 48))
            continue;

        g_autofree char *label = sonde_value_format(SONDE_COLUMN_TIME, n * step);
        if (step >= SONDE_SECOND)
            *strrchr(label, '.') = 0;
        sonde_paint_ink(cr, widget, 0.6);
        sonde_paint_text(cr, widget, label, x, plot->height + SONDE_RULER_HEIGHT / 2.0 + 1, 0.5, 0);
    }
}

static void paint_duration(GtkWidget *widget, cairo_t *cr, SondeRange range, double x, double y)
{
    g_autofree char *label = sonde_value_format(SONDE_COLUMN_DURATION, length_of(range));
    double width = sonde_paint_text(NULL, widget, label, 0, 0, 0, 0) + 12;

    sonde_paint_accent(cr, widget, 1);
    sonde_paint_rounded(cr, round(x - width / 2), y + 2, width, SONDE_RULER_HEIGHT - 3, 8);
    cairo_fill(cr);
    cairo_set_source_rgb(cr, 1, 1, 1);
    sonde_paint_text(cr, widget, label, x, y + SONDE_RULER_HEIGHT / 2.0 + 0.5, 0.5, 0);
}

static void paint_range(const Area *area, GtkWidget *widget, cairo_t *cr, const SondePlot *plot)
{
    SondeRange range = sonde_document_range(area->document);
    double edges[] = {sonde_plot_x(plot, range.begin_ns), sonde_plot_x(plot, range.end_ns)};
    double end = plot->x + plot->width;
    double left = CLAMP(edges[0], plot->x, end), right = CLAMP(edges[1], plot->x, end);

    if (sonde_range_is_all(range))
        return;
    sonde_paint_paper(cr, widget, 0.65);
    cairo_rectangle(cr, plot->x, 0, left - plot->x, plot->height);
    cairo_rectangle(cr, right, 0, end - right, plot->height);
    cairo_fill(cr);
    sonde_paint_accent(cr, widget, 1);
    for (int i = 0; i < 2; i++) {
        if (!is_inside(plot, edges[i]))
            continue;
        paint_rule(cr, edges[i], 0, plot->height);
        if (area->client.ruler) {
            sonde_paint_rounded(cr, floor(edges[i]) - 2, plot->height / 2 - 9, 5, 18, 2.5);
            cairo_fill(cr);
        }
    }
    if (area->client.ruler && right > left)
        paint_duration(widget, cr, range, middle_of(plot, range), plot->height);
}

void sonde_time_area_paint(GtkWidget *widget, cairo_t *cr, double width, double height)
{
    const Area *area = area_of(widget);
    SondePlot plot = plot_of(area, width, height);

    sonde_paint_paper(cr, widget, 1);
    cairo_rectangle(cr, 0, 0, width, height);
    cairo_fill(cr);
    paint_ticks(area, widget, cr, &plot);
    cairo_save(cr);
    area->client.paint(area->owner, widget, cr, &plot);
    cairo_restore(cr);
    paint_range(area, widget, cr, &plot);
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, Area *area)
{
    SondePlot plot = plot_on_screen(widget);
    double x = sonde_plot_x(&plot, sonde_document_hover(area->document));

    sonde_time_area_paint(widget, cr, gtk_widget_get_allocated_width(widget),
                          gtk_widget_get_allocated_height(widget));
    sonde_paint_focus(cr, widget);
    if (is_inside(&plot, x)) {
        sonde_paint_ink(cr, widget, 0.55);
        paint_rule(cr, x, 0, plot.height);
    }
    return FALSE;
}

/* If `x` is on an edge of the range, returns the other edge. Else SONDE_UNKNOWN. */
static int64_t opposite_edge(const Area *area, const SondePlot *plot, double x)
{
    SondeRange range = sonde_document_range(area->document);

    if (fabs(sonde_plot_x(plot, range.end_ns) - x) <= EDGE_PIXELS)
        return range.begin_ns;
    if (fabs(sonde_plot_x(plot, range.begin_ns) - x) <= EDGE_PIXELS)
        return range.end_ns;
    return SONDE_UNKNOWN;
}

static gboolean on_press(GtkWidget *widget, GdkEventButton *event, Area *area)
{
    SondePlot plot = plot_on_screen(widget);

    if (event->button != GDK_BUTTON_PRIMARY || event->type != GDK_BUTTON_PRESS)
        return FALSE;
    gtk_widget_grab_focus(widget);
    area->is_pressed = true;
    area->press_x = event->x;
    area->anchor_ns = opposite_edge(area, &plot, event->x);
    if (area->anchor_ns == SONDE_UNKNOWN)
        area->anchor_ns = time_within(&plot, event->x);
    return TRUE;
}

static gboolean on_motion(GtkWidget *widget, GdkEventMotion *event, Area *area)
{
    SondePlot plot = plot_on_screen(widget);
    int64_t time_ns = time_within(&plot, event->x);
    bool on_edge = opposite_edge(area, &plot, event->x) != SONDE_UNKNOWN;
    g_autoptr(GdkCursor) cursor =
        on_edge ? gdk_cursor_new_from_name(gtk_widget_get_display(widget), "col-resize") : NULL;

    gdk_window_set_cursor(event->window, cursor);
    area->is_dragging |= area->is_pressed && fabs(event->x - area->press_x) > DRAG_PIXELS;
    if (area->is_dragging && time_ns != area->anchor_ns)
        sonde_document_set_range(area->document, (SondeRange){MIN(time_ns, area->anchor_ns),
                                                              MAX(time_ns, area->anchor_ns)});
    sonde_document_set_hover(area->document, is_inside(&plot, event->x) ? time_ns : SONDE_UNKNOWN);
    return TRUE;
}

static gboolean on_release(GtkWidget *widget, GdkEventButton *event, Area *area)
{
    SondePlot plot = plot_on_screen(widget);
    int64_t time_ns = event->x < plot.x ? SONDE_UNKNOWN : time_within(&plot, event->x);
    bool is_click = area->is_pressed && !area->is_dragging;

    area->is_pressed = area->is_dragging = false;
    if (is_click && !(area->client.click && area->client.click(area->owner, time_ns, event->y)))
        sonde_document_set_range(area->document, SONDE_RANGE_ALL);
    return FALSE;
}

static gboolean on_leave(GtkWidget *widget, GdkEvent *event, Area *area)
{
    sonde_document_set_hover(area->document, SONDE_UNKNOWN);
    return FALSE;
}

static void pan(SondeDocument *document, double fraction)
{
    SondeRange span = sonde_document_span(document), zoom = sonde_document_zoom(document);

    if (sonde_range_is_all(zoom))
        return;
    int64_t shift = length_of(zoom) * fraction;
    shift = MAX(MIN(shift, span.end_ns - zoom.end_ns), span.begin_ns - zoom.begin_ns);
    sonde_document_set_zoom(document, (SondeRange){zoom.begin_ns + shift, zoom.end_ns + shift});
}

static gboolean on_scroll(GtkWidget *widget, GdkEventScroll *event, Area *area)
{
    SondePlot plot = plot_on_screen(widget);
    double steps = sonde_ui_wheel_steps(event);

    if (event->state & GDK_CONTROL_MASK)
        sonde_document_zoom_by(area->document, pow(1.3, steps), time_within(&plot, event->x));
    else if (event->state & GDK_SHIFT_MASK)
        pan(area->document, steps / 10);
    else
        return FALSE;
    return TRUE;
}

/* The first press chooses the first or the last tenth of the shown time. */
static gboolean on_key(GtkWidget *widget, GdkEventKey *event, Area *area)
{
    SondeRange shown = sonde_document_shown_time(area->document);
    SondeRange range = sonde_document_range(area->document);
    int64_t tenth = length_of(shown) / 10;
    int64_t step = event->keyval == GDK_KEY_Right ? tenth / 2 : -tenth / 2;

    if ((event->keyval != GDK_KEY_Left && event->keyval != GDK_KEY_Right) ||
        event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK))
        return FALSE;
    if (sonde_range_is_all(range))
        range = step > 0 ? (SondeRange){shown.begin_ns, shown.begin_ns + tenth}
                         : (SondeRange){shown.end_ns - tenth, shown.end_ns};
    else
        range = (SondeRange){range.begin_ns + (event->state & GDK_SHIFT_MASK ? 0 : step),
                             range.end_ns + step};
    if (range.begin_ns < range.end_ns && range.begin_ns < shown.end_ns &&
        range.end_ns > shown.begin_ns)
        sonde_document_set_range(area->document, range);
    return TRUE;
}

static gboolean on_tooltip(GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip,
                           Area *area)
{
    SondePlot plot = plot_on_screen(widget);

    if (!area->client.describe || area->is_pressed || by_key || y >= plot.height)
        return FALSE;

    /* Live data moves the time under a resting pointer. */
    if (is_inside(&plot, x))
        sonde_document_set_hover(area->document, time_within(&plot, x));

    g_autofree char *markup = area->client.describe(area->owner, time_within(&plot, x), y);
    gtk_tooltip_set_markup(tooltip, markup);
    return markup != NULL;
}

static void redraw(void *widget)
{
    gtk_widget_queue_draw(widget);
}

static void on_map(const Area *area)
{
    sonde_document_set_axis(area->document, area->client.is_sampled);
}

GtkWidget *sonde_time_area_new(SondeDocument *document, const SondeTimeAreaClient *client,
                               void *owner)
{
    GtkWidget *widget = gtk_drawing_area_new();
    Area *area = g_new0(Area, 1);

    *area = (Area){document, *client, owner};
    sonde_ui_keep(widget, g_object_ref(document), g_object_unref);
    g_object_set_data_full(G_OBJECT(widget), "sonde-time-area", area, g_free);
    g_object_set(widget, "has-tooltip", TRUE, "can-focus", client->ruler, NULL);
    gtk_widget_add_events(widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                      GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK |
                                      GDK_SCROLL_MASK | GDK_SMOOTH_SCROLL_MASK);
    g_signal_connect_swapped(widget, "map", G_CALLBACK(on_map), area);
    g_signal_connect(widget, "draw", G_CALLBACK(on_draw), area);
    g_signal_connect(widget, "button-press-event", G_CALLBACK(on_press), area);
    g_signal_connect(widget, "button-release-event", G_CALLBACK(on_release), area);
    g_signal_connect(widget, "motion-notify-event", G_CALLBACK(on_motion), area);
    g_signal_connect(widget, "leave-notify-event", G_CALLBACK(on_leave), area);
    g_signal_connect(widget, "scroll-event", G_CALLBACK(on_scroll), area);
    g_signal_connect(widget, "key-press-event", G_CALLBACK(on_key), area);
    g_signal_connect(widget, "query-tooltip", G_CALLBACK(on_tooltip), area);
    sonde_document_observe(document,
                           SONDE_CHANGE_DATA | SONDE_CHANGE_RANGE | SONDE_CHANGE_THREADS |
                               SONDE_CHANGE_ZOOM | SONDE_CHANGE_HOVER,
                           redraw, widget);
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_ZOOM,
                           sonde_ui_refresh_tooltip, widget);
    return widget;
}
