/* links.h: the names of references and roots. */
#pragma once

#include "heap/engine/reader.h"

/* A field, a static or an element. */
typedef struct {
    const char *name; /* nullptr for an element */
    uint32_t index;
    uint8_t type;
    uint64_t value; /* its bits, or an id */
} SondeMember;

/* Visits an object's members from number `first` until `visit` returns false. That may use the
 * reader. The references that the JVM keeps itself have names like "<class>". */
void sonde_members_visit(SondeReader *reader, SondeObject object, uint32_t first,
                         bool (*visit)(void *data, const SondeMember *member), void *data);

/* The first member of `holder` that refers to `object`; its type is 0 if none does. */
SondeMember sonde_link_find(SondeReader *reader, SondeObject holder, SondeObject object);

/* "table" or "[12]". To be freed. */
char *sonde_member_name(const SondeMember *member);

/* Why an object needs no holder: "local variable in Shop.run of thread “main”". To be freed. */
char *sonde_root_describe(SondeReader *reader, SondeObject object);

/* The shortest path, as an array of SondeObject from the root. The heap must have its paths. */
GArray *sonde_path_to(const SondeHeap *heap, SondeObject object);

/* "com.shop.Cart.add". To be freed. */
char *sonde_frame_method(const SondeHprofFrame *frame);
