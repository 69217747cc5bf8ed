/* numbering.h: gives dictionary entries their numbers within a chunk, and gathers the definitions
 * that the next flush must carry. */
#pragma once

#include <sonde/dictionary.h>

#include "sonde.pb-c.h"

typedef struct SondeNumbering SondeNumbering;

SondeNumbering *sonde_numbering_new(const SondeDictionary *dictionary);
void sonde_numbering_free(SondeNumbering *numbering);

/* `type` is one that holds an id. */
uint32_t sonde_numbering_of(SondeNumbering *numbering, SondeFieldType type, uint32_t id);

/* Points the flush at the new definitions, which last until the next call of any function here.
 * Returns false if memory ran out at any time in this chunk. */
bool sonde_numbering_define(SondeNumbering *numbering, Sonde__Flush *flush);

/* Starts again from 1. */
void sonde_numbering_restart(SondeNumbering *numbering);
