/* page.c: the frame of a page, and a table in it. */
#include <math.h>

#include "html.h"

GResource *sonde_html_get_resource(void); /* made from html.gresource.xml */

void sonde_html_text(FILE *out, const char *text)
{
    g_autofree char *printable = sonde_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);

    fputs(escaped, out);
}

static void embed(FILE *out, const char *element, const char *path)
{
    g_autoptr(GBytes) bytes = g_resource_lookup_data(sonde_html_get_resource(), path, 0, nullptr);
    fprintf(out, "<%s>\n%s</%s>\n", element, (const char *)g_bytes_get_data(bytes, nullptr),
            element);
}

void sonde_html_begin(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n<title>",
          out);
    sonde_html_text(out, title);
    fputs(" – Sonde</title>\n", out);
    embed(out, "style", "/page.css");
    fputs("</head>\n<body>\n<h1>", out);
    sonde_html_text(out, title);
    fputs("</h1>\n<nav></nav>\n", out);
}

void sonde_html_end(FILE *out)
{
    embed(out, "script", "/page.js");
    embed(out, "script", "/flame.js");
    fputs("</body>\n</html>\n", out);
}

static void write_cell(const SondePrinter *printer, const SondeWalk *walk, unsigned index,
                       bool first)
{
    const SondeColumn *column = &printer->columns[index];
    SondeCell cell = walk->row->cells[index];
    g_autofree char *text = sonde_column_is_text(column->type)
                                ? sonde_cell_format(column->type, cell)
                                : sonde_printer_cell(printer, walk->row, index);
    double share =
        column->flags & SONDE_COLUMN_SHARE ? sonde_printer_share(printer, walk->row, index) : NAN;
    FILE *out = printer->out;

    fputs(sonde_column_is_text(column->type) ? "<td" : "<td class=\"figure\"", out);
    if (!sonde_column_is_text(column->type) && sonde_cell_is_known(column->type, cell)) {
        fputs(" data-value=\"", out);
        sonde_print_figure(out, column->type, cell);
        putc('"', out);
    }
    if (first && walk->depth)
        fprintf(out, " style=\"--depth:%zu\"", walk->depth);
    else if (isfinite(share))
        fprintf(out, " style=\"--share:%.0f%%\"", CLAMP(share, 0, 100));
    putc('>', out);
    sonde_html_text(out, text);
    if (isfinite(share)) {
        g_autofree char *percent =
            sonde_cell_format(SONDE_COLUMN_PERCENT, (SondeCell){.real = share});
        fprintf(out, " <small>%s</small>", percent);
    }
    fputs("</td>", out);
}

static void write_head(const SondePrinter *printer)
{
    fprintf(printer->out, "<div class=\"rows\"><table%s>\n<thead><tr>",
            sonde_table_is_tree(printer->table) ? " class=\"tree\"" : "");
    for (unsigned i = 0; i < printer->n_columns; i++) {
        if (printer->columns[i].flags & SONDE_COLUMN_DETAIL)
            continue;
        fputs(sonde_column_is_text(printer->columns[i].type) ? "<th>" : "<th class=\"figure\">",
              printer->out);
        sonde_html_text(printer->out, printer->columns[i].title);
        fputs("</th>", printer->out);
    }
    fputs("</tr></thead>\n<tbody>\n", printer->out);
}

static void write_rows(const SondePrinter *printer)
{
    write_head(printer);
    for (SondeWalk walk = {}; sonde_printer_next(printer, &walk);) {
        fprintf(printer->out, "<tr data-depth=\"%zu\">", walk.depth);
        for (unsigned i = 0, shown = 0; i < printer->n_columns; i++)
            if (!(printer->columns[i].flags & SONDE_COLUMN_DETAIL))
                write_cell(printer, &walk, i, shown++ == 0);
        fputs("</tr>\n", printer->out);
    }
    fputs("</tbody></table></div>\n", printer->out);
}

void sonde_html_table(const SondePrinter *printer)
{
    if (sonde_table_note(printer->table)) {
        fputs("<p class=\"note\">", printer->out);
        sonde_html_text(printer->out, sonde_table_note(printer->table));
        fputs("</p>\n", printer->out);
    }
    if (sonde_table_count(printer->table, nullptr) > 0)
        write_rows(printer);
    if (printer->cut)
        fputs("<p class=\"note\">Only the first rows are shown.</p>\n", printer->out);
}

void sonde_print_html(const SondePrinter *printer)
{
    sonde_html_begin(printer->out, sonde_table_name(printer->table));
    sonde_html_flame_graph(printer->table, printer->out);
    sonde_html_table(printer);
    sonde_html_end(printer->out);
}
