#include "values.h"

#include <sonde/table.h>

#include "collections.h"

#define SHOWN_CHARACTERS 100
#define SHOWN_ELEMENTS 8
#define SEARCHED_AT_ONCE (1 << 20)

typedef struct {
    SondeObject array;
    uint64_t first, length; /* in characters */
    bool is_wide, is_big_endian, is_buffer;
} Characters;

/* JDK 9 has bytes and a coder; before that there are chars, and up to JDK 6 they are shared. */
static Characters find_characters(SondeReader *reader, SondeObject string)
{
    const SondeHeapClass *class = sonde_heap_class(reader->heap, string);
    const bool is_utf16 = sonde_reader_number(reader, string, "coder") == 1;
    const uint64_t count = (uint32_t)sonde_reader_number(reader, string, "count");
    Characters text = {sonde_reader_follow(reader, string, "value"),
                       (uint32_t)sonde_reader_number(reader, string, "offset")};
    if (text.array == SONDE_NO_OBJECT)
        return text;

    const SondeHprofRecord *record = sonde_reader_record(reader, text.array);
    text.is_big_endian = record->element_type == SONDE_JAVA_CHAR;
    text.is_wide = text.is_big_endian || is_utf16;
    text.length = sonde_class_field(class, "count") ? count : record->length >> is_utf16;
    if (record->tag != SONDE_HPROF_PRIMITIVE_ARRAY)
        text.array = SONDE_NO_OBJECT;
    return text;
}

static gunichar character_at(const Characters *text, const uint8_t *bytes, size_t i)
{
    if (!text->is_wide)
        return bytes[i];
    return text->is_big_endian ? bytes[2 * i] << 8 | bytes[2 * i + 1]
                               : bytes[2 * i + 1] << 8 | bytes[2 * i];
}

static char *decode(SondeReader *reader, Characters text, size_t most, bool *cut)
{
    const size_t n = MIN(text.length, MIN(most, SONDE_HPROF_MAX_PEEK / 2));
    const uint8_t *bytes =
        text.array == SONDE_NO_OBJECT
            ? nullptr
            : sonde_reader_body(reader, text.array, text.first << text.is_wide, n << text.is_wide);
    if (!bytes)
        return nullptr;

    /* The unused end of a buffer is left out. */
    size_t end = n;
    while (text.is_buffer && end && !character_at(&text, bytes, end - 1))
        end--;

    GString *out = g_string_sized_new(n);
    for (size_t i = 0; i < end; i++) {
        gunichar c = character_at(&text, bytes, i);
        const gunichar low = i + 1 < n ? character_at(&text, bytes, i + 1) : 0;
        if (c >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
            c = 0x10000 + ((c & 0x3ff) << 10) + (low & 0x3ff);
            i++;
        }
        g_string_append_unichar(out, !c ? 0x2400 : g_unichar_validate(c) ? c : 0xfffd);
    }
    if (cut)
        *cut = n < text.length;
    return g_string_free(out, FALSE);
}

static bool has_text(const SondeHeapClass *class)
{
    static const char *const names[] = {"java.lang.String", "java.lang.StringBuilder",
                                        "java.lang.StringBuffer", nullptr};

    return g_strv_contains(names, class->name);
}

/* A String's text as valid UTF-8, of at most `most` characters; nullptr if it is not a String or if
 * the text was withheld. `*cut` may be nullptr. To be freed. */
static char *text_of(SondeReader *reader, SondeObject object, size_t most, bool *cut)
{
    if (object == SONDE_NO_OBJECT)
        return nullptr;
    if (has_text(sonde_heap_class(reader->heap, object)))
        return decode(reader, find_characters(reader, object), most, cut);
    if (sonde_heap_class(reader->heap, object)->element_type != SONDE_JAVA_CHAR)
        return nullptr;

    const SondeHprofRecord *record = sonde_reader_record(reader, object);
    return record->tag == SONDE_HPROF_PRIMITIVE_ARRAY
               ? decode(reader, (Characters){object, 0, record->length, true, true, true}, most,
                        cut)
               : nullptr;
}

/* A long text is read in pieces that overlap by what is wanted, which has no more characters than
 * bytes. */
bool sonde_value_contains(SondeReader *reader, SondeObject string, const char *wanted)
{
    if (!has_text(sonde_heap_class(reader->heap, string)))
        return false;

    const size_t overlap = strlen(wanted);
    for (Characters rest = find_characters(reader, string);;) {
        bool cut = false;
        g_autofree char *piece = decode(reader, rest, SEARCHED_AT_ONCE + overlap, &cut);
        if (piece && strstr(piece, wanted))
            return true;
        if (!cut)
            return false;
        rest.first += SEARCHED_AT_ONCE;
        rest.length -= SEARCHED_AT_ONCE;
    }
}

