/* time-left.h: says when a leak will have filled the heap, as roughly as that is known. */
#pragma once

#include <sonde/base.h>

/* To be freed; nullptr for SONDE_UNKNOWN. */
char *sonde_time_left_sentence(int64_t left_ns);
