/* timeline.c: a lane for each thread, under the load. It scrolls by itself, and paints only the
 * lanes on screen: a widget as tall as all of them would pass the window system's limits. */
#include "pages/threads/details.h"
#include "pages/threads/draw.h"
#include "pages/threads/parts.h"
#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/ui.h"

typedef struct {
    SondeDocument *document;
    SondeLaneRows rows;
    GtkAdjustment *scroll;
    GtkWidget *area, *details, *scrollbar;
    uint32_t thread; /* that was clicked, or 0 */
    SondeMoment moment;
} Timeline;

static Timeline *timeline_of(void *widget)
{
    return g_object_get_data(widget, "sonde-thread-timeline");
}

static void free_timeline(void *data)
{
    Timeline *timeline = data;

    sonde_lane_rows_clear(&timeline->rows);
    g_clear_pointer(&timeline->moment.holds, g_array_unref);
    g_object_unref(timeline->scroll);
    g_free(timeline);
}

static void fit_scrollbar(Timeline *timeline)
{
    double page = gtk_widget_get_allocated_height(timeline->area);

    gtk_adjustment_configure(timeline->scroll, gtk_adjustment_get_value(timeline->scroll), 0,
                             MAX(timeline->rows.shown->len * SONDE_LANE_HEIGHT, page),
                             SONDE_LANE_HEIGHT, page, page);
    gtk_widget_set_opacity(timeline->scrollbar, gtk_adjustment_get_upper(timeline->scroll) > page);
}

static void lay_out(Timeline *timeline)
{
    g_autoptr(GString) names = g_string_new(nullptr);

    timeline->rows.search = sonde_document_search(timeline->document);
    sonde_lane_rows_update(&timeline->rows);
    for (unsigned i = 0; i < MIN(timeline->rows.shown->len, 50); i++)
        g_string_append_printf(names, "%s\n",
                               ((SondeThreadLane *)timeline->rows.shown->pdata[i])->name);
    atk_object_set_description(gtk_widget_get_accessible(timeline->area), names->str);
    fit_scrollbar(timeline);
    gtk_widget_queue_draw(timeline->area);
    sonde_ui_refresh_tooltip(timeline->area);
}

static void paint_lanes(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    Timeline *timeline = owner;
    SondeCanvas canvas = {area, cr, plot, &timeline->rows,
                          gtk_adjustment_get_value(timeline->scroll)};

    if (timeline->rows.lanes && timeline->rows.shown->len == 0) {
        sonde_paint_ink(cr, area, 0.55);
        sonde_paint_text(cr, area,
                         timeline->rows.lanes->lanes->len ? "No thread's name matches the search."
                                                          : "No states were recorded here.",
                         plot->x + plot->width / 2, plot->height / 2, 0.5, 0);
        return;
    }
    sonde_draw_lanes(&canvas);
    if (gtk_widget_get_visible(timeline->details))
        sonde_draw_moment(&canvas, timeline->thread, &timeline->moment);
}

static void paint_load(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot)
{
    const Timeline *timeline = owner;

    sonde_draw_load(&(SondeCanvas){area, cr, plot}, sonde_document_profile(timeline->document));
}

static const SondeThreadLane *lane_at(const Timeline *timeline, double y)
{
    unsigned place = MAX(y + gtk_adjustment_get_value(timeline->scroll), 0) / SONDE_LANE_HEIGHT;

    return place < timeline->rows.shown->len ? timeline->rows.shown->pdata[place] : nullptr;
}

/* The time under one pixel. */
static SondeRange pixel_at(const Timeline *timeline, int64_t time_ns)
{
    SondeRange shown = sonde_document_shown_time(timeline->document);
    int width = MAX(gtk_widget_get_allocated_width(timeline->area) - SONDE_LANE_GUTTER, 1);

    return (SondeRange){time_ns, time_ns + (shown.end_ns - shown.begin_ns) / width + 1};
}

