#include "wire.h"

enum {
    VARINT,
    FIXED64,
    DELIMITED
};

void sonde_wire_varint(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

void sonde_wire_number(GString *out, int field, uint64_t value)
{
    if (value == 0)
        return;
    sonde_wire_varint(out, field << 3 | VARINT);
    sonde_wire_varint(out, value);
}

void sonde_wire_fixed64(GString *out, int field, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    sonde_wire_varint(out, field << 3 | FIXED64);
    g_string_append_len(out, (const char *)&value, sizeof value);
}

void sonde_wire_bytes(GString *out, int field, const void *data, size_t size)
{
    sonde_wire_varint(out, field << 3 | DELIMITED);
    sonde_wire_varint(out, size);
    g_string_append_len(out, data, size);
}

void sonde_wire_nest(GString *out, int field, GString *inner)
{
    sonde_wire_bytes(out, field, inner->str, inner->len);
    g_string_truncate(inner, 0);
}

void sonde_wire_pair(GString *out, int field, uint64_t first, uint64_t second)
{
    g_autoptr(GString) pair = g_string_new(nullptr);

    sonde_wire_number(pair, 1, first);
    sonde_wire_number(pair, 2, second);
    sonde_wire_nest(out, field, pair);
}

SondeWireStrings sonde_wire_strings(GString *out, int field)
{
    sonde_wire_bytes(out, field, "", 0);
    return (SondeWireStrings){out, field,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
}

uint64_t sonde_wire_string(SondeWireStrings *strings, const char *text)
{
    if (!text || !*text)
        return 0;

    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(strings->indexes, text));
    if (!index) {
        index = g_hash_table_size(strings->indexes) + 1;
        g_hash_table_insert(strings->indexes, g_strdup(text), GUINT_TO_POINTER(index));
        sonde_wire_bytes(strings->out, strings->field, text, strlen(text));
    }
    return index;
}

void sonde_wire_strings_clear(SondeWireStrings *strings)
{
    g_hash_table_unref(strings->indexes);
}
