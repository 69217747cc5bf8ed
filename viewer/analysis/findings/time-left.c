#include "time-left.h"

#include <glib.h>

static char *full_in(double count, const char *unit)
{
    return g_strdup_printf("At this pace the heap is full in about %.0f %s.", count, unit);
}

char *sonde_time_left_sentence(int64_t left_ns)
{
    double seconds = left_ns / 1e9, minutes = seconds / 60;

    if (left_ns == SONDE_UNKNOWN)
        return nullptr;
    if (seconds < 2)
        return g_strdup("At this pace the heap may run out at any moment.");
    if (minutes < 2)
        return full_in(seconds, "seconds");
    return minutes < 120 ? full_in(minutes, "minutes") : full_in(minutes / 60, "hours");
}
