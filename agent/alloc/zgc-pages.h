/* zgc-pages.h: generational ZGC's pages, live maps and forwarding tables. */
#pragma once

#include <sonde/base.h>

typedef enum {
    SONDE_ZGC_ALIVE,
    SONDE_ZGC_DEAD,
    SONDE_ZGC_OTHER_GENERATION,
    SONDE_ZGC_UNREADABLE,
} SondeZgcFate;

/* Takes the ZHeap. False if it is not laid out as known. */
bool sonde_zgc_pages_init(uintptr_t heap);

/* These three only within a pause, and for an object that the collector has not found dead before:
 * the structures of other pages may be freed at any time. */

/* What that cycle of that generation has found, at its Mark End. */
SondeZgcFate sonde_zgc_fate(uintptr_t address, uintptr_t generation, uint32_t cycle);
bool sonde_zgc_will_move(uintptr_t forwardings, uintptr_t address);
/* Where it has moved, or 0. */
uintptr_t sonde_zgc_forward(uintptr_t forwardings, uintptr_t address);

/* The same at any time, and slower. */
uintptr_t sonde_zgc_peek_forward(uintptr_t forwardings, uintptr_t address);