static char *describe_lane(void *owner, int64_t time_ns, double y)
{
    const SondeThreadLane *lane = lane_at(owner, y);
    SondeMix mix;
    if (!lane)
        return nullptr;

    g_autofree char *name = g_markup_printf_escaped("<b>%s</b>", lane->name);
    GString *text = g_string_new(name);
    sonde_lane_mix(lane, pixel_at(owner, time_ns), 1, &mix);
    for (int state = 0; state < SONDE_N_STATES; state++) {
        if (mix.threads[state] > 0)
            g_string_append_printf(text, lane->members ? "\n%s: %.3g threads" : "\n%s: %.3g%%",
                                   sonde_state_title(state),
                                   mix.threads[state] * (lane->members ? 1.0 : 100.0));
    }
    g_string_append_printf(text, "\n<span alpha='65%%'>%s</span>",
                           lane->members ? "Click to open or close the pool."
                                         : "Click for the stack. Ctrl+wheel zooms.");
    return g_string_free(text, FALSE);
}

static void reveal_owners(Timeline *timeline)
{
    const SondeLanes *lanes = timeline->rows.lanes;
    const GArray *holds = timeline->moment.holds;

    for (unsigned i = 0; holds && i < holds->len; i++) {
        uint32_t owner = g_array_index(holds, SondeHold, i).owner;
        const SondeThreadLane *lane = owner < lanes->n_threads ? lanes->by_thread[owner] : nullptr;
        if (lane && lane->pool && !sonde_lane_rows_is_open(&timeline->rows, lane->pool))
            sonde_lane_rows_set_open(&timeline->rows, lane->pool, true);
    }
}

static void select_moment(Timeline *timeline, const SondeThreadLane *lane, int64_t time_ns)
{
    SondeProfile *profile = sonde_document_profile(timeline->document);

    g_clear_pointer(&timeline->moment.holds, g_array_unref);
    sonde_profile_lock(profile);
    timeline->moment = sonde_moment_find(profile, lane->thread, time_ns);
    sonde_profile_unlock(profile);
    timeline->thread = lane->thread;
    reveal_owners(timeline);
    sonde_moment_pane_show(timeline->details, lane, &timeline->moment);
}

static bool click_lane(void *owner, int64_t time_ns, double y)
{
    Timeline *timeline = owner;
    const SondeThreadLane *lane = lane_at(timeline, y);

    if (!lane)
        return false;
    if (lane->members)
        sonde_lane_rows_set_open(&timeline->rows, lane,
                                 !sonde_lane_rows_is_open(&timeline->rows, lane));
    else if (time_ns == SONDE_UNKNOWN)
        sonde_document_toggle_option(timeline->document, "thread", lane->name);
    else
        select_moment(timeline, lane, time_ns);
    lay_out(timeline);
    return true;
}

static gboolean on_scroll(GtkWidget *area, GdkEventScroll *event, GtkAdjustment *scroll)
{
    gtk_adjustment_set_value(scroll, gtk_adjustment_get_value(scroll) +
                                         3 * SONDE_LANE_HEIGHT * sonde_ui_wheel_steps(event));
    return TRUE;
}

static void *compute(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                     GError **error)
{
    return sonde_lanes_new(profile, query, cancel, error);
}

static void on_result(void *widget, void *lanes, const GError *error)
{
    timeline_of(widget)->rows.lanes = lanes;
    lay_out(timeline_of(widget));
}

static void on_search(void *widget)
{
    lay_out(timeline_of(widget));
}

static void on_pools_toggled(GtkToggleButton *button, Timeline *timeline)
{
    timeline->rows.by_pool = gtk_toggle_button_get_active(button);
    lay_out(timeline);
}

static gboolean on_legend_draw(GtkWidget *area, cairo_t *cr)
{
    sonde_draw_legend(area, cr);
    return FALSE;
}

