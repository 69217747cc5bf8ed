/* time-area.h: a drawing area whose x axis is the document's shown time.
 *
 * It does what all charts and timelines share: dragging a range and its edges, dimming what is
 * outside, the line under the pointer, Ctrl+wheel to zoom and Shift+wheel to pan. The owner paints
 * the data. It is redrawn as the document changes. */
#pragma once

#include "document/document.h"

enum {
    SONDE_RULER_HEIGHT = 20
};

/* The plot inside the area, and the time that it spans. */
typedef struct {
    double x, width, height;
    SondeRange time;
} SondePlot;

typedef struct {
    int gutter; /* pixels to the left of the plot, for labels */
    bool ruler; /* label the time along the bottom, below the plot */
    void (*paint)(void *owner, GtkWidget *area, cairo_t *cr, const SondePlot *plot);
    /* The tooltip as Pango markup, to be freed, or nullptr. May be nullptr. */
    char *(*describe)(void *owner, int64_t time_ns, double y);
    /* A click that was not a drag; the time is SONDE_UNKNOWN in the gutter. If this is nullptr or
     * returns false, the click clears the range. */
    bool (*click)(void *owner, int64_t time_ns, double y);
    bool is_sampled; /* spans only the time in which samples were taken */
} SondeTimeAreaClient;

/* Copies `client`. */
GtkWidget *sonde_time_area_new(SondeDocument *document, const SondeTimeAreaClient *client,
                               void *owner);
/* Draws the area without the pointer's line, at any size, for a picture. */
void sonde_time_area_paint(GtkWidget *widget, cairo_t *cr, double width, double height);

double sonde_plot_x(const SondePlot *plot, int64_t time_ns);
int64_t sonde_plot_time(const SondePlot *plot, double x);
/* The next length of time that is round on a clock. */
int64_t sonde_round_duration(double ns);

/* Shades each event of a type from its "time_ns" field for the length of another field. */
void sonde_plot_paint_bands(const SondePlot *plot, cairo_t *cr, SondeProfile *profile,
                            const char *type, const char *duration_field);
