/* field-stream.h: the fields that a class declares, as HotSpot packs them from JDK 21 on. */
#pragma once

#include <sonde/base.h>

typedef struct {
    uint32_t name, signature; /* in the class's constants; if injected, in the JVM's symbols */
    uint32_t offset, access;
    bool is_injected; /* the JVM added it */
} SondeDeclaredField;

/* False if the stream ends too soon. */
bool sonde_field_stream_visit(const uint8_t *bytes, size_t size,
                              void (*visit)(SondeDeclaredField field, void *data), void *data);

/* The offset of a field that the JVM has added to a class, or -1. Takes any value as `klass`, and
 * needs the walker's layout. */
int sonde_injected_field(uintptr_t klass, const char *name);
