#include "dump.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <sonde/room.h>

#include "agent.h"
#include "diagnostics.h"
#include "telemetry/beans.h"

#define PREFIX ".sonde-dump-"
#define FILE_NAME "heap.hprof"
#define SPARE_BYTES (INT64_C(64) << 20)
#define MB(bytes) ((long long)((bytes) >> 20))

/* The folder of the dump under way. It is locked, so that others can tell it from a leftover. */
static struct {
    pthread_mutex_t lock;
    char path[PATH_MAX];
    int fd;
    pid_t owner;
} folder = {PTHREAD_MUTEX_INITIALIZER, .fd = -1};

static atomic_flag is_busy;

static void empty_folder(int fd)
{
    DIR *listing = fdopendir(openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!listing)
        return;

    /* From JDK 22, the JVM writes parts beside the file. */
    for (struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, FILE_NAME, strlen(FILE_NAME)) == 0)
            unlinkat(fd, entry->d_name, 0);
    closedir(listing);
}

/* It also runs if the JVM exits in the middle of a dump. */
__attribute__((destructor)) static void remove_folder(void)
{
    if (folder.owner != getpid())
        return;

    pthread_mutex_lock(&folder.lock);
    if (folder.fd >= 0) {
        empty_folder(folder.fd);
        rmdir(folder.path);
        close(folder.fd);
        folder.fd = -1;
    }
    pthread_mutex_unlock(&folder.lock);
}

/* What a JVM that was killed left behind. */
static void remove_leftovers(const char *place)
{
    DIR *listing = opendir(place);
    if (!listing)
        return;

    for (struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        int fd =
            openat(dirfd(listing), entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat info;
        if (fd < 0)
            continue;
        /* One without a file may be another JVM's, not yet locked. */
        if (fstat(fd, &info) == 0 && info.st_uid == geteuid() &&
            faccessat(fd, FILE_NAME, F_OK, 0) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) {
            empty_folder(fd);
            unlinkat(dirfd(listing), entry->d_name, AT_REMOVEDIR);
        }
        close(fd);
    }
    closedir(listing);
}

/* A file system in memory has only as much room as the process may still take. */
static int64_t room_in(const char *place)
{
    struct statfs disk;
    if (access(place, W_OK | X_OK) != 0 || statfs(place, &disk) != 0)
        return 0;

    int64_t bytes = (int64_t)(disk.f_bavail * disk.f_bsize);
    if (disk.f_type != TMPFS_MAGIC && disk.f_type != RAMFS_MAGIC)
        return bytes;
    int64_t memory = sonde_room().free_bytes / 2;
    return memory < bytes ? memory : bytes;
}

static bool make_folder(const char *place)
{
    pthread_mutex_lock(&folder.lock);
    folder.owner = getpid();
    if (snprintf(folder.path, sizeof folder.path, "%s/" PREFIX "XXXXXX", place) < PATH_MAX &&
        mkdtemp(folder.path)) {
        folder.fd = open(folder.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder.fd >= 0)
            flock(folder.fd, LOCK_EX);
        else
            rmdir(folder.path);
    }
    pthread_mutex_unlock(&folder.lock);
    return folder.fd >= 0;
}

static void copy_chosen_place(JNIEnv *jni, void *place)
{
    const char *chosen = sonde_options_text(sonde_agent_options(), "dir");

    snprintf(place, PATH_MAX, "%s", chosen ? chosen : "");
}

static int choose_folder(JNIEnv *jni, SondeError *error)
{
    /* HPROF spends 8 bytes on each reference and 25 on each object; garbage is left out. */
    const int64_t used = sonde_heap_usage(jni).used_bytes;
    const int64_t needed = (used == SONDE_UNKNOWN ? 0 : used + used / 2) + SPARE_BYTES;
    char chosen[PATH_MAX] = "";
    const char *const places[] = {chosen, "/var/tmp", "/tmp", "."};
    int64_t most = 0;

    sonde_agent_run(copy_chosen_place, chosen);
    for (size_t i = 0; i < SONDE_COUNT(places); i++) {
        remove_leftovers(places[i]);
        const int64_t room = room_in(places[i]);
        if (room >= needed && make_folder(places[i]))
            return 0;
        most = room > most ? room : most;
    }
    return sonde_fail(
        error, -ENOSPC,
        "The JVM's dump may need %lld MB, and no folder that it can write to has over "
        "%lld MB. Make room in /var/tmp, or give the agent dir=PATH on a larger disk.",
        MB(needed), MB(most));
}

static int dump_into_folder(JNIEnv *jni, SondeDump *dump, SondeError *error)
{
    char path[sizeof folder.path + sizeof FILE_NAME + 1];
    struct stat info;

    snprintf(path, sizeof path, "%s/" FILE_NAME, folder.path);
    const int64_t begin_ns = sonde_now_ns();
    int err = sonde_jvm_dump_heap(jni, path, error);
    if (err)
        return err;

    dump->pause_ns = sonde_now_ns() - begin_ns;
    if (stat(path, &info) != 0 || (dump->fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return sonde_fail(error, -EIO, "The JVM's dump cannot be read: %s.", strerror(errno));
    dump->bytes = info.st_size;
    return 0;
}

int sonde_dump_take(JNIEnv *jni, SondeCall *call, SondeDump *dump, SondeError *error)
{
    if (atomic_flag_test_and_set(&is_busy))
        return sonde_fail(error, -EBUSY, "The JVM is dumping its heap already. Try again later.");

    int err = choose_folder(jni, error);
    if (!err) {
        sonde_call_progress(call, "The JVM is dumping its heap", 0, 0);
        err = sonde_call_is_cancelled(call) ? -ECANCELED : dump_into_folder(jni, dump, error);
        remove_folder();
    }
    atomic_flag_clear(&is_busy);
    return err;
}
