#include "telemetry/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads the start of a small file as a C string. False if there is nothing to read. */
static bool read_text(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;

    ssize_t n = read(fd, text, size - 1);
    close(fd);
    text[n > 0 ? n : 0] = 0;
    return n > 0;
}

int64_t sonde_resident_bytes(void)
{
    char text[128];
    const char *second =
        read_text("/proc/self/statm", text, sizeof text) ? strchr(text, ' ') : nullptr;

    return second ? strtoll(second, nullptr, 10) * getpagesize() : SONDE_UNKNOWN;
}

SondeSystemTime sonde_system_time(void)
{
    /* The columns after these count guests, whose time is in the first two as well. */
    enum {
        IDLE = 3,
        IO_WAIT = 4,
        N_COLUMNS = 8
    };
    char text[256], *at = text + strlen("cpu ");
    SondeSystemTime time = {};

    if (!read_text("/proc/stat", text, sizeof text) || strncmp(text, "cpu ", 4) != 0)
        return (SondeSystemTime){SONDE_UNKNOWN, SONDE_UNKNOWN};
    for (int i = 0; i < N_COLUMNS; i++) {
        int64_t ticks = strtoll(at, &at, 10);
        time.total += ticks;
        time.busy += i == IDLE || i == IO_WAIT ? 0 : ticks;
    }
    return time;
}
