#include "system.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

uint64_t sonde_system_mapped_bytes(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return 0;

    char *at = text;
    uint64_t pages = 0;
    for (int field = 0; field < 3; field++)
        pages = g_ascii_strtoull(at, &at, 10);
    return pages * getpagesize();
}

int sonde_system_nameless_file(const char *folder)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;

    /* NFS has no O_TMPFILE. */
    g_autofree char *path = g_build_filename(folder, ".sonde-XXXXXX", NULL);
    fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        g_unlink(path);
    return fd;
}

bool sonde_system_name_file(int fd, const char *path)
{
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", fd);

    g_unlink(path);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}
