/* cell.h: draws a cell's text, after a tree's indent and arrow or before a percent bar. */
#pragma once

#include <gtk/gtk.h>

enum {
    SONDE_CELL_INDENT = 12,
    SONDE_CELL_ARROW = 18,
    SONDE_CELL_KEY = 16,
    SONDE_CELL_BAR = 68
};

typedef enum {
    SONDE_ARROW_NONE,
    SONDE_ARROW_CLOSED,
    SONDE_ARROW_OPEN
} SondeArrow;

#define SONDE_TYPE_CELL_RENDERER (sonde_cell_renderer_get_type())
G_DECLARE_FINAL_TYPE(SondeCellRenderer, sonde_cell_renderer, SONDE, CELL_RENDERER,
                     GtkCellRendererText)

/* Set the fields before each cell is drawn. */
struct _SondeCellRenderer {
    GtkCellRendererText parent_instance;
    int indent; /* pixels before the text, with the arrow at their end */
    SondeArrow arrow;
    bool has_key; /* a colour, within the indent */
    GdkRGBA key;
    bool has_bar;
    double fraction; /* NAN leaves the bar's room empty */
};
