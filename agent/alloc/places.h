/* places.h: a table of objects' addresses, which a collector's pauses keep up to date. */
#pragma once

#include <stdatomic.h>

#include <sonde/base.h>

/* An address, with flags in its three low bits; or one of the values below. */
typedef _Atomic uintptr_t SondePlace;

enum {
    SONDE_PLACE_DEAD,
    SONDE_PLACE_LOST, /* the collector's structures made no sense */
    SONDE_PLACE_FLAGS = 7,
};

/* Any Java thread. A new place is dead; nullptr if the table is full. */
SondePlace *sonde_place_new(void);
void sonde_place_free(SondePlace *place);

/* Replaces each address by what `update` makes of it. Takes no lock, so a pause may call it. */
void sonde_places_update(uintptr_t (*update)(uintptr_t place, const void *data), const void *data);
