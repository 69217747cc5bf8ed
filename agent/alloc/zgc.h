/* zgc.h: keeps the table of places true under generational ZGC, by reading what it has marked and
 * where it has moved things. Nothing of the JVM's is written.
 *
 * Each generation's cycle has three pauses. At Mark End, its pages' live maps tell what has died.
 * At Relocate Start, its forwarding table tells what is about to move; it also tells where to,
 * until just after the next Mark End. */
#pragma once

#include <sonde/base.h>

/* For the agent's thread, before pauses are reported. False if the heap is not laid out as known.
 */
bool sonde_zgc_init(void);

/* Only within a pause. */
void sonde_zgc_pause_begins(void);
void sonde_zgc_pause_ends(void);

/* Whether the pauses have shown the layout to be unknown after all. */
bool sonde_zgc_is_strange(void);

/* When the last marking of the old generation began, of those that have ended; or 0. */
int64_t sonde_zgc_checked_ns(void);

/* The address that a place stands for, or 0 while its object waits to be moved. */
uintptr_t sonde_zgc_address(uintptr_t place);
