/* sites.h: the places that followed objects come from. For the agent's thread.
 *
 * A site is a class, the line that allocates it, and the nearest line of the application's own, so
 * that the entries of two maps are told apart though one line of the JDK makes both. */
#pragma once

#include "alloc/baselines.h"
#include "threads/kept.h"

typedef struct {
    uint32_t class;        /* a string of the recorder's dictionary */
    uint32_t frame, owner; /* frames; the owner is the top one if no frame is the application's */
} SondeSiteKey;

/* What had survived a collection, and died later. <sonde/survivors.h> explains the figures. */
typedef struct {
    double bytes, most_bytes;
    int64_t first_ns, life_ns;
    int64_t last_ns; /* the last collection that found any dead */
    double last_bytes;
} SondeLosses;

typedef struct {
    SondeSiteKey key;
    uint32_t n_references;
    bool is_remembered;
    SondeLosses lost;
    SondeBaselineBytes baselines[SONDE_N_TRIALS];
} SondeAllocationSite;

/* Sites are numbered from 1. Each lasts while an object of it is followed, which bounds their
 * number. Returns a reference, or 0 without memory. */
uint32_t sonde_alloc_site_of(uint32_t class, const SondeKept *stack);
void sonde_alloc_site_unref(uint32_t number); /* accepts 0 */

/* Tells of a survivor that the collection at `found_ns` found dead. If it had lived long, the site
 * may outlast its objects, so that the next batch of them is not taken for the first. */
void sonde_alloc_site_lose(uint32_t number, double bytes, int64_t born_ns, int64_t found_ns);

SondeAllocationSite *sonde_alloc_site_at(uint32_t number);
uint32_t sonde_alloc_sites_limit(void); /* above every number */

void sonde_alloc_sites_clear(void);
