/* fields.h: the fields that a class declares, from HotSpot's metadata. For the child. */
#pragma once

#include <sonde/graph.h>

typedef struct {
    SondeGraphText name;
    uint32_t offset; /* in an instance; for a static field, in the class's mirror */
    uint8_t type;    /* a SondeJavaType */
    bool is_static;
    bool is_injected; /* the JVM added it */
} SondeJavaField;

typedef SONDE_ARRAY(SondeJavaField) SondeJavaFields;

/* Appends the fields of an InstanceKlass. */
void sonde_fields_read(uintptr_t klass, SondeJavaFields *fields);

SondeGraphText sonde_symbol_text(uintptr_t symbol);

static inline bool sonde_graph_text_is(SondeGraphText text, const char *wanted)
{
    return text.size == strlen(wanted) && memcmp(text.bytes, wanted, text.size) == 0;
}
