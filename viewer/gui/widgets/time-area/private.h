/* private.h: what the time area's own files share. */
#pragma once

#include "widgets/time-area.h"

enum {
    RIGHT_MARGIN = 12
};

typedef struct {
    SondeDocument *document;
    SondeTimeAreaClient client;
    void *owner;
    bool is_pressed, is_dragging;
    double press_x;
    int64_t anchor_ns; /* the end of the range that stays while the other is dragged */
} Area;

static inline Area *area_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "sonde-time-area");
}

static inline double length_of(SondeRange range)
{
    return MAX((double)range.end_ns - (double)range.begin_ns, 1);
}

static inline SondePlot plot_of(const Area *area, double width, double height)
{
    return (SondePlot){area->client.gutter, MAX(width - area->client.gutter - RIGHT_MARGIN, 1),
                       height - (area->client.ruler ? SONDE_RULER_HEIGHT : 0),
                       sonde_document_shown_time(area->document)};
}

static inline SondePlot plot_on_screen(GtkWidget *widget)
{
    return plot_of(area_of(widget), gtk_widget_get_allocated_width(widget),
                   gtk_widget_get_allocated_height(widget));
}

static inline bool is_inside(const SondePlot *plot, double x)
{
    return x >= plot->x && x <= plot->x + plot->width;
}

gboolean sonde_time_area_on_draw(GtkWidget *widget, cairo_t *cr, Area *area);
