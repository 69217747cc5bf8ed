/* values.h: objects as people think of them: strings, boxes and collections by their contents. */
#pragma once

#include "heap/engine/reader.h"

/* Whether a String's text, however long, has `wanted` in it. */
bool sonde_value_contains(SondeReader *reader, SondeObject string, const char *wanted);

/* A field's or an element's bits. To be freed. */
char *sonde_value_primitive(const SondeHeap *heap, unsigned type, uint64_t bits);

/* One line: "“text”", "42", "size 3", a class's or a thread's name. nullptr if there is nothing to
 * say beyond the class. To be freed. */
char *sonde_value_describe(SondeReader *reader, SondeObject object);

/* "java.lang.Integer" and the like have an instance's value in this field; nullptr for the rest. */
const SondeHeapField *sonde_box_field(const SondeHeapClass *class);

/* A thread's name; nullptr if it is not known. To be freed. */
char *sonde_value_thread_name(SondeReader *reader, SondeObject thread);
