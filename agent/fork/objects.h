/* objects.h: writes the marked classes and objects. For the child. */
#pragma once

#include <sonde/graph.h>

/* Gives the heap's pages back as it passes them, so nothing may read the heap afterwards. */
void sonde_objects_write(SondeGraphWriter *writer);
