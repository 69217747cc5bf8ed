/* mark.h: finds every object that the roots reach, through references of any strength. For the
 * child. */
#pragma once

#include "bitmap.h"

void sonde_mark_init(void);

/* Marks the object and all that it reaches. */
void sonde_mark_from(uintptr_t root);

/* A virtual thread that was marked and not yet returned, or 0. */
uintptr_t sonde_mark_next_virtual_thread(void);

SondeBitmap *sonde_mark_bitmap(void);

/* Whether references to this object are to be written as null. */
bool sonde_mark_is_dormant(uintptr_t object);
