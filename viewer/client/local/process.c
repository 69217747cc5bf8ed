#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <sonde/base.h>

void sonde_close_fd(const int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    errno = saved;
}

static char *read_all(int fd, size_t limit, size_t *size)
{
    GString *text = g_string_new(NULL);
    char buffer[16384];
    ssize_t n;

    while (text->len < limit && (n = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) > 0)
        g_string_append_len(text, buffer, n);
    if (size)
        *size = text->len;
    return g_string_free(text, FALSE);
}

static char *read_entry(int pid, const char *name, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    SONDE_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd < 0 ? NULL : read_all(fd, SIZE_MAX, size);
}

char *sonde_process_text(int pid, const char *name)
{
    return read_entry(pid, name, NULL);
}

char **sonde_process_list(int pid, const char *name)
{
    size_t size = 0;
    g_autofree char *text = read_entry(pid, name, &size);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();

    for (size_t at = 0; at < size; at += strlen(text + at) + 1)
        g_strv_builder_add(list, text + at);
    return g_strv_builder_end(list);
}

/* The number at `position` in a line of /proc/PID/status, or the line's last one. */
static uint64_t status_number(const char *status, const char *key, int position, int base)
{
    g_autofree char *prefix = g_strdup_printf("\n%s:", key);
    char *at = strstr(status, prefix);
    uint64_t value = 0;

    if (at)
        at += strlen(prefix);
    for (int i = 0; at && *at == '\t' && i <= position; i++)
        value = g_ascii_strtoull(at, &at, base);
    return value;
}

/* 1 if the process has a namespace of that kind other than ours, 0 if not, -1 if unknown. */
static int has_own_namespace(int pid, const char *kind)
{
    g_autofree char *theirs = g_strdup_printf("/proc/%d/ns/%s", pid, kind);
    g_autofree char *ours = g_strdup_printf("/proc/self/ns/%s", kind);
    struct stat a, b;

    if (stat(theirs, &a) || stat(ours, &b))
        return -1;
    return a.st_ino != b.st_ino;
}

static uid_t inner_uid(int pid, uid_t uid)
{
    if (has_own_namespace(pid, "user") != 1)
        return uid;

    g_autofree char *map = sonde_process_text(pid, "uid_map");
    for (char *at = map; at && *at && at[1];) {
        uint64_t inner = g_ascii_strtoull(at, &at, 10);
        uint64_t outer = g_ascii_strtoull(at, &at, 10);
        uint64_t count = g_ascii_strtoull(at, &at, 10);
        if (!count)
            break;
        if (uid >= outer && uid - outer < count)
            return inner + (uid - outer);
    }
    return uid;
}

bool sonde_process_read(int pid, SondeProcess *process)
{
    g_autofree char *status = sonde_process_text(pid, "status");
    const char *state = status ? strstr(status, "\nState:\t") : NULL;
    if (!state)
        return false;

    int inner_pid = status_number(status, "NSpid", G_MAXINT, 10);
    *process = (SondeProcess){
        .pid = pid,
        .leader_pid = status_number(status, "Tgid", 0, 10),
        .inner_pid = inner_pid ? inner_pid : pid,
        .uid = status_number(status, "Uid", 1, 10),
        .gid = status_number(status, "Gid", 1, 10),
        .state = state[strlen("\nState:\t")],
        .n_threads = status_number(status, "Threads", 0, 10),
        .caught_signals = status_number(status, "SigCgt", 0, 16),
        .ignored_signals = status_number(status, "SigIgn", 0, 16),
    };
    process->inner_uid = inner_uid(pid, process->uid);
    return true;
}

int64_t sonde_process_uptime_ns(int pid)
{
    enum {
        START_TIME_FIELD = 20 /* after the command's name, which may hold anything */
    };
    g_autofree char *text = sonde_process_text(pid, "stat");
    const char *rest = text ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(rest ? rest : "", " ", -1);
    struct timespec now;

    if (g_strv_length(fields) <= START_TIME_FIELD || clock_gettime(CLOCK_BOOTTIME, &now))
        return SONDE_UNKNOWN;

    int64_t tick_ns = SONDE_SECOND / sysconf(_SC_CLK_TCK);
    int64_t start_ns = g_ascii_strtoll(fields[START_TIME_FIELD], NULL, 10) * tick_ns;
    return MAX(now.tv_sec * SONDE_SECOND + now.tv_nsec - start_ns, 0);
}

char *sonde_process_user(const SondeProcess *process)
{
    struct passwd entry, *found = NULL;
    char buffer[4096];

    getpwuid_r(process->uid, &entry, buffer, sizeof buffer, &found);
    return found ? g_utf8_make_valid(found->pw_name, -1) : g_strdup_printf("%u", process->uid);
}

/* Docker, containerd, CRI-O and Podman all name a container's cgroup after its 64-digit id. */
static char *container_id(int pid)
{
    g_autofree char *groups = sonde_process_text(pid, "cgroup");

    for (const char *at = groups; at && *at;) {
        size_t digits = strspn(at, "0123456789abcdef");
        if (digits == 64)
            return g_strndup(at, 12);
        at += MAX(digits, 1);
    }
    return NULL;
}

char *sonde_process_container(const SondeProcess *process)
{
    g_autofree char *id = container_id(process->pid);
    g_autofree char *own_id = container_id(getpid());
    if (id && g_strcmp0(id, own_id) != 0)
        return g_steal_pointer(&id);
    if (process->inner_pid == process->pid && has_own_namespace(process->pid, "pid") != 1)
        return g_strdup("");

    g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", process->pid);
    return g_file_read_link(path, NULL);
}

bool sonde_process_has_thread(int pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    const char *tid;

    /* The JVM's own threads come first, and a process may have thousands. */
    for (int i = 0; tasks && i < 512 && (tid = g_dir_read_name(tasks)); i++) {
        g_autofree char *entry = g_strdup_printf("task/%s/comm", tid);
        g_autofree char *text = sonde_process_text(pid, entry);
        if (text && g_str_equal(g_strchomp(text), name))
            return true;
    }
    return false;
}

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
        return NULL;

    const char *line = memrchr(maps, '\n', end - maps);
    const char *path = strchr(line ? line : maps, '/');
    end += strlen(suffix);
    *deleted = g_str_has_prefix(end, " (deleted)");

    /* Under chroot, as opposed to a mount namespace, we are shown the path from our own root. */
    g_autofree char *link = g_strdup_printf("/proc/%d/root", pid);
    g_autofree char *root = g_file_read_link(link, NULL);
    if (root && root[1] && g_str_has_prefix(path, root) && path[strlen(root)] == '/')
        path += strlen(root);
    return g_strndup(path, end - path);
}

/* The C library's functions would change every thread of the window. */
static _Thread_local bool entered;
static _Thread_local gid_t own_gid;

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
        return NULL;

    g_autofree char *again = g_strdup_printf("/proc/self/fd/%d", place);
    SONDE_AUTO_FD int fd = open(again, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : read_all(fd, limit, size);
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
