/* values.c: reads values as a chunk's types describe them. */
#include <math.h>

#include "chunk.h"

#define MAX_NESTING 8

enum {
    TEXT_NULL,
    TEXT_EMPTY,
    TEXT_POOLED,
    TEXT_UTF8,
    TEXT_CHARS,
    TEXT_LATIN1
};

static void fail(JfrCursor *cursor)
{
    *cursor = (JfrCursor){cursor->end, cursor->end, true};
}

size_t jfr_count(JfrCursor *cursor)
{
    uint64_t count = jfr_varint(cursor);

    if (count <= (size_t)(cursor->end - cursor->at))
        return count;
    fail(cursor);
    return 0;
}

static uint64_t read_big_endian(JfrCursor *cursor, int size)
{
    uint64_t value = 0;

    if (cursor->end - cursor->at < size)
        fail(cursor);
    while (!cursor->failed && size-- > 0)
        value = value << 8 | *cursor->at++;
    return value;
}

int64_t jfr_read_text(JfrCursor *cursor, GString *out)
{
    uint64_t encoding = read_big_endian(cursor, 1);

    if (encoding == TEXT_POOLED)
        return jfr_varint(cursor);
    if (encoding > TEXT_LATIN1)
        fail(cursor);

    size_t length = encoding > TEXT_POOLED ? jfr_count(cursor) : 0;
    if (encoding == TEXT_UTF8) {
        if (out)
            g_string_append_len(out, (const char *)cursor->at, length);
        cursor->at += length;
        return SONDE_UNKNOWN;
    }
    /* Surrogates come out as in the JVM's modified UTF-8, which the dictionary joins. */
    while (length-- > 0) {
        gunichar c = (uint16_t)(encoding == TEXT_CHARS ? jfr_varint(cursor) : *cursor->at++);
        if (out && c < 0x80)
            g_string_append_c(out, (char)c);
        else if (out)
            g_string_append_unichar(out, c);
    }
    return SONDE_UNKNOWN;
}

static int64_t read_field(const JfrChunk *chunk, const JfrField *field, JfrCursor *cursor,
                          int depth);

static int64_t read_value(const JfrChunk *chunk, const JfrType *type, JfrCursor *cursor, int depth)
{
    int64_t offset = cursor->at - chunk->start;
    union {
        uint32_t bits;
        float value;
    } single;
    union {
        double value;
        int64_t bits;
    } wide;

    switch (type->kind) {
    case JFR_KIND_INTEGER:
        return jfr_varint(cursor);
    case JFR_KIND_INT32:
        return (int32_t)jfr_varint(cursor);
    case JFR_KIND_BYTE:
        return read_big_endian(cursor, 1);
    case JFR_KIND_FLOAT:
        single.bits = read_big_endian(cursor, 4);
        wide.value = single.value;
        return wide.bits;
    case JFR_KIND_DOUBLE:
        return read_big_endian(cursor, 8);
    case JFR_KIND_TEXT:
        jfr_read_text(cursor, nullptr);
        return offset;
    case JFR_KIND_STRUCT:
        break;
    }
    /* So every value takes a byte or more, and the work is linear in the file's size. */
    if (depth == MAX_NESTING || type->fields->len == 0)
        fail(cursor);
    for (unsigned i = 0; i < type->fields->len && !cursor->failed; i++)
        read_field(chunk, &g_array_index(type->fields, JfrField, i), cursor, depth + 1);
    return offset;
}

static inline int64_t read_item(const JfrChunk *chunk, const JfrField *field, JfrCursor *cursor,
                                int depth)
{
    if (field->pooled || field->type->kind == JFR_KIND_INTEGER)
        return jfr_varint(cursor);
    return read_value(chunk, field->type, cursor, depth);
}

static int64_t read_array(const JfrChunk *chunk, const JfrField *field, JfrCursor *cursor,
                          int depth)
{
    int64_t offset = cursor->at - chunk->start;
    size_t n = jfr_count(cursor);

    if (!field->pooled && field->type->n_varints)
        jfr_skip_varints(cursor, n * field->type->n_varints);
    else
        for (; n > 0 && !cursor->failed; n--)
            read_item(chunk, field, cursor, depth);
    return offset;
}

static inline int64_t read_field(const JfrChunk *chunk, const JfrField *field, JfrCursor *cursor,
                                 int depth)
{
    return field->array ? read_array(chunk, field, cursor, depth)
                        : read_item(chunk, field, cursor, depth);
}

