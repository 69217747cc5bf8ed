/* private.h: what the flame graph's own files share. */
#pragma once

#include "widgets/flame-graph.h"
#include "widgets/flame/boxes.h"

enum {
    SONDE_FLAME_ROW = 18,
    SONDE_FLAME_MARGIN = 6,
    SONDE_FLAME_LEGEND = 24
};

struct _SondeFlameGraph {
    GtkBox parent_instance;

    SondeDocument *document;
    SondeFeed *feed;
    const SondeBoxes *boxes; /* the feed's; nullptr while there is nothing to draw */

    GtkStack *stack;
    GtkWidget *area, *legend, *scrollbar, *empty, *clear, *progress;
    GtkAdjustment *scroll;
    bool was_touched;

    /* The keys outlast the boxes, so that new data moves nothing. */
    uint32_t zoom, selected;
    uint64_t zoom_key, selected_key;

    bool *matches; /* for each name; nullptr without a search */
};

/* flame-graph.c */
void sonde_flame_select(SondeFlameGraph *self, uint32_t box);
void sonde_flame_zoom(SondeFlameGraph *self, uint32_t box);

/* draw.c */
/* Draws the part of the graph that starts `top` pixels below its root. */
void sonde_flame_paint(SondeFlameGraph *self, cairo_t *cr, double width, double top, double height);
void sonde_flame_paint_legend(SondeFlameGraph *self, cairo_t *cr, double width);
int sonde_flame_height(SondeFlameGraph *self, double width);
/* The box at a point of the drawing area, or -1. */
int64_t sonde_flame_box_at(SondeFlameGraph *self, double x, double y);
char *sonde_flame_describe(SondeFlameGraph *self, uint32_t index); /* in lines, to be freed */
char *sonde_flame_status(SondeFlameGraph *self);

/* input.c */
void sonde_flame_connect_input(SondeFlameGraph *self);
