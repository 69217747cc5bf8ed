#include "printers.h"

#include <string.h>

/* A spreadsheet would run a text that starts like a formula, so that gets an apostrophe. */
static void print_text(FILE *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const char *start = valid + strspn(valid, " ");
    bool formula = *start && strchr("=+-@\t\r\n", *start);
    bool quoted = formula || strpbrk(valid, "\",;\t\r\n");

    if (quoted)
        fputs(formula ? "\"'" : "\"", out);
    for (const char *at = valid; *at; at++) {
        if (*at == '"')
            putc_unlocked('"', out);
        putc_unlocked(*at, out);
    }
    if (quoted)
        putc('"', out);
}

static void print_value(FILE *out, const SondeColumn *column, const SondeRow *row, SondeCell cell)
{
    if (!sonde_cell_is_known(column->type, cell))
        return;
    if (column->flags & SONDE_COLUMN_MIXED && row->tag == 1)
        fputs(cell.text, out);
    else if (sonde_column_is_text(column->type))
        print_text(out, cell.text);
    else
        sonde_print_figure(out, column->type, cell);
}

/* Prints the header if `row` is nullptr. */
static void print_cells(const SondePrinter *printer, const SondeRow *row)
{
    const char *separator = "";

    for (unsigned i = 0; i < printer->n_columns; i++) {
        if (printer->columns[i].flags & SONDE_COLUMN_PROSE)
            continue;
        fputs(separator, printer->out);
        if (row)
            print_value(printer->out, &printer->columns[i], row, row->cells[i]);
        else
            print_text(printer->out, printer->columns[i].name);
        separator = ",";
    }
}

void sonde_print_csv(const SondePrinter *printer)
{
    bool is_tree = sonde_table_is_tree(printer->table);

    print_cells(printer, nullptr);
    fputs(is_tree ? ",depth\n" : "\n", printer->out);
    for (SondeWalk walk = {}; sonde_printer_next(printer, &walk);) {
        print_cells(printer, walk.row);
        if (is_tree)
            fprintf(printer->out, ",%zu", walk.depth);
        putc('\n', printer->out);
    }
}