static GtkWidget *create_toolbar(Timeline *timeline)
{
    GtkWidget *bar = sonde_ui_toolbar(), *legend = gtk_drawing_area_new();
    GtkWidget *pools = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", "Group by Pool", "active", TRUE,
                                    "width-request", SONDE_LANE_GUTTER - 24, nullptr);

    g_signal_connect(pools, "toggled", G_CALLBACK(on_pools_toggled), timeline);
    g_signal_connect(legend, "draw", G_CALLBACK(on_legend_draw), nullptr);
    sonde_ui_name(legend, "Legend");
    gtk_container_add(GTK_CONTAINER(bar), pools);
    gtk_box_pack_start(GTK_BOX(bar), legend, TRUE, TRUE, 0);
    return bar;
}

static GtkWidget *create_plots(Timeline *timeline)
{
    static const SondeTimeAreaClient load_client = {SONDE_LANE_GUTTER, true, paint_load,
                                                    .is_sampled = true};
    static const SondeTimeAreaClient lanes_client = {SONDE_LANE_GUTTER, false,      paint_lanes,
                                                     describe_lane,     click_lane, true};
    GtkGrid *grid = GTK_GRID(gtk_grid_new());
    GtkWidget *load = sonde_time_area_new(timeline->document, &load_client, timeline);
    GtkWidget *area = timeline->area =
        sonde_time_area_new(timeline->document, &lanes_client, timeline);

    sonde_ui_name(load, "Load");
    sonde_ui_name(area, "Thread States");
    gtk_widget_set_size_request(load, SONDE_LANE_GUTTER + 120,
                                SONDE_LOAD_HEIGHT + SONDE_RULER_HEIGHT);
    g_object_set(area, "expand", TRUE, "height-request", 3 * SONDE_LANE_HEIGHT, nullptr);
    g_signal_connect(area, "scroll-event", G_CALLBACK(on_scroll), timeline->scroll);
    g_signal_connect_swapped(area, "size-allocate", G_CALLBACK(fit_scrollbar), timeline);
    g_signal_connect_object(timeline->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw),
                            area, G_CONNECT_SWAPPED);

    gtk_grid_attach(grid, create_toolbar(timeline), 0, 0, 2, 1);
    gtk_grid_attach(grid, load, 0, 1, 1, 1);
    gtk_grid_attach(grid, area, 0, 2, 1, 1);
    timeline->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, timeline->scroll);
    gtk_grid_attach(grid, timeline->scrollbar, 1, 2, 1, 1);
    sonde_ui_style(grid, "sonde-paper");
    return GTK_WIDGET(grid);
}

static GtkWidget *create(SondeDocument *document)
{
    static const char *const modes[] = {"wall", "locks", nullptr};
    static const SondeJob job = {compute, (GDestroyNotify)sonde_lanes_free};
    Timeline *timeline = g_new(Timeline, 1);

    *timeline =
        (Timeline){document, .scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0)),
                   .details = sonde_moment_pane_new(document)};
    sonde_lane_rows_init(&timeline->rows);
    GtkWidget *page = sonde_offer_modes(
        document, modes, "Shows what every thread does, and whom it waits for.", "Record Threads",
        sonde_ui_split(GTK_ORIENTATION_VERTICAL, create_plots(timeline), timeline->details, 0.62));

    g_object_set_data_full(G_OBJECT(page), "sonde-thread-timeline", timeline, free_timeline);
    sonde_feed_follow(sonde_feed_new_job(document, &job, on_result, page),
                      SONDE_CHANGE_DATA | SONDE_CHANGE_THREADS);
    sonde_document_observe(document, SONDE_CHANGE_SEARCH, on_search, page);
    return page;
}

static bool applies(SondeDocument *document)
{
    return sonde_document_target(document) ||
           sonde_document_has_measure(document, SONDE_MEASURE_WALL) ||
           sonde_document_has_measure(document, SONDE_MEASURE_CPU) ||
           sonde_document_has_events(document, "lock_wait");
}

const SondePage sonde_thread_timeline_page = {"timeline", "Timeline", create, applies};
