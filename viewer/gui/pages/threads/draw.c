#include "pages/threads/draw.h"

#include <math.h>

#include <sonde/load.h>

#include "pages/threads/parts.h"
#include "widgets/paint.h"

enum {
    BAR_TOP = 3,
    BAR_HEIGHT = SONDE_LANE_HEIGHT - 2 * BAR_TOP,
    CORES_HEIGHT = 50,
    STRIP_HEIGHT = (SONDE_LOAD_HEIGHT - CORES_HEIGHT) / 2
};

static uint32_t premultiplied(GdkRGBA colour, double coverage)
{
    double alpha = colour.alpha * coverage * 255;
    return (uint32_t)alpha << 24 | (uint32_t)(colour.red * alpha) << 16 |
           (uint32_t)(colour.green * alpha) << 8 | (uint32_t)(colour.blue * alpha);
}

typedef struct {
    uint32_t *pixels;
    int width, height, stride;
    uint32_t colours[SONDE_N_STATES];
} Bar;

/* The states are stacked by their shares. An active one that is there at all gets a pixel, so that
 * a short stall still shows from afar. */
static void fill_column(const Bar *bar, int x, const SondeMix *mix, float scale)
{
    int filled = 0;
    float sum = 0;

    for (int state = 0; state < SONDE_N_STATES; state++) {
        if (mix->threads[state] <= 0)
            continue;
        sum += mix->threads[state] * scale;
        int top = MAX((int)(sum + 0.5F), filled + (state <= SONDE_STATE_BLOCKED || !filled));
        for (; filled < MIN(top, bar->height); filled++)
            bar->pixels[(bar->height - 1 - filled) * bar->stride + x] = bar->colours[state];
    }
}

static double top_of(const SondeCanvas *canvas, int place)
{
    return place * SONDE_LANE_HEIGHT - round(canvas->scrolled);
}

static void draw_bar(const SondeCanvas *canvas, const SondeThreadLane *lane, double y)
{
    int scale = gtk_widget_get_scale_factor(canvas->area);
    Bar bar = {.width = (int)canvas->plot->width * scale, .height = BAR_HEIGHT * scale};
    g_autofree SondeMix *mixes = g_new(SondeMix, bar.width);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, bar.width, bar.height);

    bar.pixels = (uint32_t *)cairo_image_surface_get_data(image);
    bar.stride = cairo_image_surface_get_stride(image) / (int)sizeof *bar.pixels;
    for (int state = 0; state < SONDE_N_STATES; state++)
        bar.colours[state] = premultiplied(sonde_state_colour(state), 1);
    sonde_lane_mix(lane, canvas->plot->time, bar.width, mixes);
    for (int x = 0; bar.pixels && x < bar.width; x++)
        fill_column(&bar, x, &mixes[x], (float)bar.height / (float)MAX(lane->most_threads, 1));

    cairo_surface_mark_dirty(image);
    cairo_surface_set_device_scale(image, scale, scale);
    cairo_set_source_surface(canvas->cr, image, canvas->plot->x, y + BAR_TOP);
    cairo_paint(canvas->cr);
    cairo_surface_destroy(image);
}

static void draw_name(const SondeCanvas *canvas, const SondeThreadLane *lane, double y)
{
    cairo_t *cr = canvas->cr;
    double x = lane->pool && canvas->rows->by_pool && !*canvas->rows->search ? 32 : 20;
    double right = SONDE_LANE_GUTTER - 8;

    if (lane->members) {
        char count[16];
        bool is_open = sonde_lane_rows_is_open(canvas->rows, lane);

        g_snprintf(count, sizeof count, "%u", lane->members->len);
        sonde_paint_ink(cr, canvas->area, 0.55);
        right -= sonde_paint_text(cr, canvas->area, count, right, y, 1, 0) + 6;
        cairo_new_path(cr);
        cairo_move_to(cr, is_open ? 6 : 8, y - (is_open ? 2 : 4));
        cairo_rel_line_to(cr, is_open ? 8 : 5, is_open ? 0 : 4);
        cairo_rel_line_to(cr, is_open ? -4 : -5, is_open ? 5 : 4);
        cairo_fill(cr);
    }
    sonde_paint_ink(cr, canvas->area, 0.9);
    sonde_paint_name(cr, canvas->area, lane->name, x, y, right - x);
}

