/* Aligned columns for a terminal. Names are long, so a table's first one goes last on the line. */
#include "printers.h"

#include <math.h>

#define MEASURED_ROWS 2000 /* the widths come from these, so that the rest can stream */
#define MAX_PADDED_WIDTH 72
#define MAX_INDENT 80

typedef struct {
    unsigned column;
    bool is_share;
    size_t width;
} Field;

static size_t display_width(const char *text)
{
    size_t width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

static bool is_name(const SondePrinter *printer, unsigned column)
{
    SondeColumnType type = printer->columns[column].type;

    if (sonde_table_is_tree(printer->table) || sonde_table_weight_column(printer->table) >= 0)
        return sonde_column_is_text(type);
    return type == SONDE_COLUMN_METHOD || type == SONDE_COLUMN_CLASS;
}

static GArray *choose_fields(const SondePrinter *printer)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(Field));
    int name = -1;

    for (unsigned i = 0; i < printer->n_columns; i++) {
        if (printer->columns[i].flags & SONDE_COLUMN_DETAIL)
            continue;
        if (name < 0 && is_name(printer, i)) {
            name = i;
            continue;
        }
        g_array_append_vals(fields, &(Field){i}, 1);
        if (printer->columns[i].flags & SONDE_COLUMN_SHARE)
            g_array_append_vals(fields, &(Field){i, true}, 1);
    }
    /* A closing explanation is longer still. */
    bool ends_in_prose = fields->len && name != (int)printer->n_columns - 1 &&
                         printer->columns[printer->n_columns - 1].flags == SONDE_COLUMN_PROSE;
    if (name >= 0)
        g_array_insert_vals(fields, fields->len - ends_in_prose, &(Field){name}, 1);
    return fields;
}

/* Gives the heading if `row` is nullptr. */
static char *field_text(const SondePrinter *printer, const Field *field, const SondeRow *row)
{
    if (!row)
        return sonde_printable(field->is_share ? "%" : printer->columns[field->column].title);
    if (!field->is_share)
        return sonde_printer_cell(printer, row, field->column);

    SondeCell share = {.real = sonde_printer_share(printer, row, field->column)};
    return sonde_cell_format(SONDE_COLUMN_PERCENT, share);
}

static void widen(const SondePrinter *printer, GArray *fields, const SondeRow *row)
{
    for (unsigned i = 0; i < fields->len; i++) {
        Field *field = &g_array_index(fields, Field, i);
        g_autofree char *text = field_text(printer, field, row);
        size_t width = display_width(text);

        field->width = MAX(field->width, MIN(width, MAX_PADDED_WIDTH));
    }
}

static void print_line(const SondePrinter *printer, const GArray *fields, const SondeWalk *walk)
{
    for (unsigned i = 0; i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        g_autofree char *text = field_text(printer, field, walk->row);
        int padding = MAX((int)field->width - (int)display_width(text), 0);
        const char *gap = i ? "  " : "";

        if (!sonde_column_is_text(printer->columns[field->column].type))
            fprintf(printer->out, "%s%*s%s", gap, padding, "", text);
        else if (i + 1 < fields->len)
            fprintf(printer->out, "%s%s%*s", gap, text, padding, "");
        else if (walk->depth <= MAX_INDENT)
            fprintf(printer->out, "%s%*s%s", gap, (int)walk->depth, "", text);
        else
            fprintf(printer->out, "%s%*s[%zu] %s", gap, MAX_INDENT, "", walk->depth, text);
    }
    putc('\n', printer->out);
}

static void print_paragraphs(const SondePrinter *printer, const GArray *fields)
{
    for (SondeWalk walk = {}; sonde_printer_next(printer, &walk);) {
        for (unsigned i = 0; i < fields->len; i++) {
            const Field *field = &g_array_index(fields, Field, i);
            g_autofree char *text = field_text(printer, field, walk.row);
            if (i == 0)
                fprintf(printer->out, "%s%s\n", walk.row->index ? "\n" : "", text);
            else
                fprintf(printer->out, "  %-8s  %s\n", printer->columns[field->column].title, text);
        }
    }
}

void sonde_print_text(const SondePrinter *printer)
{
    g_autoptr(GArray) fields = choose_fields(printer);
    SondeWalk walk = {};

    if (sonde_table_count(printer->table, nullptr) == 0)
        return;
    if (printer->columns[g_array_index(fields, Field, 0).column].flags & SONDE_COLUMN_PARAGRAPH) {
        print_paragraphs(printer, fields);
        return;
    }

    widen(printer, fields, nullptr);
    for (int i = 0; i < MEASURED_ROWS && sonde_table_walk(printer->table, &walk); i++)
        widen(printer, fields, walk.row);

    walk = (SondeWalk){};
    do
        print_line(printer, fields, &walk);
    while (sonde_printer_next(printer, &walk));

    if (printer->cut)
        fputs("… and more; --limit 0 shows everything.\n", printer->out);
}
