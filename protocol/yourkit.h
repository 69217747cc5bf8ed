/* yourkit.h: YourKit's startup options, which people paste from old notes. */
#pragma once

#include <sonde/base.h>

/* Writes the list of our options that an item stands for, which may be empty. False if the item is
 * not one of YourKit's. */
bool sonde_yourkit_translate(const char *item, char *list, size_t size);
