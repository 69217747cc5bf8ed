/* code.h: source text, with each line's figures and heat in the gutter. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/listing.h>

GtkWidget *sonde_code_view_new(void);

/* The listing must last until the next call. Accepts NULL. */
void sonde_code_view_set_listing(GtkWidget *widget, const SondeListing *listing);

/* Shows the text, and scrolls to the listing's method. With a NULL source, it shows only the lines
 * that have figures. */
void sonde_code_view_set_source(GtkWidget *widget, const SondeSource *source);

/* Appends a check item for each column. */
void sonde_code_view_add_column_items(GtkWidget *widget, GtkMenu *menu);
