/* Tables of keys and values, in which a figure is a number for programs and has a unit for people.
 */
#include <sonde/table.h>

enum {
    KEY,
    VALUE,
    READABLE_KEY,
    READABLE_VALUE
};

static const SondeColumn columns[] = {
    {"key", "Key", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"value", "Exact Value", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL | SONDE_COLUMN_MIXED},
    {"item", "Item", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    {"text", "Value", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
};

static const struct {
    const char *suffix;
    SondeColumnType type;
} units[] = {
    {"_ns", SONDE_COLUMN_DURATION},
    {"_bytes", SONDE_COLUMN_BYTES},
};

SondeTable *sonde_pairs_new(const char *name)
{
    return sonde_table_new(name, columns, SONDE_COUNT(columns));
}

static SondeRow *add_text(SondeTable *table, const char *key, const char *value)
{
    SondeRow *row = sonde_table_add(table, nullptr);

    row->cells[KEY].text = row->cells[READABLE_KEY].text = sonde_table_text(table, key);
    row->cells[VALUE].text = row->cells[READABLE_VALUE].text = sonde_table_text(table, value);
    return row;
}

size_t sonde_pairs_unit(const char *key, SondeColumnType *type)
{
    for (size_t i = 0; i < SONDE_COUNT(units); i++) {
        if (g_str_has_suffix(key, units[i].suffix)) {
            *type = units[i].type;
            return strlen(key) - strlen(units[i].suffix);
        }
    }
    *type = g_str_has_suffix(key, "pid") ? SONDE_COLUMN_INTEGER : SONDE_COLUMN_COUNT;
    return strlen(key);
}

void sonde_pairs_add_number(SondeTable *table, const char *key, int64_t value)
{
    SondeRow *row = add_text(table, key, nullptr);
    SondeColumnType type;
    int length = (int)sonde_pairs_unit(key, &type);

    row->cells[READABLE_KEY].text = sonde_table_printf(table, "%.*s", length, key);
    if (value == SONDE_UNKNOWN)
        return;

    g_autofree char *readable = sonde_cell_format(type, (SondeCell){.number = value});
    row->cells[VALUE].text = sonde_table_printf(table, "%" G_GINT64_FORMAT, value);
    row->cells[READABLE_VALUE].text = sonde_table_text(table, readable);
    row->tag = 1;
}

void sonde_pairs_add(SondeTable *table, const char *key, const char *value)
{
    bool is_name = strstr(key, "version") || strstr(key, "name") || strstr(key, "commit");
    gint64 number;

    if (value && !is_name &&
        g_ascii_string_to_signed(value, 10, -INT64_MAX, INT64_MAX, &number, nullptr))
        sonde_pairs_add_number(table, key, number);
    else
        add_text(table, key, value);
}
