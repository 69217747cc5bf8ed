#include "process.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>

#include <sonde/base.h>

#include "fd.h"

static char *read_entry(int pid, const char *name, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    SONDE_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd < 0 ? nullptr : sonde_read_all(fd, SIZE_MAX, size);
}

char *sonde_process_text(int pid, const char *name)
{
    return read_entry(pid, name, nullptr);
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
    const char *state = status ? strstr(status, "\nState:\t") : nullptr;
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
    const char *rest = text ? strrchr(text, ')') : nullptr;
    g_auto(GStrv) fields = g_strsplit(rest ? rest : "", " ", -1);
    struct timespec now;

    if (g_strv_length(fields) <= START_TIME_FIELD || clock_gettime(CLOCK_BOOTTIME, &now))
        return SONDE_UNKNOWN;

    int64_t tick_ns = SONDE_SECOND / sysconf(_SC_CLK_TCK);
    int64_t start_ns = g_ascii_strtoll(fields[START_TIME_FIELD], nullptr, 10) * tick_ns;
    return MAX(now.tv_sec * SONDE_SECOND + now.tv_nsec - start_ns, 0);
}

char *sonde_process_user(const SondeProcess *process)
{
    struct passwd entry, *found = nullptr;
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
    return nullptr;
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
    return g_file_read_link(path, nullptr);
}

bool sonde_process_has_thread(int pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, nullptr);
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
