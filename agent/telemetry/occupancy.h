/* occupancy.h: which collector runs, and how full its heap is, read from its own structures.
 * This is the only way to know within a pause, where no JNI call is allowed. */
#pragma once

#include <sonde/base.h>

typedef enum {
    SONDE_GC_OTHER,
    SONDE_GC_SERIAL,
    SONDE_GC_PARALLEL,
    SONDE_GC_CMS,
    SONDE_GC_G1,
    SONDE_GC_Z,
    SONDE_GC_SHENANDOAH,
} SondeGcKind;

/* Any of these may be SONDE_UNKNOWN. */
typedef struct {
    int64_t used_bytes;
    int64_t old_bytes; /* the old generation's share, without G1's humongous objects if possible */
    int64_t collections, full_collections; /* begun so far */
    uintptr_t young_print; /* G1: changes when young regions do; 0 if there are none */
} SondeOccupancy;

/* Call once the heap exists, before the rest. */
void sonde_occupancy_init(void);

SondeGcKind sonde_gc_kind(void);
const char *sonde_gc_name(void); /* "G1"; nullptr for a collector that is not known */

/* HotSpot's CollectedHeap, or 0. */
uintptr_t sonde_collected_heap(void);

/* SONDE_UNKNOWN if G1's regions cannot be read. */
int64_t sonde_g1_least_humongous_bytes(void);

/* Only within a pause. */
SondeOccupancy sonde_occupancy_read(void);
bool sonde_g1_has_humongous_at(uintptr_t address);
