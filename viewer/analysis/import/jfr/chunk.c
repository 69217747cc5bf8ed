/* chunk.c: a chunk's header, and the metadata event: a tree of elements that declares its types. */
#include "chunk.h"

#define MAX_ELEMENT_DEPTH 16

typedef struct {
    JfrChunk *chunk;
    JfrCursor cursor;
    GPtrArray *strings;
} Metadata;

typedef struct {
    const char *name, *id, *class, *constant_pool, *dimension;
} Attributes;

static int64_t header_field(const uint8_t *start, int index)
{
    int64_t value;

    memcpy(&value, start + 8 + 8 * index, sizeof value);
    return GINT64_FROM_BE(value);
}

bool jfr_chunk_open(JfrChunk *chunk, const uint8_t *start, const uint8_t *file_end)
{
    if (file_end - start < JFR_HEADER_BYTES || memcmp(start, "FLR", 4) != 0)
        return false;

    /* A chunk that was never finished has a size of 0, or a made-up one. */
    int64_t size = header_field(start, 0);
    int64_t room = MIN(file_end - start, UINT32_MAX); /* for offsets */
    bool whole = size > JFR_HEADER_BYTES && size <= room;
    *chunk = (JfrChunk){
        .start = start,
        .end = start + (whole ? size : room),
        .major = start[4] << 8 | start[5],
        .minor = start[6] << 8 | start[7],
        .whole = whole,
        .metadata_offset = header_field(start, 2),
        .start_ns = header_field(start, 3),
        .duration_ns = header_field(start, 4),
        .start_ticks = header_field(start, 5),
        .ticks_per_second = header_field(start, 6),
    };
    return true;
}

static void free_type(void *data)
{
    JfrType *type = data;

    g_array_unref(type->fields);
    sonde_index_clear(&type->pool);
    g_clear_pointer(&type->constants, g_array_unref);
    g_free(type);
}

void jfr_chunk_close(JfrChunk *chunk)
{
    g_clear_pointer(&chunk->types, g_ptr_array_unref);
    g_clear_pointer(&chunk->names, g_string_chunk_free);
    sonde_index_clear(&chunk->type_places);
}

JfrType *jfr_type(const JfrChunk *chunk, uint64_t id)
{
    uint32_t place = sonde_index_get(&chunk->type_places, id);
    return place ? chunk->types->pdata[place - 1] : nullptr;
}

const JfrType *jfr_type_named(const JfrChunk *chunk, const char *name)
{
    for (unsigned i = 0; i < chunk->types->len; i++)
        if (g_str_equal(((JfrType *)chunk->types->pdata[i])->name, name))
            return chunk->types->pdata[i];
    return nullptr;
}

static JfrKind kind_named(const char *name)
{
    static const struct {
        const char *name;
        JfrKind kind;
    } kinds[] = {{"long", JFR_KIND_INTEGER},
                 {"int", JFR_KIND_INT32},
                 {"short", JFR_KIND_INTEGER},
                 {"char", JFR_KIND_INTEGER},
                 {"byte", JFR_KIND_BYTE},
                 {"boolean", JFR_KIND_BYTE},
                 {"float", JFR_KIND_FLOAT},
                 {"double", JFR_KIND_DOUBLE},
                 {"java.lang.String", JFR_KIND_TEXT}};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].name, name))
            return kinds[i].kind;
    return JFR_KIND_STRUCT;
}

static JfrSlot slot_named(const char *name)
{
    static const char *const names[] = {
        "",
#define FIELD(id, name) name,
#include "fields.def"
#undef FIELD
    };

    for (int slot = 1; slot < JFR_N_SLOTS; slot++)
        if (*names[slot] == *name && g_str_equal(names[slot], name))
            return slot;
    return JFR_UNREAD;
}

static const char *read_string(Metadata *metadata)
{
    uint64_t index = jfr_varint(&metadata->cursor);

    metadata->cursor.failed |= index >= metadata->strings->len;
    return metadata->cursor.failed ? "" : metadata->strings->pdata[index];
}

