/* picture.h: saves what a widget draws as a PNG or an SVG file. */
#pragma once

#include <gtk/gtk.h>

typedef void (*SondePicturePaint)(GtkWidget *widget, cairo_t *cr, double width, double height);

/* Appends "Save as PNG…" and "Save as SVG…". `name` is the file's, without its ending. */
void sonde_picture_add_items(GtkMenu *menu, GtkWidget *widget, const char *name, int width,
                             int height, SondePicturePaint paint);