void sonde_draw_lanes(const SondeCanvas *canvas)
{
    const GPtrArray *shown = canvas->rows->shown;

    for (int i = (int)canvas->scrolled / SONDE_LANE_HEIGHT;
         i < (int)shown->len && top_of(canvas, i) < canvas->plot->height; i++) {
        const SondeThreadLane *lane = shown->pdata[i];
        double y = top_of(canvas, i);

        if (lane->members) {
            sonde_paint_ink(canvas->cr, canvas->area, 0.05);
            cairo_rectangle(canvas->cr, 0, y, canvas->plot->x + canvas->plot->width,
                            SONDE_LANE_HEIGHT);
            cairo_fill(canvas->cr);
        }
        draw_name(canvas, lane, y + SONDE_LANE_HEIGHT / 2.0);
        draw_bar(canvas, lane, y);
    }
}

/* Returns the middle of the part that is on screen. */
static double frame_stretch(const SondeCanvas *canvas, int place, SondeRange time)
{
    const SondePlot *plot = canvas->plot;
    double left = MAX(floor(sonde_plot_x(plot, time.begin_ns)), plot->x - 4);
    double right = MIN(ceil(sonde_plot_x(plot, time.end_ns)), plot->x + plot->width + 4);

    if (right >= left)
        cairo_rectangle(canvas->cr, left - 0.5, top_of(canvas, place) + BAR_TOP - 0.5,
                        right - left + 1, BAR_HEIGHT + 1);
    cairo_stroke(canvas->cr);
    return round((left + right) / 2);
}

static void draw_link(const SondeCanvas *canvas, double x, int from, int to)
{
    cairo_t *cr = canvas->cr;
    double down = to > from ? 1 : -1, middle = SONDE_LANE_HEIGHT / 2.0;
    double start = top_of(canvas, from) + middle;
    double tip =
        CLAMP(top_of(canvas, to) + middle - down * BAR_HEIGHT / 2, -20, canvas->plot->height + 20);

    cairo_arc(cr, x, start, 2.5, 0, 2 * G_PI);
    cairo_fill(cr);
    cairo_move_to(cr, x, CLAMP(start, -20, canvas->plot->height + 20));
    cairo_line_to(cr, x, tip - down * 4);
    cairo_stroke(cr);
    cairo_move_to(cr, x, tip + down);
    cairo_rel_line_to(cr, -4, -down * 7);
    cairo_rel_line_to(cr, 8, 0);
    cairo_fill(cr);
}

void sonde_draw_moment(const SondeCanvas *canvas, uint32_t thread, const SondeMoment *moment)
{
    int place = sonde_lane_rows_place(canvas->rows, thread);
    if (place < 0 || moment->state == SONDE_STATE_NONE)
        return;

    cairo_new_path(canvas->cr);
    cairo_rectangle(canvas->cr, canvas->plot->x, 0, canvas->plot->width, canvas->plot->height);
    cairo_clip(canvas->cr);
    sonde_paint_ink(canvas->cr, canvas->area, 1);
    cairo_set_line_width(canvas->cr, 2);
    frame_stretch(canvas, place, moment->time);
    cairo_set_line_width(canvas->cr, 1.25);
    for (unsigned i = 0; moment->holds && i < moment->holds->len; i++) {
        const SondeHold *hold = &g_array_index(moment->holds, SondeHold, i);
        int owner = sonde_lane_rows_place(canvas->rows, hold->owner);
        if (owner >= 0 && owner != place)
            draw_link(canvas, frame_stretch(canvas, owner, hold->time), place, owner);
    }
}

/* The load */

static GdkRGBA throttling_colour(void)
{
    return sonde_series_colour(8);
}

