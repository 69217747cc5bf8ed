/* symbols.h: the functions of a library, by address.
 *
 * They come from its symbol table, or else its debug file's, or else its exports. Where the file
 * is gone, the exports are read from memory. Names stay where they are until one is needed. */
#pragma once

#include "native/library.h"

typedef struct SondeSymbols SondeSymbols;

/* Returns nullptr without memory. */
SondeSymbols *sonde_symbols_load(const SondeLibrary *library);
void sonde_symbols_free(SondeSymbols *symbols); /* accepts nullptr */

/* Gives the name as the linker has it, cut to fit. `offset` is from the library's bias. */
bool sonde_symbols_find(SondeSymbols *symbols, uint64_t offset, char *name, size_t size);
