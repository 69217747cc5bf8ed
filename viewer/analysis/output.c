#include <sonde/output.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nameless.h"

struct SondeOutput {
    char *path;
    char *partial_path; /* nullptr while nameless, once committed, and for a device */
    int fd;
    bool overwrite, is_nameless;
};

gboolean sonde_output_check(SondeOutput *output, int status, GError **error)
{
    if (status == 0)
        return TRUE;

    g_autofree char *name = g_filename_display_name(output->path);
    if (status == -EEXIST)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                    "“%s” exists. Choose another name, or pass --force to replace it.", name);
    else
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(-status),
                    "Could not write “%s”: %s. Choose another place for it.", name,
                    g_strerror(-status));
    return FALSE;
}

static int create(SondeOutput *output)
{
    struct stat existing;
    bool exists = stat(output->path, &existing) == 0;

    if (exists && !S_ISREG(existing.st_mode)) {
        output->fd = open(output->path, O_WRONLY | O_CLOEXEC);
        return output->fd < 0 ? -errno : 0;
    }
    if (exists && !output->overwrite)
        return -EEXIST;

    g_autofree char *folder = g_path_get_dirname(output->path);
    output->fd = sonde_nameless_open(folder, &output->partial_path);
    output->is_nameless = !output->partial_path;
    return output->fd < 0 ? -errno : 0;
}

SondeOutput *sonde_output_open(const char *path, bool overwrite, GError **error)
{
    g_autoptr(SondeOutput) output = g_new(SondeOutput, 1);
    *output = (SondeOutput){.path = g_strdup(path), .fd = -1, .overwrite = overwrite};
    return sonde_output_check(output, create(output), error) ? g_steal_pointer(&output) : nullptr;
}

int sonde_output_fd(const SondeOutput *output)
{
    return output->fd;
}

gboolean sonde_output_write(SondeOutput *output, const void *data, size_t size, GError **error)
{
    return sonde_output_check(output, sonde_write_all(output->fd, data, size), error);
}

static int move_into_place(const SondeOutput *output)
{
    if (!output->overwrite) {
        if (renameat2(AT_FDCWD, output->partial_path, AT_FDCWD, output->path, RENAME_NOREPLACE) ==
            0)
            return 0;
        /* EINVAL: the file system, NFS for one, lacks the flag. */
        if (errno != EINVAL)
            return -errno;
        if (access(output->path, F_OK) == 0)
            return -EEXIST;
    }
    return rename(output->partial_path, output->path) == 0 ? 0 : -errno;
}

static int give_partial_name(SondeOutput *output)
{
    g_autofree char *folder = g_path_get_dirname(output->path);
    g_autofree char *partial = g_strdup_printf("%s/.sonde-partial-%08x", folder, g_random_int());

    if (!sonde_nameless_link(output->fd, partial))
        return -errno;
    output->partial_path = g_steal_pointer(&partial);
    return 0;
}

gboolean sonde_output_commit(SondeOutput *output, GError **error)
{
    int status = output->is_nameless ? give_partial_name(output) : 0;
    if (close(output->fd) && status == 0)
        status = -errno;
    output->fd = -1;
    if (status == 0 && output->partial_path)
        status = move_into_place(output);
    if (status == 0)
        g_clear_pointer(&output->partial_path, g_free);
    return sonde_output_check(output, status, error);
}

void sonde_output_free(SondeOutput *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->partial_path)
        unlink(output->partial_path);
    g_free(output->partial_path);
    g_free(output->path);
    g_free(output);
}
