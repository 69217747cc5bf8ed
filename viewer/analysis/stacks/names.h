/* names.h: the part of names.c that only the filter needs. */
#pragma once

#include <sonde/stacks.h>

/* Whether a method is in one of these packages or classes, or matches one as a pattern. */
bool sonde_in_packages(const char *const *packages, const char *full_name);
