/* printers.h: one function for each format of print.h. */
#pragma once

#include <sonde/print.h>

typedef struct {
    SondeTable *table;
    const SondeColumn *columns;
    unsigned n_columns;
    bool cut; /* a limit left rows out */
    FILE *out;
    GCancellable *cancel;
} SondePrinter;

void sonde_print_text(const SondePrinter *printer);
void sonde_print_json(const SondePrinter *printer);
void sonde_print_csv(const SondePrinter *printer);
void sonde_print_html(const SondePrinter *printer);

/* Steps to the next row. False at the end, when cancelled, and once a write has failed. */
bool sonde_printer_next(const SondePrinter *printer, SondeWalk *walk);

/* Writes a known cell that is not a text, for programs to read. */
void sonde_print_figure(FILE *out, SondeColumnType type, SondeCell cell);

/* A cell as people read it, with the sign of a difference. To be freed. */
char *sonde_printer_cell(const SondePrinter *printer, const SondeRow *row, unsigned column);
/* A cell's percentage of its column's total; NAN if it has none. */
double sonde_printer_share(const SondePrinter *printer, const SondeRow *row, unsigned column);
