/* draw.h: paints the parts of the threads' timeline. */
#pragma once

#include "pages/threads/rows.h"
#include "widgets/time-area.h"

enum {
    SONDE_LANE_GUTTER = 230,
    SONDE_LANE_HEIGHT = 20,
    SONDE_LOAD_HEIGHT = 84
};

typedef struct {
    GtkWidget *area;
    cairo_t *cr;
    const SondePlot *plot;
    const SondeLaneRows *rows;
    double scrolled; /* pixels above the top */
} SondeCanvas;

void sonde_draw_lanes(const SondeCanvas *canvas);

/* Frames a thread's stretch. For a wait, it draws a line to each owner and frames its hold. */
void sonde_draw_moment(const SondeCanvas *canvas, uint32_t thread, const SondeMoment *moment);

/* The cores in use, throttling and the collector's pauses. */
void sonde_draw_load(const SondeCanvas *canvas, SondeProfile *profile);

void sonde_draw_legend(GtkWidget *area, cairo_t *cr);