bool jfr_read_record(const JfrChunk *chunk, const JfrType *type, JfrCursor *cursor,
                     JfrRecord *record)
{
    const JfrField *field = (JfrField *)type->fields->data;

    record->type = type;
    for (unsigned n = type->fields->len; n > 0; n--, field++) {
        if (cursor->failed)
            return false;
        record->values[field->slot] = read_field(chunk, field, cursor, 0);
    }
    return !cursor->failed;
}

static void read_constant(const JfrChunk *chunk, JfrType *type, JfrCursor *cursor)
{
    JfrConstant constant = {jfr_varint(cursor)};
    const uint8_t *start = cursor->at;

    read_value(chunk, type, cursor, 0);
    if (cursor->failed)
        return;
    constant.offset = start - chunk->start;
    constant.hash = sonde_hash(start, cursor->at - start);
    if (!type->constants)
        type->constants = g_array_new(FALSE, FALSE, sizeof constant);
    if (!sonde_index_put(&type->pool, constant.key,
                         g_array_append_val(type->constants, constant)->len))
        fail(cursor);
}

void jfr_read_checkpoint(JfrChunk *chunk, JfrCursor *event)
{
    /* The time, the duration, the distance to the one before, and its purpose. */
    for (int i = 0; i < 3; i++)
        jfr_varint(event);
    read_big_endian(event, 1);

    for (size_t pools = jfr_count(event); pools > 0 && !event->failed; pools--) {
        JfrType *type = jfr_type(chunk, jfr_varint(event));
        if (!type)
            fail(event);
        for (size_t n = jfr_count(event); type && n > 0 && !event->failed; n--)
            read_constant(chunk, type, event);
    }
}

double jfr_real(const JfrRecord *record, JfrSlot slot)
{
    const JfrField *field = record->type->slots[slot];
    double value;

    if (!field)
        return NAN;
    if (field->type->kind != JFR_KIND_FLOAT && field->type->kind != JFR_KIND_DOUBLE)
        return record->values[slot];
    memcpy(&value, &record->values[slot], sizeof value);
    return value;
}

static int64_t offset_of(const JfrType *type, uint64_t key)
{
    const JfrConstant *constant = jfr_constant(type, key);
    return constant ? constant->offset : 0;
}

/* The offset of a text or a struct, or 0. */
static int64_t locate(const JfrField *field, int64_t value)
{
    if (!field || field->array ||
        (field->type->kind != JFR_KIND_STRUCT && field->type->kind != JFR_KIND_TEXT))
        return 0;
    return field->pooled ? offset_of(field->type, value) : value;
}

bool jfr_follow(const JfrChunk *chunk, const JfrRecord *record, JfrSlot slot, JfrRecord *out)
{
    const JfrField *field = record->type->slots[slot];
    JfrCursor cursor = jfr_cursor_at(chunk, locate(field, jfr_number(record, slot)));

    return cursor.at != chunk->start && field->type->kind == JFR_KIND_STRUCT &&
           jfr_read_record(chunk, field->type, &cursor, out);
}

void jfr_append_text(const JfrChunk *chunk, const JfrRecord *record, JfrSlot slot, GString *text)
{
    const JfrField *field = record->type->slots[slot];
    const JfrType *type = field ? field->type : nullptr;
    int64_t offset = locate(field, jfr_number(record, slot));

    for (int depth = 0; offset && depth < MAX_NESTING; depth++) {
        JfrCursor cursor = jfr_cursor_at(chunk, offset);
        JfrRecord inner;

        if (type->kind == JFR_KIND_TEXT) {
            int64_t key = jfr_read_text(&cursor, text);
            offset = key == SONDE_UNKNOWN ? 0 : offset_of(type, key);
        } else if (type->fields->len == 1) { /* a wrapper, such as Symbol */
            field = &g_array_index(type->fields, JfrField, 0);
            offset = locate(field, read_field(chunk, field, &cursor, 0));
            type = field->type;
        } else if (jfr_read_record(chunk, type, &cursor, &inner) &&
                   (field = type->slots[JFR_NAME])) {
            offset = locate(field, inner.values[JFR_NAME]);
            type = field->type;
        } else {
            break;
        }
    }
}

char *jfr_text(const JfrChunk *chunk, const JfrRecord *record, JfrSlot slot)
{
    GString *text = g_string_new(nullptr);

    jfr_append_text(chunk, record, slot, text);
    return g_string_free(text, FALSE);
}
