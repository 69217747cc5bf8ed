#include <sonde/base.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int sonde_fail(SondeError *error, int code, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->text, sizeof error->text, format, arguments);
        va_end(arguments);
    }
    return code;
}

int64_t sonde_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SONDE_SECOND + now.tv_nsec;
}

int sonde_write_all(int fd, const void *data, size_t size)
{
    return sonde_write_all_at(fd, data, size, -1);
}

int sonde_write_all_at(int fd, const void *data, size_t size, int64_t offset)
{
    for (const char *at = data; size > 0;) {
        ssize_t written = offset < 0 ? write(fd, at, size)
                                     : pwrite(fd, at, size, offset + (at - (const char *)data));
        if (written < 0 && errno != EINTR)
            return -errno;
        if (written > 0) {
            at += written;
            size -= written;
        }
    }
    return 0;
}

bool sonde_grow(void *items_address, size_t *capacity, size_t total, size_t item_size)
{
    size_t wanted = *capacity + *capacity / 2 + 16;
    if (wanted < total)
        wanted = total;

    char *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, wanted, item_size);
    if (!items)
        return false;

    memset(items + *capacity * item_size, 0, (wanted - *capacity) * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}
