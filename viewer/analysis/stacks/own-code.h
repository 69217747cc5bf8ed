/* own-code.h: finds the application's own frames among those of the JDK and of frameworks. */
#pragma once

#include <sonde/stacks.h>

/* For each node, the site of the nearest frame at or above it that is the application's, or 0. The
 * query's "library" names further libraries. To be freed. */
uint32_t *sonde_stacks_own_sites(const SondeStacks *stacks, const SondeDictionary *dictionary,
                                 const SondeQuery *query);