static void draw_title(const SondeCanvas *canvas, const char *title, const char *figure, double y)
{
    sonde_paint_ink(canvas->cr, canvas->area, 0.9);
    sonde_paint_text(canvas->cr, canvas->area, title, 20, y, 0, 0);
    sonde_paint_ink(canvas->cr, canvas->area, 0.55);
    sonde_paint_text(canvas->cr, canvas->area, figure, SONDE_LANE_GUTTER - 8, y, 1, 0);
    cairo_new_path(canvas->cr);
}

/* Each column shows the most that falls in it. */
static void draw_levels(const SondeCanvas *canvas, const GArray *levels, double full, double base,
                        double height)
{
    const SondePlot *plot = canvas->plot;
    int n = (int)plot->width;
    g_autofree double *peaks = g_new0(double, n);

    for (unsigned i = 0; i < levels->len; i++) {
        const SondeLevel *level = &g_array_index(levels, SondeLevel, i);
        double right = sonde_plot_x(plot, level->time.end_ns) - plot->x;
        for (int x = MAX((int)floor(sonde_plot_x(plot, level->time.begin_ns) - plot->x), 0);
             x < n && x < right; x++)
            peaks[x] = MAX(peaks[x], level->value);
    }
    for (int x = 0; x < n; x++) {
        double top = ceil(MIN(peaks[x] / full, 1) * height);
        if (top > 0)
            cairo_rectangle(canvas->cr, plot->x + x, base - top, 1, top);
    }
    cairo_fill(canvas->cr);
}

void sonde_draw_load(const SondeCanvas *canvas, SondeProfile *profile)
{
    SondePlot pauses = *canvas->plot;
    double cpus;

    sonde_profile_lock(profile);
    g_autoptr(GArray) cores = sonde_cores_in_use(profile, &cpus);
    g_autoptr(GArray) throttling = sonde_throttling(profile);
    sonde_profile_unlock(profile);

    g_autofree char *of_cpus = g_strdup_printf(cores->len ? "of %g" : "unknown", cpus);
    draw_title(canvas, "Cores in use", of_cpus, CORES_HEIGHT / 2.0);
    sonde_paint_colour(canvas->cr, sonde_state_colour(SONDE_STATE_RUNNING), 0.55);
    draw_levels(canvas, cores, MAX(cpus, 1), CORES_HEIGHT, CORES_HEIGHT - 4);

    draw_title(canvas, "CPU throttling", throttling->len ? "" : "no quota",
               CORES_HEIGHT + STRIP_HEIGHT / 2.0);
    sonde_paint_colour(canvas->cr, throttling_colour(), 1);
    draw_levels(canvas, throttling, 1, CORES_HEIGHT + STRIP_HEIGHT, STRIP_HEIGHT - 3);

    draw_title(canvas, "GC pauses", "", CORES_HEIGHT + STRIP_HEIGHT * 1.5);
    pauses.height = STRIP_HEIGHT - 3;
    cairo_translate(canvas->cr, 0, CORES_HEIGHT + STRIP_HEIGHT + 3);
    /* Twice, for a stronger mark than the bands across the lanes. */
    for (int i = 0; i < 2; i++)
        sonde_plot_paint_bands(&pauses, canvas->cr, profile, "gc_pause", "pause_ns");
}

void sonde_draw_legend(GtkWidget *area, cairo_t *cr)
{
    double x = 12, y = gtk_widget_get_allocated_height(area) / 2.0;

    for (int state = 0; state < SONDE_N_STATES; state++) {
        GdkRGBA colour = sonde_state_colour(state);
        cairo_new_path(cr);
        sonde_paint_rounded(cr, x, round(y) - 5, 10, 10, 2);
        sonde_paint_colour(cr, colour, colour.alpha);
        cairo_fill(cr);
        sonde_paint_ink(cr, area, 0.9);
        x += 28 + sonde_paint_text(cr, area, sonde_state_title(state), x + 15, y, 0, 0);
    }
}
