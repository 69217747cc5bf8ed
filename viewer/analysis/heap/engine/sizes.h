/* sizes.h: how much room objects took in the JVM, which HPROF does not record. */
#pragma once

#include "catalog.h"

/* Sizes are kept in units of this, so that the largest array's fits 32 bits. */
#define SONDE_WORD 8

/* The most that hidden fields and @Contended add to an instance of one of the JDK's classes. */
#define SONDE_MOST_PADDING 640

/* Finds the JVM's layout, unless the file states it, and fills in the classes' sizes. */
SondeLayout sonde_sizes_work_out(SondeCatalog *catalog, const SondeOutline *outline,
                                 const SondeIds *ids, const SondeCensusTotals *census);
