/* paint.h: colours and text for widgets that draw themselves. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/model.h>

void sonde_paint_colour(cairo_t *cr, GdkRGBA colour, double alpha);
/* Sets the source to the theme's text colour, or to its accent, with that opacity. */
void sonde_paint_ink(cairo_t *cr, GtkWidget *widget, double alpha);
void sonde_paint_accent(cairo_t *cr, GtkWidget *widget, double alpha);
/* Sets the source to the theme's background for content. */
void sonde_paint_paper(cairo_t *cr, GtkWidget *widget, double alpha);

/* The nth colour of a palette that reads well on light and dark. */
GdkRGBA sonde_series_colour(unsigned n);
/* The hue of the frame's kind, with a lightness that depends on its name. */
GdkRGBA sonde_frame_colour(SondeFrameKind kind, const char *name);
/* From blue at -1, for what shrank, through grey to red at 1, for what grew. */
GdkRGBA sonde_change_colour(double change);

void sonde_paint_rounded(cairo_t *cr, double x, double y, double width, double height,
                         double radius);

/* One line of small plain text in the current source, centred on `y`, cut to `max_width` if that
 * is positive. `align` is 0 if `x` is its left end, 1 if its right. Returns its width.
 * With a nullptr `cr` it only measures. */
double sonde_paint_text(cairo_t *cr, GtkWidget *widget, const char *text, double x, double y,
                        double align, double max_width);
/* Likewise from the left, for a name that is best cut in its middle, such as a thread's. */
void sonde_paint_name(cairo_t *cr, GtkWidget *widget, const char *text, double x, double y,
                      double max_width);
/* An entry of a legend, likewise: a swatch and its text. The width includes the gap after it. */
double sonde_paint_key(cairo_t *cr, GtkWidget *widget, GdkRGBA colour, const char *text, double x,
                       double y);

/* Marks a widget that the keyboard has reached. */
void sonde_paint_focus(cairo_t *cr, GtkWidget *widget);
