#include "fd.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

void sonde_close_fd(const int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    errno = saved;
}

char *sonde_read_all(int fd, size_t limit, size_t *size)
{
    GString *text = g_string_new(nullptr);
    char buffer[16384];
    ssize_t n;

    while (text->len < limit && (n = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) > 0)
        g_string_append_len(text, buffer, n);
    if (size)
        *size = text->len;
    return g_string_free(text, FALSE);
}