char *sonde_value_primitive(const SondeHeap *heap, unsigned type, uint64_t bits)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = {bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "";

    if (heap->layout.redacted)
        return g_strdup("(redacted)");
    switch (type) {
    case SONDE_JAVA_BOOLEAN:
        return g_strdup(bits ? "true" : "false");
    case SONDE_JAVA_CHAR:
        if (!g_unichar_isprint(bits))
            return g_strdup_printf("'\\u%04x'", (unsigned)bits);
        g_unichar_to_utf8(bits, text);
        return g_strdup_printf("'%s'", text);
    case SONDE_JAVA_FLOAT:
        return g_strdup(g_ascii_formatd(text, sizeof text, "%.7g", narrow.value));
    case SONDE_JAVA_DOUBLE:
        return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", wide.value));
    default:
        return g_strdup_printf("%" G_GINT64_FORMAT, sonde_java_signed(type, bits));
    }
}

const SondeHeapField *sonde_box_field(const SondeHeapClass *class)
{
    static const char *const names[] = {
        "java.lang.Boolean", "java.lang.Byte",    "java.lang.Character",
        "java.lang.Short",   "java.lang.Integer", "java.lang.Long",
        "java.lang.Float",   "java.lang.Double",  nullptr};
    const SondeHeapField *field =
        g_strv_contains(names, class->name) ? sonde_class_field(class, "value") : nullptr;

    return field && field->type != SONDE_JAVA_OBJECT ? field : nullptr;
}

char *sonde_value_thread_name(SondeReader *reader, SondeObject thread)
{
    return text_of(reader, sonde_reader_follow(reader, thread, "name"), SHOWN_CHARACTERS, nullptr);
}

static char *quote(SondeReader *reader, SondeObject string)
{
    bool cut;
    g_autofree char *text = text_of(reader, string, SHOWN_CHARACTERS, &cut);

    return text ? g_strdup_printf("“%s%s”", text, cut ? "…" : "") : nullptr;
}

static char *describe_array(SondeReader *reader, SondeObject array)
{
    const SondeHprofRecord record = *sonde_reader_record(reader, array);
    GString *text = g_string_new(nullptr);

    g_string_printf(text, "length %u", record.length);
    if (record.tag != SONDE_HPROF_PRIMITIVE_ARRAY || !record.length)
        return g_string_free(text, FALSE);

    g_autofree char *characters = quote(reader, array);
    if (characters)
        g_string_append_printf(text, ": %s", characters);
    for (uint32_t i = 0; !characters && i < MIN(record.length, SHOWN_ELEMENTS); i++) {
        g_autofree char *element = sonde_value_primitive(reader->heap, record.element_type,
                                                         sonde_reader_element(reader, array, i));
        g_string_append_printf(text, "%s%s", i ? ", " : ": ", element);
    }
    if (!characters && record.length > SHOWN_ELEMENTS)
        g_string_append(text, ", …");
    return g_string_free(text, FALSE);
}

/* Of what needs no look at other objects but a string. */
static char *describe_plainly(SondeReader *reader, SondeObject object)
{
    const SondeHeapClass *class = sonde_heap_class(reader->heap, object);
    const SondeHeapClass *described = sonde_heap_described(reader->heap, object);
    const SondeHeapField *boxed = sonde_box_field(class);

    if (described)
        return g_strdup(described->name);
    if (class->element_type)
        return describe_array(reader, object);
    if (boxed)
        return sonde_value_primitive(reader->heap, boxed->type,
                                     sonde_reader_field(reader, object, boxed));
    if (has_text(class))
        return reader->heap->layout.redacted ? g_strdup("(redacted)") : quote(reader, object);
    if (sonde_class_extends(class, "java.lang.Enum"))
        return text_of(reader, sonde_reader_follow(reader, object, "name"), SHOWN_CHARACTERS,
                       nullptr);
    if (sonde_class_extends(class, "java.lang.Thread") || class->is_loader)
        return quote(reader, sonde_reader_follow(reader, object, "name"));
    return nullptr;
}

char *sonde_value_describe(SondeReader *reader, SondeObject object)
{
    const SondeHeapClass *class = sonde_heap_class(reader->heap, object);
    char *text = describe_plainly(reader, object);
    if (text || class->element_type)
        return text;

    const SondeCollectionKind *kind = sonde_collection_kind(class);
    if (kind) {
        const int64_t size = sonde_collection_read(reader, object, kind).size;
        return size == SONDE_UNKNOWN ? nullptr : g_strdup_printf("size %" G_GINT64_FORMAT, size);
    }
    const SondeObject key = g_str_has_prefix(class->name, "java.util.")
                                ? sonde_reader_follow(reader, object, "key")
                                : SONDE_NO_OBJECT;
    g_autofree char *key_text = key == SONDE_NO_OBJECT ? nullptr : describe_plainly(reader, key);
    return key_text ? g_strconcat("key ", key_text, nullptr) : nullptr;
}
