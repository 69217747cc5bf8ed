#include "inside.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

int sonde_process_open(int pid, const char *path, int flags)
{
    g_autofree char *root_path = g_strdup_printf("/proc/%d/root", pid);
    SONDE_AUTO_FD int root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return -1;

    struct open_how how = {.flags = flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int fd = syscall(SYS_openat2, root, path, &how, sizeof how);
    /* Before Linux 5.6, under old seccomp profiles, or during a rename. */
    if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN))
        fd = openat(root, path + strspn(path, "/"), flags | O_CLOEXEC | O_NOFOLLOW);
    return fd;
}

char *sonde_process_library(int pid, const char *maps, const char *suffix, bool *deleted)
{
    const char *end = strstr(maps, suffix);
    if (!end)
        return nullptr;

    const char *line = memrchr(maps, '\n', end - maps);
    const char *path = strchr(line ? line : maps, '/');
    end += strlen(suffix);
    *deleted = g_str_has_prefix(end, " (deleted)");

    /* Under chroot, as opposed to a mount namespace, we are shown the path from our own root. */
    g_autofree char *link = g_strdup_printf("/proc/%d/root", pid);
    g_autofree char *root = g_file_read_link(link, nullptr);
    if (root && root[1] && g_str_has_prefix(path, root) && path[strlen(root)] == '/')
        path += strlen(root);
    return g_strndup(path, end - path);
}

/* The C library's functions would change every thread of the window. */
static thread_local bool entered;
static thread_local gid_t own_gid;

void sonde_process_enter(const SondeProcess *process)
{
    own_gid = getegid();
    entered = geteuid() == 0 && (process->uid != 0 || process->gid != own_gid);
    if (entered) {
        syscall(SYS_setresgid, -1, process->gid, -1);
        syscall(SYS_setresuid, -1, process->uid, -1);
    }
}

void sonde_process_leave(void)
{
    int saved = errno;
    if (entered) {
        syscall(SYS_setresuid, -1, 0, -1);
        syscall(SYS_setresgid, -1, own_gid, -1);
    }
    entered = false;
    errno = saved;
}

char *sonde_process_file(int pid, const char *path, size_t limit, size_t *size)
{
    /* O_PATH first: opening a pipe or a device that someone left there could have effects. */
    SONDE_AUTO_FD int place = sonde_process_open(pid, path, O_PATH);
    struct stat info;
    if (place < 0 || fstat(place, &info) || !S_ISREG(info.st_mode))
        return nullptr;

    g_autofree char *again = g_strdup_printf("/proc/self/fd/%d", place);
    SONDE_AUTO_FD int fd = open(again, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? nullptr : sonde_read_all(fd, limit, size);
}

int sonde_process_connect(int pid, int folder, const char *name)
{
    /* A link could lead to any socket on the machine. */
    SONDE_AUTO_FD int place = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat info;
    if (place < 0 || fstat(place, &info))
        return -1;
    if (!S_ISSOCK(info.st_mode)) {
        errno = ENOTSOCK;
        return -1;
    }

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", place);

    /* Connecting waits while the listener's queue is full, as that of a stopped process gets. */
    struct timeval patience = {.tv_sec = 2};
    struct ucred peer;
    socklen_t size = sizeof peer;
    SONDE_AUTO_FD int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
        return -1;
    if (peer.pid != pid) {
        errno = EBADE;
        return -1;
    }
    return g_steal_fd(&fd);
}
