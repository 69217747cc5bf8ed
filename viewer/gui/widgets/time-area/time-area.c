/* time-area.c: the widget, and what the pointer and the keys do in it. */
#include <math.h>

#include "widgets/time-area/private.h"
#include "widgets/ui.h"

enum {
    DRAG_PIXELS = 3,
    EDGE_PIXELS = 5
};

static int64_t time_within(const SondePlot *plot, double x)
{
    return sonde_plot_time(plot, CLAMP(x, plot->x, plot->x + plot->width));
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
        on_edge ? gdk_cursor_new_from_name(gtk_widget_get_display(widget), "col-resize") : nullptr;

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
    return markup != nullptr;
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
    g_object_set(widget, "has-tooltip", TRUE, "can-focus", client->ruler, nullptr);
    gtk_widget_add_events(widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                      GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK |
                                      GDK_SCROLL_MASK | GDK_SMOOTH_SCROLL_MASK);
    g_signal_connect_swapped(widget, "map", G_CALLBACK(on_map), area);
    g_signal_connect(widget, "draw", G_CALLBACK(sonde_time_area_on_draw), area);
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
