/* cache.c: the cache's folder. cache-entry.c has the files in it. */
#include "cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <sonde/text.h>

#include "nameless.h"

#define DEFAULT_LIMIT_BYTES (INT64_C(16) << 30)
#define SAMPLE_BYTES 65536

static char *folder_path(void)
{
    return g_build_filename(g_get_user_cache_dir(), "sonde", "heap", nullptr);
}

/* Scratch files hold secrets, and entries are trusted, so the folder must be ours alone. */
static char *private_folder(void)
{
    g_autofree char *path = folder_path();
    struct stat info;

    if (g_mkdir_with_parents(path, 0700) != 0 || stat(path, &info) != 0 || info.st_uid != geteuid())
        return nullptr;
    if (info.st_mode & 077 && chmod(path, 0700) != 0)
        return nullptr;
    return g_steal_pointer(&path);
}

static void add_sample(GChecksum *sum, int fd, off_t offset)
{
    g_autofree uint8_t *sample = g_malloc(SAMPLE_BYTES);
    ssize_t size = pread(fd, sample, SAMPLE_BYTES, offset);

    g_checksum_update(sum, sample, MAX(size, 0));
}

char *sonde_cache_key(int fd)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    struct stat info = {};

    fstat(fd, &info);
    /* No program can set ctime back. The samples are for file systems with a coarse clock. */
    const int64_t facts[] = {info.st_dev,         info.st_ino,          info.st_size,
                             info.st_mtim.tv_sec, info.st_mtim.tv_nsec, info.st_ctim.tv_sec,
                             info.st_ctim.tv_nsec};
    g_checksum_update(sum, (const uint8_t *)facts, sizeof facts);
    g_checksum_update(sum, (const uint8_t *)SONDE_VERSION, -1);
    add_sample(sum, fd, 0);
    add_sample(sum, fd, MAX(info.st_size - SAMPLE_BYTES, 0));
    return g_strndup(g_checksum_get_string(sum), 32);
}

void sonde_cache_set_write_error(GError **error, int errno_value)
{
    g_autofree char *path = folder_path();

    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno_value),
                "The heap's working files cannot be written in %s: %s. Make room there, or set "
                "XDG_CACHE_HOME to a folder on a larger disk.",
                path, g_strerror(errno_value));
}

int sonde_cache_scratch_file(GError **error)
{
    g_autofree char *folder = private_folder();
    int fd = folder ? sonde_nameless_open(folder, nullptr) : -1;

    if (fd < 0)
        fd = sonde_nameless_open(g_get_tmp_dir(), nullptr);
    if (fd < 0)
        sonde_cache_set_write_error(error, errno);
    return fd;
}

int sonde_cache_open(const char *name)
{
    g_autofree char *folder = private_folder();
    if (!folder)
        return -1;

    g_autofree char *path = g_build_filename(folder, name, nullptr);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (fd >= 0)
        futimens(fd, nullptr);
    return fd;
}

typedef struct {
    char *path;
    int64_t bytes, used_ns;
} Entry;

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->path);
}

static int newest_first(const void *a, const void *b)
{
    const Entry *x = a, *y = b;

    return (x->used_ns < y->used_ns) - (x->used_ns > y->used_ns);
}

static GArray *list_entries(const char *folder, int64_t *total_bytes)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GDir) dir = g_dir_open(folder, 0, nullptr);

    g_array_set_clear_func(entries, clear_entry);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        Entry entry = {g_build_filename(folder, name, nullptr)};
        struct stat info = {};
        lstat(entry.path, &info);
        entry.bytes = info.st_size;
        entry.used_ns = info.st_mtim.tv_sec * SONDE_SECOND + info.st_mtim.tv_nsec;
        *total_bytes += entry.bytes;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, newest_first);
    return entries;
}

/* By default the cache never takes more than half of what would be free without it. */
static int64_t limit_bytes(const char *folder, int64_t held_bytes)
{
    const char *setting = g_getenv("SONDE_CACHE_LIMIT");
    struct statvfs disk;
    int64_t bytes;

    if (setting && sonde_parse_size(setting, &bytes))
        return bytes;
    if (statvfs(folder, &disk) != 0)
        return DEFAULT_LIMIT_BYTES;
    bytes = ((int64_t)(disk.f_bavail * disk.f_frsize) + held_bytes) / 2;
    return MIN(bytes, DEFAULT_LIMIT_BYTES);
}

void sonde_cache_publish(int fd, const char *name)
{
    g_autofree char *folder = private_folder();
    struct stat info;
    if (!folder || fstat(fd, &info) != 0)
        return;

    int64_t held = info.st_size;
    g_autoptr(GArray) entries = list_entries(folder, &held);
    int64_t room = limit_bytes(folder, held);
    bool fits = info.st_size <= room;

    room -= fits ? info.st_size : 0;
    for (unsigned i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        /* Release 0.1.0 kept plain copies of dumps here. */
        if (g_str_has_suffix(entry->path, ".hprof") || (room -= entry->bytes) < 0)
            g_unlink(entry->path);
    }
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    if (fits)
        sonde_nameless_link(fd, path);
}
