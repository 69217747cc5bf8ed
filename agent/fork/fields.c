#include "fields.h"

#include "child.h"
#include "shape.h"
#include "vm/field-stream.h"

#define ACC_STATIC 0x8

/* Up to JDK 20, a field is six 16-bit slots, and generic signatures follow the last field. */
enum {
    SLOT_ACCESS,
    SLOT_NAME,
    SLOT_SIGNATURE,
    SLOT_VALUE,
    SLOT_LOW,
    SLOT_HIGH,
    N_SLOTS
};
#define ACC_INJECTED 0x400
#define ACC_HAS_GENERIC 0x800
#define OFFSET_TAG_BITS 2

typedef struct {
    uintptr_t klass;
    SondeJavaFields *fields;
} Reading;

SondeGraphText sonde_symbol_text(uintptr_t symbol)
{
    return (SondeGraphText){(const char *)symbol + sonde_shape.symbol.body,
                            SONDE_AT(uint16_t, symbol, sonde_shape.symbol.length)};
}

static SondeGraphText text_at(uintptr_t klass, uint32_t index, bool is_injected)
{
    uintptr_t pool = sonde_word_at(klass, sonde_shape.klass.constants);

    return sonde_symbol_text(
        is_injected ? sonde_shape.vm_symbols[index]
                    : sonde_word_at(pool + sonde_shape.pool.size, (intptr_t)index * 8));
}

static uint8_t type_of(SondeGraphText signature)
{
    static const char letters[] = "ZCFDBSIJ";
    const char *letter = memchr(letters, signature.bytes[0], sizeof letters - 1);

    if (letter && signature.size == 1)
        return SONDE_JAVA_BOOLEAN + (letter - letters);
    if (signature.size < 2 || (signature.bytes[0] != 'L' && signature.bytes[0] != '['))
        sonde_child_fail("the self-check found a field with no type");
    return SONDE_JAVA_OBJECT;
}

static void add(SondeDeclaredField declared, void *data)
{
    const Reading *reading = data;
    uintptr_t klass = reading->klass;
    SondeJavaField field = {
        .name = text_at(klass, declared.name, declared.is_injected),
        .offset = declared.offset,
        .type = type_of(text_at(klass, declared.signature, declared.is_injected)),
        .is_static = declared.access & ACC_STATIC,
        .is_injected = declared.is_injected,
    };
    sonde_child_need(SONDE_PUSH(*reading->fields, field));
}

static void read_slots(const uint16_t *slots, int n_slots, Reading *reading)
{
    for (; n_slots >= N_SLOTS; slots += N_SLOTS, n_slots -= N_SLOTS) {
        uint32_t packed = (uint32_t)slots[SLOT_HIGH] << 16 | slots[SLOT_LOW];
        add((SondeDeclaredField){slots[SLOT_NAME], slots[SLOT_SIGNATURE], packed >> OFFSET_TAG_BITS,
                                 slots[SLOT_ACCESS], slots[SLOT_ACCESS] & ACC_INJECTED},
            reading);
        n_slots -= !!(slots[SLOT_ACCESS] & ACC_HAS_GENERIC);
    }
}

void sonde_fields_read(uintptr_t klass, SondeJavaFields *fields)
{
    uintptr_t array = sonde_word_at(klass, sonde_shape.klass.fields);
    int length = SONDE_AT(int32_t, array, 0);
    Reading reading = {klass, fields};

    if (sonde_shape.klass.n_java_fields >= 0)
        read_slots((const uint16_t *)(array + 4), length, &reading);
    else if (!sonde_field_stream_visit((const uint8_t *)(array + 4), length, add, &reading))
        sonde_child_fail("the self-check could not read a class's fields");
}
