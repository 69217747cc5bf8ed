#include "system.h"

#include <glib.h>
#include <unistd.h>

uint64_t sonde_system_mapped_bytes(void)
{
    g_autofree char *text = nullptr;
    if (!g_file_get_contents("/proc/self/statm", &text, nullptr, nullptr))
        return 0;

    char *at = text;
    uint64_t pages = 0;
    for (int field = 0; field < 3; field++)
        pages = g_ascii_strtoull(at, &at, 10);
    return pages * getpagesize();
}
