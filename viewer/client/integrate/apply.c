/* apply.c: carries out a plan, whole or not at all. */
#include <errno.h>

#include <glib/gstdio.h>

#include "plan.h"

static gboolean refuse_write(const char *path, int code, GError **error)
{
    return sonde_refuse(error, "Could not change “%s”: %s. Nothing was changed.%s", path,
                        g_strerror(code),
                        code == EACCES ? " Run this as its owner, or with sudo." : "");
}

/* Root could write it, but someone meant it to stay as it is. */
static gboolean check_writable(const SondeEdit *edit, GError **error)
{
    GStatBuf status;

    if (edit->before && g_stat(edit->path, &status) == 0 && !(status.st_mode & 0222))
        return sonde_refuse(error, "“%s” is read-only. Make it writable, and try again.",
                            edit->path);
    return !edit->before || g_access(edit->path, W_OK) == 0 ||
           refuse_write(edit->path, errno, error);
}

/* Whatever the umask, a service's own user must be able to read what is new. GIO keeps the owner,
 * the mode and the links of a file that it replaces. */
static gboolean put(const SondeEdit *edit, GBytes *bytes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(edit->path);
    g_autoptr(GFile) file = g_file_new_for_path(edit->path);
    bool exists = g_file_test(edit->path, G_FILE_TEST_EXISTS);

    if (!bytes) {
        if (exists && g_unlink(edit->path))
            return refuse_write(edit->path, errno, error);
        if (edit->with_folder)
            g_rmdir(folder); /* stays if it holds more */
        return TRUE;
    }
    if (!exists && g_mkdir(folder, 0755) == 0)
        g_chmod(folder, 0755);
    else if (!exists && (errno != EEXIST || g_access(folder, W_OK)))
        return refuse_write(folder, errno, error);

    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_file_replace_contents(file, size ? data : "", size, nullptr, FALSE, 0, nullptr,
                                   nullptr, error) &&
           (exists || g_chmod(edit->path, 0644) == 0 || refuse_write(edit->path, errno, error));
}

gboolean sonde_plan_apply(SondePlan *plan, GError **error)
{
    const SondeEdit *edits = (const SondeEdit *)plan->edits->data;
    unsigned done = 0;

    for (unsigned i = 0; i < plan->edits->len; i++)
        if (!check_writable(&edits[i], error))
            return FALSE;
    while (done < plan->edits->len && put(&edits[done], edits[done].after, error))
        done++;
    if (done == plan->edits->len)
        return TRUE;

    /* A replacement that failed has left its file alone; a creation may not have. */
    for (done += !edits[done].before; done-- > 0;)
        put(&edits[done], edits[done].before, nullptr);
    return FALSE;
}
