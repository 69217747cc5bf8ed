/* wire.h: writes protobuf fields as they come. Profiles are too large to build as messages first.
 */
#pragma once

#include <glib.h>

#include <sonde/base.h>

void sonde_wire_varint(GString *out, uint64_t value);
void sonde_wire_number(GString *out, int field, uint64_t value); /* leaves out 0 */
void sonde_wire_fixed64(GString *out, int field, uint64_t value);
void sonde_wire_bytes(GString *out, int field, const void *data, size_t size);
/* Moves a message or a packed list into `out`, and leaves it empty for the next one. */
void sonde_wire_nest(GString *out, int field, GString *inner);

/* A message of two numbers, in its fields 1 and 2. */
void sonde_wire_pair(GString *out, int field, uint64_t first, uint64_t second);

/* A table of strings, written to a repeated field as each is first used. "" is 0. */
typedef struct {
    GString *out;
    int field;
    GHashTable *indexes;
} SondeWireStrings;

SondeWireStrings sonde_wire_strings(GString *out, int field);
uint64_t sonde_wire_string(SondeWireStrings *strings, const char *text); /* accepts nullptr */
void sonde_wire_strings_clear(SondeWireStrings *strings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeWireStrings, sonde_wire_strings_clear)
