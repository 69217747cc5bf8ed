/* show.c: where results go. */
#include <unistd.h>

#include <sonde/output.h>
#include <sonde/print.h>

#include "command.h"
#include "terminal.h"

static gboolean refuse_column(const SondeTable *table, const char *name, GError **error)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);
    g_autoptr(GString) names = g_string_new(nullptr);

    for (unsigned i = 0; i < n; i++)
        if (!(columns[i].flags & SONDE_COLUMN_PROSE))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", columns[i].name);
    return sonde_usage_error(error, "There is no column “%s” to sort by. Choose one of %s.", name,
                             names->str);
}

static gboolean sort(SondeTable *table, const char *order, GError **error)
{
    bool ascending = g_str_has_suffix(order, ":asc"), descending = g_str_has_suffix(order, ":desc");
    g_autofree char *name = g_strdup(order);

    if (ascending || descending)
        *strrchr(name, ':') = '\0';
    int column = sonde_table_find_column(table, name);
    if (column < 0)
        return refuse_column(table, name, error);

    SondeColumnType type = sonde_table_columns(table, nullptr)[column].type;
    bool is_figure =
        !sonde_column_is_text(type) && type != SONDE_COLUMN_TIME && type != SONDE_COLUMN_INTEGER;
    sonde_table_sort(table, column, descending || (is_figure && !ascending));
    return TRUE;
}

bool sonde_cli_abridges(const SondeInvocation *call)
{
    return sonde_query_choice(call->options, "format", sonde_print_formats, nullptr) ==
               SONDE_PRINT_TEXT &&
           call->command->takes & SONDE_TAKES_ROWS && isatty(STDOUT_FILENO);
}

gboolean sonde_cli_print(SondeInvocation *call, SondeTable *table, GError **error)
{
    int format = sonde_query_choice(call->options, "format", sonde_print_formats, error);
    const char *order = sonde_query_get(call->options, "sort");
    bool abridged = sonde_cli_abridges(call) && sonde_table_weight_column(table) >= 0 &&
                    sonde_table_find_column(table, "listing") < 0;
    int64_t limit = abridged ? SONDE_ROWS_ON_A_TERMINAL : 0, depth = 0;

    if (format < 0 || !sonde_query_number(call->options, "limit", &limit, error) ||
        !sonde_query_number(call->options, "depth", &depth, error) ||
        (order && !sort(table, order, error)))
        return FALSE;

    sonde_terminal_erase_progress();
    SondePrintOptions options = {format, limit, depth};
    if (!sonde_table_print(table, &options, stdout, call->cancel, error))
        return FALSE;
    if (sonde_table_note(table))
        sonde_cli_say("%s", sonde_table_note(table));
    return TRUE;
}

const char *sonde_cli_output(const SondeInvocation *call, GError **error)
{
    const char *path = sonde_query_get(call->options, "output");

    if (path && *path)
        return path;
    sonde_usage_error(error, "Name the file to write with -o FILE.");
    return nullptr;
}

bool sonde_cli_can_write(const char *path, bool overwrite, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        return true;

    g_autoptr(SondeOutput) trial = sonde_output_open(path, overwrite, error);
    return trial != nullptr;
}
