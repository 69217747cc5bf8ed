#include "printers.h"

void sonde_print_json_string(FILE *out, const char *text)
{
    g_autofree char *repaired =
        g_utf8_validate(text, -1, nullptr) ? nullptr : g_utf8_make_valid(text, -1);

    putc_unlocked('"', out);
    for (const char *at = repaired ? repaired : text; *at; at++) {
        unsigned char c = *at;
        if (c < ' ' || c == 0x7f || c == '<') {
            fprintf(out, "\\u%04x", c);
            continue;
        }
        if (c == '"' || c == '\\')
            putc_unlocked('\\', out);
        putc_unlocked(c, out);
    }
    putc_unlocked('"', out);
}

static void print_value(FILE *out, const SondeColumn *column, const SondeRow *row, SondeCell cell)
{
    if (!sonde_cell_is_known(column->type, cell)) {
        fputs("null", out);
    } else if (column->flags & SONDE_COLUMN_MIXED && row->tag == 1) {
        fputs(cell.text, out);
    } else if (sonde_column_is_text(column->type)) {
        sonde_print_json_string(out, cell.text);
    } else if (column->type == SONDE_COLUMN_ID) {
        putc('"', out);
        sonde_print_figure(out, column->type, cell);
        putc('"', out);
    } else {
        sonde_print_figure(out, column->type, cell);
    }
}

static void print_cells(const SondePrinter *printer, const SondeRow *row)
{
    const char *separator = "";

    for (unsigned i = 0; i < printer->n_columns; i++) {
        if (printer->columns[i].flags & SONDE_COLUMN_PROSE)
            continue;
        fputs(separator, printer->out);
        sonde_print_json_string(printer->out, printer->columns[i].name);
        fputs(": ", printer->out);
        print_value(printer->out, &printer->columns[i], row, row->cells[i]);
        separator = ", ";
    }
}

void sonde_print_json(const SondePrinter *printer)
{
    FILE *out = printer->out;
    bool is_tree = sonde_table_is_tree(printer->table);
    const char *opening = is_tree ? ", \"children\": [" : "", *closing = is_tree ? "]}" : "}";
    size_t open_rows = 0;

    fputs("{\"view\": ", out);
    sonde_print_json_string(out, sonde_table_name(printer->table));
    if (sonde_table_note(printer->table)) {
        fputs(", \"note\": ", out);
        sonde_print_json_string(out, sonde_table_note(printer->table));
    }
    fputs(printer->cut ? ", \"limited\": true, \"rows\": [" : ", \"rows\": [", out);

    for (SondeWalk walk = {}; sonde_printer_next(printer, &walk); open_rows++) {
        for (; open_rows > walk.depth; open_rows--)
            fputs(closing, out);
        fputs(walk.row->index ? ",\n{" : "\n{", out);
        print_cells(printer, walk.row);
        fputs(opening, out);
    }
    /* Output that was interrupted must not pass for a whole document. */
    if (g_cancellable_is_cancelled(printer->cancel))
        return;
    for (; open_rows > 0; open_rows--)
        fputs(closing, out);
    fputs("\n]}\n", out);
}
