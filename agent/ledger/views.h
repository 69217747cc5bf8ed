/* views.h: ZGC without generations maps its heap at three addresses, and the kernel counts a page
 * once for each at which it has been touched. */
#pragma once

#include "ledger/mappings.h"

bool sonde_heap_has_views(void);

/* The share of the heap's resident size that counts a page a second or third time. It is exact up
 * to 512 MB, and from as much of a larger heap. `pages` is from sonde_pages_open(). */
double sonde_views_repeated_share(int pages, const SondeMappings *mappings);
