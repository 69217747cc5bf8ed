#include "widgets/names.h"

#include <math.h>

const char *sonde_name_without_package(const char *name, SondeColumnType type)
{
    const char *end = strrchr(name, '.'), *start = name;

    if (!end || (type != SONDE_COLUMN_METHOD && type != SONDE_COLUMN_CLASS) ||
        strpbrk(name, " :") || (g_str_has_prefix(name, "lib") && strstr(name, ".so")))
        return name;
    if (type == SONDE_COLUMN_CLASS)
        end++;
    /* Generated classes have dots of their own, so the first capital ends the package. */
    for (const char *dot; !g_ascii_isupper(*start) && (dot = strchr(start, '.')) && dot < end;)
        start = dot + 1;
    return start;
}

const char *sonde_name_find_package(const char *text, size_t *length)
{
    for (const char *word = text; *word; word += MAX(strcspn(word, " ("), 1)) {
        *length = strspn(word, G_CSET_a_2_z G_CSET_DIGITS "_.");
        if (g_ascii_islower(*word) && word[*length - 1] == '.' && g_ascii_isupper(word[*length]))
            return word;
    }
    return nullptr;
}

const char *sonde_name_match(const char *name, const char *search)
{
    if (!name || !*search)
        return nullptr;
    if (g_str_is_ascii(search))
        return strcasestr(name, search);

    for (; *name; name = g_utf8_next_char(name)) {
        const char *a = name, *b = search;

        while (*a && *b &&
               g_unichar_tolower(g_utf8_get_char(a)) == g_unichar_tolower(g_utf8_get_char(b))) {
            a = g_utf8_next_char(a);
            b = g_utf8_next_char(b);
        }
        if (!*b)
            return name;
    }
    return nullptr;
}

int sonde_column_of_type(const SondeTable *table, SondeColumnType type)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);

    for (unsigned i = 0; i < n; i++)
        if (columns[i].type == type)
            return i;
    return -1;
}

int sonde_column_named(const SondeTable *table, const char *name)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);

    for (unsigned i = 0; i < n; i++)
        if (g_str_equal(name, columns[i].name) ||
            (!sonde_column_is_text(columns[i].type) && !(columns[i].flags & SONDE_COLUMN_DETAIL) &&
             g_pattern_match_simple(name, columns[i].name)))
            return i;
    return -1;
}

const char *sonde_row_text(const SondeTable *table, const SondeRow *row, const char *name)
{
    int column = sonde_table_find_column(table, name);

    return column < 0 ? nullptr : row->cells[column].text;
}

bool sonde_column_is_change(const SondeColumn *column)
{
    return g_str_has_suffix(column->name, "_delta");
}

int sonde_column_of_change(const SondeTable *table)
{
    unsigned n;
    const SondeColumn *columns = sonde_table_columns(table, &n);
    int weight = sonde_table_weight_column(table);

    return weight >= 0 && weight + 2 < (int)n && sonde_column_is_change(&columns[weight + 2])
               ? weight + 2
               : -1;
}

char *sonde_value_format(SondeColumnType type, double value)
{
    if (sonde_column_is_real(type))
        return sonde_cell_format(type, (SondeCell){.real = value});
    return sonde_cell_format(type,
                             (SondeCell){.number = isnan(value) ? SONDE_UNKNOWN : llround(value)});
}

char *sonde_length_format(double ns)
{
    int64_t seconds = (int64_t)(ns / SONDE_SECOND);

    if (seconds < 60)
        return sonde_value_format(SONDE_COLUMN_DURATION, ns);
    if (seconds < 3600)
        return g_strdup_printf("%d min %02d s", (int)(seconds / 60), (int)(seconds % 60));
    return g_strdup_printf("%d h %02d min", (int)(seconds / 3600), (int)(seconds / 60 % 60));
}

double sonde_round_up(double value)
{
    double power = pow(10, floor(log10(value))), lead = value / power;

    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}
