/* sites.h: the places that followed objects come from. For the agent's thread.
 *
 * A site is a class, the line that allocates it, and the nearest line of the application's own, so
 * that the entries of two maps are told apart though one line of the JDK makes both. */
#pragma once

#include "threads/kept.h"

typedef struct {
    uint32_t class;        /* a string of the recorder's dictionary */
    uint32_t frame, owner; /* frames; the owner is the top one if no frame is the application's */
} SondeAllocationSite;

/* Sites are numbered from 1. Returns 0 if there is no room for another. */
uint32_t sonde_alloc_site_of(uint32_t class, const SondeKept *stack);
const SondeAllocationSite *sonde_alloc_site_at(uint32_t number);
uint32_t sonde_alloc_sites_limit(void); /* above every number */

void sonde_alloc_sites_clear(void);
