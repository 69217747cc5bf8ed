#include "nameless.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

int sonde_nameless_open(const char *folder, char **path)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;

    g_autofree char *hidden = g_build_filename(folder, ".sonde-partial-XXXXXX", nullptr);
    fd = g_mkstemp_full(hidden, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 && path)
        *path = g_steal_pointer(&hidden);
    else if (fd >= 0)
        g_unlink(hidden);
    return fd;
}

bool sonde_nameless_link(int fd, const char *path)
{
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", fd);

    g_unlink(path);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}
