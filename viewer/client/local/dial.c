#include "dial.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <sonde/jvms.h>

#include "inside.h"

static int dial_folder(const SondeProcess *process, int tmp, const char *folder_name, char **name)
{
    SONDE_AUTO_FD int folder =
        openat(tmp, folder_name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat info;
    if (folder < 0 || fstat(folder, &info) || info.st_uid != process->uid) {
        errno = ENOENT;
        return -1;
    }

    int fd = sonde_process_connect(process->pid, folder, "socket");
    if (fd < 0) {
        /* Anything else was left by an earlier process with this pid, or is not an agent's. */
        if (errno != EACCES && errno != EAGAIN)
            errno = ENOENT;
        return -1;
    }
    if (name) {
        g_autofree char *path = g_strdup_printf("/tmp/%s/name", folder_name);
        g_autofree char *text = sonde_process_file(process->pid, path, 4096, nullptr);
        *name = text && *g_strstrip(text) ? g_utf8_make_valid(text, -1) : nullptr;
    }
    return fd;
}

int sonde_dial(const SondeProcess *process, char **name)
{
    SONDE_AUTO_FD int tmp = sonde_process_open(process->pid, "/tmp", O_PATH | O_DIRECTORY);
    if (tmp < 0)
        return -1;

    g_autofree char *usual =
        g_strdup_printf(".sonde-%u-%d", process->inner_uid, process->inner_pid);
    int fd = dial_folder(process, tmp, usual, name);
    if (fd >= 0 || errno != ENOENT)
        return fd;

    /* The agent adds a suffix if someone else had taken the usual name. */
    g_autofree char *prefix = g_strconcat(usual, "-", nullptr);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", tmp);
    g_autoptr(GDir) entries = g_dir_open(path, 0, nullptr);
    for (const char *entry; fd < 0 && entries && (entry = g_dir_read_name(entries));)
        if (g_str_has_prefix(entry, prefix))
            fd = dial_folder(process, tmp, entry, name);
    errno = ENOENT;
    return fd;
}

gboolean sonde_dial_refuse_user(const SondeProcess *process, GError **error)
{
    g_autofree char *user = sonde_process_user(process);

    if (process->uid == geteuid() || geteuid() == 0)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "The system does not let us look into process %d. Run Sonde as root, with the "
                    "capability CAP_SYS_PTRACE.",
                    process->pid);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "Process %d belongs to the user %s. Run Sonde as that user, or as root.",
                    process->pid, user);
    return FALSE;
}

int sonde_jvms_dial(int pid, GError **error)
{
    SondeProcess process;
    if (!sonde_process_read(pid, &process) || process.state == 'Z') {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "There is no process %d. “sonde ps” lists the JVMs.", pid);
        return -1;
    }

    int fd = sonde_dial(&process, nullptr);
    if (fd >= 0)
        return fd;
    if (errno == EACCES || errno == EPERM)
        sonde_dial_refuse_user(&process, error);
    else if (errno == EAGAIN)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                    "The agent in process %d does not answer. Is the process stopped?", pid);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
                    "Process %d has no agent. Load one with “sonde attach %d”.", pid, pid);
    return -1;
}
