#include "placement.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <sonde/client.h>

#include "inside.h"

#define LIBRARY_NAME "libsonde.so"
#define MUSL_NAME "libsonde-musl.so"

/* Whether the process can read this very file, under the same name. */
static bool is_visible(const SondeProcess *process, const char *path)
{
    struct stat ours, theirs;

    sonde_process_enter(process);
    SONDE_AUTO_FD int fd = sonde_process_open(process->pid, path, O_PATH);
    bool readable = faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0;
    sonde_process_leave();

    return readable && fd >= 0 && fstat(fd, &theirs) == 0 && stat(path, &ours) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static bool copy_file(const SondePlacement *placement, const char *source, const char *name)
{
    g_autofree char *target = g_build_filename(placement->folder, name, nullptr);
    SONDE_AUTO_FD int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;

    sonde_process_enter(&placement->process);
    SONDE_AUTO_FD int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
    ssize_t copied = to < 0 ? -1 : 1;
    while (copied > 0)
        copied = TEMP_FAILURE_RETRY(sendfile(to, from, nullptr, 1 << 30));
    sonde_process_leave();
    return copied == 0;
}

/* Where the build could not link a library into the agent, the one that we use goes along. */
static int copy_dependency(struct dl_phdr_info *library, size_t size, void *placement)
{
    g_autofree char *name = g_path_get_basename(library->dlpi_name);
    g_autofree char *stem = g_strdup_printf(" %.*s ", (int)strcspn(name, "."), name);

    return strstr(" " SONDE_AGENT_NEEDS " ", stem) && *library->dlpi_name &&
           !copy_file(placement, library->dlpi_name, name);
}

static void remove_copy(SondePlacement *placement)
{
    if (placement->folder) {
        sonde_process_enter(&placement->process);
        g_autoptr(GDir) entries = g_dir_open(placement->folder, 0, nullptr);
        for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(placement->folder, entry, nullptr);
            unlink(path);
        }
        rmdir(placement->folder);
        sonde_process_leave();
    }
    sonde_close_fd(&placement->parent);
    placement->parent = -1;
    g_clear_pointer(&placement->folder, g_free);
}

static bool copy_below(SondePlacement *placement, const char *parent, const char *agent)
{
    struct statvfs mount;
    placement->parent = sonde_process_open(placement->process.pid, parent, O_PATH | O_DIRECTORY);
    if (placement->parent < 0 || fstatvfs(placement->parent, &mount) || mount.f_flag & ST_NOEXEC)
        return false;

    g_autofree char *folder =
        g_strdup_printf("/proc/self/fd/%d/.sonde-agent-XXXXXX", placement->parent);
    sonde_process_enter(&placement->process);
    placement->folder = g_strdup(g_mkdtemp(folder));
    sonde_process_leave();

    if (!placement->folder || !copy_file(placement, agent, LIBRARY_NAME) ||
        dl_iterate_phdr(copy_dependency, placement))
        return false;
    placement->path = g_build_filename(parent, strrchr(folder, '/'), LIBRARY_NAME, nullptr);
    return true;
}

static char *find_agent(const SondeProcess *process, bool for_musl, GError **error)
{
#ifdef __GLIBC__
    if (for_musl) {
        char *path = sonde_installed_path("lib/sonde/" MUSL_NAME, nullptr);
        if (!path)
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                        "Process %d uses the musl C library, as Alpine does. Install Sonde from "
                        "its packages, or build that agent with scripts/build-musl.",
                        process->pid);
        return path;
    }
#endif
    return sonde_agent_path(error);
}

SondePlacement *sonde_placement_new(const SondeProcess *process, bool for_musl, GError **error)
{
    g_autoptr(SondePlacement) placement = g_new(SondePlacement, 1);
    *placement = (SondePlacement){.parent = -1, .process = *process};

    /* A second copy would be a second agent. */
    bool deleted;
    g_autofree char *maps = sonde_process_text(process->pid, "maps");
    if (maps)
        placement->path = sonde_process_library(process->pid, maps, "/" LIBRARY_NAME, &deleted);
    if (maps && !placement->path)
        placement->path = sonde_process_library(process->pid, maps, "/" MUSL_NAME, &deleted);
    if (placement->path)
        return g_steal_pointer(&placement);

    g_autofree char *agent = find_agent(process, for_musl, error);
    if (!agent)
        return nullptr;
    if (is_visible(process, agent)) {
        placement->path = g_steal_pointer(&agent);
        return g_steal_pointer(&placement);
    }

    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", process->pid);
    g_autofree char *working_folder = g_file_read_link(link, nullptr);
    const char *parents[] = {"/tmp", "/var/tmp", "/dev/shm", working_folder, nullptr};
    for (const char **parent = parents; *parent; parent++) {
        if (copy_below(placement, *parent, agent))
            return g_steal_pointer(&placement);
        remove_copy(placement);
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                "Process %d cannot read “%s”, and its /tmp, /var/tmp, /dev/shm and working folder "
                "are all full, read-only or mounted noexec. Make the agent readable there under "
                "the same path.",
                process->pid, agent);
    return nullptr;
}

void sonde_placement_free(SondePlacement *placement)
{
    if (!placement)
        return;
    remove_copy(placement);
    g_free(placement->path);
    g_free(placement);
}
