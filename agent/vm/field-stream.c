#include "vm/field-stream.h"

#include <string.h>

#include "vm/compressed.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

/* A field is five packed numbers, and one more for each of these flags but the second. */
enum {
    HAS_VALUE = 1,
    IS_INJECTED = 2,
    HAS_GENERIC = 4,
    IS_CONTENDED = 16
};

enum {
    MAX_STREAM_BYTES = 4096,
    MAX_NAME = 64
};

bool sonde_field_stream_visit(const uint8_t *bytes, size_t size,
                              void (*visit)(SondeDeclaredField field, void *data), void *data)
{
    SondeCompressed stream = {bytes, bytes + size};
    uint32_t n = sonde_compressed_number(&stream);

    for (n += sonde_compressed_number(&stream); n > 0; n--) {
        SondeDeclaredField field;
        field.name = sonde_compressed_number(&stream);
        field.signature = sonde_compressed_number(&stream);
        field.offset = sonde_compressed_number(&stream);
        field.access = sonde_compressed_number(&stream);
        uint32_t flags = sonde_compressed_number(&stream);
        field.is_injected = flags & IS_INJECTED;
        for (flags &= HAS_VALUE | HAS_GENERIC | IS_CONTENDED; flags; flags &= flags - 1)
            sonde_compressed_number(&stream);
        if (stream.is_overrun)
            return false;
        visit(field, data);
    }
    return true;
}

typedef struct {
    const char *name;
    uintptr_t symbols;
    int offset;
} Search;

static void match_name(SondeDeclaredField field, void *data)
{
    Search *search = data;
    char text[MAX_NAME];
    uint16_t length;
    uintptr_t symbol = field.is_injected ? sonde_peek_word(search->symbols,
                                                           (intptr_t)(field.name * sizeof(void *)))
                                         : 0;

    if (symbol && sonde_peek(&length, symbol + sonde_layout.symbol.length, sizeof length) &&
        length == strlen(search->name) && length <= sizeof text &&
        sonde_peek(text, symbol + sonde_layout.symbol.body, length) &&
        memcmp(text, search->name, length) == 0)
        search->offset = (int)field.offset;
}

int sonde_injected_field(uintptr_t klass, const char *name)
{
    Search search = {name, (uintptr_t)sonde_vm_static("Symbol::_vm_symbols[0]"), -1};
    int stream_offset = sonde_vm_offset("InstanceKlass::_fieldinfo_stream");
    uintptr_t array = stream_offset >= 0 ? sonde_peek_word(klass, stream_offset) : 0;
    uint8_t bytes[MAX_STREAM_BYTES];
    uint32_t size;

    if (array && search.symbols && sonde_peek(&size, array, sizeof size) && size <= sizeof bytes &&
        sonde_peek(bytes, array + sizeof size, size))
        sonde_field_stream_visit(bytes, size, match_name, &search);
    return search.offset;
}
