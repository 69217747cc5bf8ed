/* code.h: source text, with each line's figures and heat in the gutter. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/listing.h>

GtkWidget *sonde_code_view_new(void);

/* The listing must last until the next call. Accepts nullptr. */
void sonde_code_view_set_listing(GtkWidget *widget, const SondeListing *listing);

/* Shows the text. With a nullptr source, it shows only the lines
 * that have figures. */
void sonde_code_view_set_source(GtkWidget *widget, const SondeSource *source);

/* Without source: shows the lines that the listing has now, and keeps the marked one. */
void sonde_code_view_update_bare_lines(GtkWidget *widget);

/* Marks a line and brings it into view; 0 stands for the method's hottest. */
void sonde_code_view_go_to(GtkWidget *widget, unsigned line);

/* Appends a check item for each column. */
void sonde_code_view_add_column_items(GtkWidget *widget, GtkMenu *menu);