static Attributes read_attributes(Metadata *metadata, bool wanted)
{
    Attributes found = {"", "", "", "", ""};

    for (size_t n = jfr_count(&metadata->cursor); n > 0; n--) {
        const char *key = read_string(metadata), *value = read_string(metadata);
        if (!wanted)
            continue;
        if (g_str_equal(key, "name"))
            found.name = value;
        else if (g_str_equal(key, "id"))
            found.id = value;
        else if (g_str_equal(key, "class"))
            found.class = value;
        else if (g_str_equal(key, "constantPool"))
            found.constant_pool = value;
        else if (g_str_equal(key, "dimension"))
            found.dimension = value;
    }
    return found;
}

static JfrType *add_type(JfrChunk *chunk, const Attributes *attributes)
{
    JfrType *type = g_new0(JfrType, 1);

    type->name = attributes->name;
    type->kind = kind_named(type->name);
    type->fields = g_array_new(FALSE, FALSE, sizeof(JfrField));
    g_ptr_array_add(chunk->types, type);
    sonde_index_put(&chunk->type_places, g_ascii_strtoull(attributes->id, nullptr, 10),
                    chunk->types->len);
    return type;
}

static void read_element(Metadata *metadata, JfrType *owner, int depth)
{
    const char *name = read_string(metadata);
    bool is_class = g_str_equal(name, "class"), is_field = owner && g_str_equal(name, "field");
    Attributes attributes = read_attributes(metadata, is_class || is_field);
    JfrType *type = is_class ? add_type(metadata->chunk, &attributes) : nullptr;

    if (is_field) {
        JfrField field = {
            nullptr, g_ascii_strtoull(attributes.class, nullptr, 10), slot_named(attributes.name),
            g_str_equal(attributes.constant_pool, "true"), g_str_equal(attributes.dimension, "1")};
        g_array_append_val(owner->fields, field);
    }
    metadata->cursor.failed |= depth == MAX_ELEMENT_DEPTH;
    for (size_t n = jfr_count(&metadata->cursor); n > 0 && !metadata->cursor.failed; n--)
        read_element(metadata, type, depth + 1);
}

static bool link_types(JfrChunk *chunk)
{
    for (unsigned i = 0; i < chunk->types->len; i++) {
        JfrType *type = chunk->types->pdata[i];
        type->n_varints = type->kind == JFR_KIND_STRUCT ? type->fields->len : 0;
        for (unsigned j = 0; j < type->fields->len; j++) {
            JfrField *field = &g_array_index(type->fields, JfrField, j);
            type->slots[field->slot] = field;
            if (!(field->type = jfr_type(chunk, field->type_id)))
                return false;
            if (field->array || !(field->pooled || field->type->kind == JFR_KIND_INTEGER ||
                                  field->type->kind == JFR_KIND_INT32))
                type->n_varints = 0;
        }
    }
    return chunk->types->len > 0;
}

static bool read_metadata(JfrChunk *chunk, JfrCursor event)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(nullptr);
    Metadata metadata = {chunk, event, strings};

    jfr_chunk_close(chunk);
    chunk->types = g_ptr_array_new_with_free_func(free_type);
    chunk->names = g_string_chunk_new(16384);

    /* The time, the duration and its version. */
    for (int i = 0; i < 3; i++)
        jfr_varint(&metadata.cursor);
    for (size_t n = jfr_count(&metadata.cursor); n > 0 && !metadata.cursor.failed; n--) {
        jfr_read_text(&metadata.cursor, g_string_truncate(text, 0));
        g_ptr_array_add(strings, g_string_chunk_insert(chunk->names, text->str));
    }
    read_element(&metadata, nullptr, 0);
    return !metadata.cursor.failed && link_types(chunk);
}

bool jfr_chunk_describe(JfrChunk *chunk)
{
    JfrCursor events, event, last = {};
    uint64_t id;

    if (chunk->metadata_offset >= JFR_HEADER_BYTES &&
        chunk->metadata_offset < chunk->end - chunk->start) {
        events = jfr_cursor_at(chunk, chunk->metadata_offset);
        if (jfr_next_event(&events, &id, &event) && id == JFR_METADATA_EVENT &&
            read_metadata(chunk, event))
            return true;
    }
    /* From JDK 14 on, earlier flushes have metadata too, so a chunk that is cut short opens. */
    for (events = jfr_cursor_at(chunk, JFR_HEADER_BYTES); jfr_next_event(&events, &id, &event);)
        if (id == JFR_METADATA_EVENT)
            last = event;
    return last.at && read_metadata(chunk, last);
}
