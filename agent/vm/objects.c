#include "vm/objects.h"

#include <string.h>
#include <sys/param.h>

#include "agent.h"
#include "vm/arch.h"
#include "vm/peek.h"

enum {
    FIELD_ID_FLAG_BITS = 2,
    MAX_TEXT_BYTES = 256
};

typedef struct {
    bool is_compressed;
    uintptr_t base;
    int shift;
} Encoding;

static struct {
    bool is_known, is_colored;
    Encoding references, classes;
    int class_in_mark; /* the shift, with compact headers; or 0 */
    int class_name, symbol_length, symbol_body;
    int string_value, string_coder, array_length, array_bytes;
} heap;

static bool find_encoding(Encoding *encoding, const char *flag, const char *base_names,
                          const char *shift_names)
{
    const uintptr_t *base = sonde_vm_static(base_names);
    const int *shift = sonde_vm_static(shift_names);
    if (base && shift)
        *encoding = (Encoding){sonde_vm_flag_bool(flag, true), *base, *shift};
    return base && shift;
}

static void find_strings(JNIEnv *jni)
{
    jclass class = (*jni)->FindClass(jni, "java/lang/String");
    if (!class || sonde_agent_java_version() < 9)
        return;
    heap.string_value = sonde_object_offset((*jni)->GetFieldID(jni, class, "value", "[B"));
    (*jni)->ExceptionClear(jni);
    heap.string_coder = sonde_object_offset((*jni)->GetFieldID(jni, class, "coder", "B"));
    (*jni)->ExceptionClear(jni);

    heap.array_length = heap.class_in_mark ? 8 : heap.classes.is_compressed ? 12 : 16;
    /* Before JDK 23, an array's elements start at a whole word. */
    heap.array_bytes = roundup(heap.array_length + 4, sonde_agent_java_version() < 23 ? 8 : 4);
}

bool sonde_objects_init(JNIEnv *jni)
{
    if (heap.is_known || !sonde_peek_init())
        return heap.is_known;

    heap.is_colored = sonde_agent_java_version() >= 21 && sonde_vm_flag_bool("UseZGC", false) &&
                      sonde_vm_flag_bool("ZGenerational", true);
    if (sonde_vm_flag_bool("UseCompactObjectHeaders", false))
        heap.class_in_mark = (int)sonde_vm_constant("markWord::klass_shift", -1);
    heap.class_name = sonde_vm_offset("Klass::_name");
    heap.symbol_length = sonde_vm_offset("Symbol::_length");
    heap.symbol_body = sonde_vm_offset("Symbol::_body");
    if ((heap.class_in_mark | heap.class_name | heap.symbol_length | heap.symbol_body) < 0 ||
        !find_encoding(&heap.references, "UseCompressedOops",
                       "CompressedOops::_base CompressedOops::_narrow_oop._base "
                       "Universe::_narrow_oop._base",
                       "CompressedOops::_shift CompressedOops::_narrow_oop._shift "
                       "Universe::_narrow_oop._shift") ||
        !find_encoding(
            &heap.classes, "UseCompressedClassPointers",
            "CompressedKlassPointers::_base CompressedKlassPointers::_narrow_klass._base "
            "Universe::_narrow_klass._base",
            "CompressedKlassPointers::_shift "
            "CompressedKlassPointers::_narrow_klass._shift "
            "Universe::_narrow_klass._shift"))
        return false;

    find_strings(jni);
    heap.is_known = true;
    return true;
}

static uintptr_t decode(const Encoding *encoding, const void *field)
{
    uintptr_t value = 0;
    memcpy(&value, field, encoding->is_compressed ? sizeof(uint32_t) : sizeof value);
    return value && encoding->is_compressed ? encoding->base + (value << encoding->shift) : value;
}

uintptr_t sonde_object_of_word(uintptr_t word)
{
    return heap.is_colored ? sonde_arch_uncolor(word) : word;
}

uintptr_t sonde_object_of_field(const void *field)
{
    return sonde_object_of_word(decode(&heap.references, field));
}

int sonde_object_offset(jfieldID field)
{
    return (int)((uintptr_t)field >> FIELD_ID_FLAG_BITS);
}

uintptr_t sonde_object_klass(uintptr_t object)
{
    uintptr_t header[2] = {};
    if (!heap.is_known ||
        !sonde_peek(header, object, sizeof header[0] * (heap.class_in_mark ? 1 : 2)))
        return 0;
    if (heap.class_in_mark)
        header[1] = header[0] >> heap.class_in_mark;
    return decode(&heap.classes, &header[1]);
}

bool sonde_object_class_name(uintptr_t object, char *name, size_t size)
{
    uint16_t length;
    uintptr_t klass = sonde_object_klass(object);
    uintptr_t symbol = klass ? sonde_peek_word(klass, heap.class_name) : 0;
    if (!symbol || !sonde_peek(&length, symbol + heap.symbol_length, sizeof length))
        return false;
    size_t n = MIN(length, size - 1);
    name[n] = 0;
    return n && sonde_peek(name, symbol + heap.symbol_body, n) && strlen(name) == n;
}

uintptr_t sonde_object_follow(uintptr_t object, int offset)
{
    uintptr_t field = 0;
    size_t size = heap.references.is_compressed ? sizeof(uint32_t) : sizeof field;
    return object && sonde_peek(&field, object + offset, size) ? sonde_object_of_field(&field) : 0;
}

static char *put_character(char *to, unsigned code)
{
    if (code >= 0x800) {
        *to++ = (char)(0xe0 | code >> 12);
        *to++ = (char)(0x80 | (code >> 6 & 0x3f));
    } else if (code >= 0x80 || code == 0) {
        *to++ = (char)(0xc0 | code >> 6);
    } else {
        *to++ = (char)code;
        return to;
    }
    *to++ = (char)(0x80 | (code & 0x3f));
    return to;
}

void sonde_object_text(uintptr_t object, int offset, char *text, size_t size)
{
    *text = 0;
    uintptr_t string = heap.string_coder ? sonde_object_follow(object, offset) : 0;
    uintptr_t array = sonde_object_follow(string, heap.string_value);
    struct {
        uint32_t length;
        uint8_t is_wide;
    } about;
    struct iovec regions[] = {{(void *)(array + heap.array_length), sizeof about.length},
                              {(void *)(string + heap.string_coder), sizeof about.is_wide}};
    if (!array || !sonde_peek_regions(&about, regions, SONDE_COUNT(regions)))
        return;

    uint16_t units[MAX_TEXT_BYTES / 2];
    size_t n_bytes = MIN(about.length, sizeof units);
    if (!n_bytes || !sonde_peek(units, array + heap.array_bytes, n_bytes))
        return;
    char *to = text;
    for (size_t i = 0; i < n_bytes / (about.is_wide ? 2 : 1) && to + 3 < text + size; i++)
        to = put_character(to, about.is_wide ? units[i] : ((const uint8_t *)units)[i]);
    *to = 0;
}
