#include "alloc/places.h"

enum {
    /* For the followed objects, and for all that the samples' queue can hold. */
    MAX_PLACES = 1 << 18
};

static SondePlace places[MAX_PLACES];
static _Atomic uint32_t n_used;

/* A stack of the free places, by their numbers from 1. The top's upper half counts its changes, so
 * that a place which was taken and put back meanwhile is not mistaken. */
static _Atomic uint64_t top;
static _Atomic uint32_t below[MAX_PLACES];

static bool replace_top(uint64_t *seen, uint32_t number)
{
    return atomic_compare_exchange_weak(&top, seen, ((*seen >> 32) + 1) << 32 | number);
}

SondePlace *sonde_place_new(void)
{
    for (uint64_t seen = top; (uint32_t)seen;) {
        uint32_t index = (uint32_t)seen - 1;
        if (replace_top(&seen, below[index]))
            return &places[index];
    }
    for (uint32_t n = n_used; n < MAX_PLACES;)
        if (atomic_compare_exchange_weak(&n_used, &n, n + 1))
            return &places[n];
    return nullptr;
}

void sonde_place_free(SondePlace *place)
{
    uint32_t index = (uint32_t)(place - places);
    uint64_t seen = top;

    *place = SONDE_PLACE_DEAD;
    do
        below[index] = (uint32_t)seen;
    while (!replace_top(&seen, index + 1));
}

void sonde_places_update(uintptr_t (*update)(uintptr_t place, const void *data), const void *data)
{
    for (SondePlace *place = places, *end = places + n_used; place < end; place++) {
        uintptr_t before = *place;
        uintptr_t after = before > SONDE_PLACE_FLAGS ? update(before, data) : before;
        if (after != before)
            atomic_compare_exchange_strong(place, &before, after);
    }
}
