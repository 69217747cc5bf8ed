/* holders.h: says in a few words what holds an object. The heap must have its paths. */
#pragma once

#include "heap/engine/reader.h"

#define SONDE_HOLDER_SAMPLES 48
/* Begins the end of a holder's name, if that is a field or a local of one thread. */
#define SONDE_OF_THREAD " of thread “"

/* The nearest static, or field of the application's own, on the object's shortest path; otherwise
 * its root. For a class loader, what it loaded is passed over. To be freed. */
char *sonde_holder_name(SondeReader *reader, SondeObject object);

/* "class Cart.SESSIONS → java.util.HashMap.table → …". To be freed. */
char *sonde_holder_path(SondeReader *reader, SondeObject object);

/* Of several objects, the one with the holder that holds most of their bytes. */
SondeObject sonde_holder_typical(SondeReader *reader, const GArray *objects);

/* For each of a few dozen objects, the holder of the place where it piles up with others of them:
 * the map of sessions, rather than the field of one session. To be freed with g_strfreev(). */
char **sonde_holder_piles(SondeReader *reader, const SondeObject *samples, unsigned n);

bool sonde_is_jdk_class(const SondeHeapClass *class);
