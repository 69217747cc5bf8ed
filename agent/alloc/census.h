/* census.h: sums up the followed objects by site, as the states `alloc_census` and `alloc_sites`.
 * The viewer's leak verdict is drawn from them. For the agent's thread. */
#pragma once

#include <sonde/base.h>

/* Forgets the earlier collections. */
void sonde_census_begin(void);

/* Call after each sweep that followed a collection. */
void sonde_census_update(void);

/* Records the states if they have changed; when there are many sites, less often unless `now`. */
void sonde_census_record(bool now);

/* Whether a collection of the whole heap could make or unmake a verdict. */
bool sonde_census_has_doubt(void);
