/* html.h: the parts of a page that needs nothing beside itself. Every text in it is escaped. */
#pragma once

#include <sonde/view.h>

#include "table/printers.h"

void sonde_html_text(FILE *out, const char *text);

void sonde_html_begin(FILE *out, const char *title);
void sonde_html_end(FILE *out);

/* The rows, and the table's note. */
void sonde_html_table(const SondePrinter *printer);
/* Draws nothing unless the table is a tree of methods. A comparison is coloured by its changes. */
void sonde_html_flame_graph(SondeTable *table, FILE *out);
/* A section of the telemetry's charts, if there is any. */
void sonde_html_charts(SondeProfile *profile, SondeRange span, FILE *out);
