#include "printers.h"

#include <errno.h>
#include <math.h>

const char *const sonde_print_formats[] = {"text", "json", "csv", "html", nullptr};

static void (*const printers[])(const SondePrinter *printer) = {
    [SONDE_PRINT_TEXT] = sonde_print_text,
    [SONDE_PRINT_JSON] = sonde_print_json,
    [SONDE_PRINT_CSV] = sonde_print_csv,
    [SONDE_PRINT_HTML] = sonde_print_html,
};

bool sonde_printer_next(const SondePrinter *printer, SondeWalk *walk)
{
    walk->forget = true;
    return !ferror(printer->out) && !g_cancellable_is_cancelled(printer->cancel) &&
           sonde_table_walk(printer->table, walk);
}

void sonde_print_figure(FILE *out, SondeColumnType type, SondeCell cell)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (sonde_column_is_real(type))
        fputs(g_ascii_formatd(digits, sizeof digits, "%.10g", cell.real), out);
    else if (type == SONDE_COLUMN_BOOLEAN)
        fputs(cell.number ? "true" : "false", out);
    else if (type == SONDE_COLUMN_ID)
        fprintf(out, "0x%" G_GINT64_MODIFIER "x", cell.number);
    else
        fprintf(out, "%" G_GINT64_FORMAT, cell.number);
}

char *sonde_printer_cell(const SondePrinter *printer, const SondeRow *row, unsigned column)
{
    const SondeColumn *info = &printer->columns[column];
    g_autofree char *text = sonde_cell_format(info->type, row->cells[column]);

    if (g_str_has_suffix(info->name, "_delta") &&
        sonde_cell_value(info->type, row->cells[column]) > 0)
        return g_strconcat("+", text, nullptr);
    return sonde_printable(text);
}

double sonde_printer_share(const SondePrinter *printer, const SondeRow *row, unsigned column)
{
    int64_t total = sonde_table_total(printer->table, column);
    double value = sonde_cell_value(printer->columns[column].type, row->cells[column]);

    return total > 0 ? 100 * value / total : NAN;
}

char *sonde_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(nullptr);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (g_unichar_iscntrl(c))
            g_string_append_printf(printable, "\\x%02x", c);
        else
            g_string_append_unichar(printable, c);
    }
    return g_string_free(printable, FALSE);
}

gboolean sonde_print_finish(FILE *out, GError **error)
{
    if (fflush(out) == 0 && !ferror(out))
        return TRUE;

    int cause = errno;
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(cause), "Could not write the output: %s.",
                g_strerror(cause));
    return FALSE;
}

gboolean sonde_table_print(SondeTable *table, const SondePrintOptions *options, FILE *out,
                           GCancellable *cancel, GError **error)
{
    SondePrinter printer = {.out = out, .cancel = cancel};
    g_autoptr(SondeTable) shown =
        options->limit || options->depth
            ? sonde_table_limit(table, options->limit, options->depth, &printer.cut)
            : sonde_table_ref(table);

    printer.table = shown;
    printer.columns = sonde_table_columns(shown, &printer.n_columns);
    printers[options->format](&printer);
    return sonde_print_finish(out, error) && !g_cancellable_set_error_if_cancelled(cancel, error);
}
