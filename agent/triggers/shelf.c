#include "shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent.h"
#include "save.h"

#define TWO "[0-9][0-9]"
#define STAMP TWO TWO TWO TWO "-" TWO TWO TWO

static int use_folder(SondeShelf *shelf, const char *folder)
{
    char path[PATH_MAX];
    struct stat status;

    if (!realpath(folder, path) || stat(path, &status))
        return -errno;
    if (!S_ISDIR(status.st_mode))
        return -ENOTDIR;
    if (faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS))
        return -errno;
    memcpy(shelf->folder, path, sizeof path);
    return 0;
}

int sonde_shelf_set_folder(SondeShelf *shelf, const char *folder, SondeError *error)
{
    int err;

    if (folder) {
        err = mkdir(folder, 0700) && errno != EEXIST ? -errno : use_folder(shelf, folder);
    } else {
        /* A service often runs in a folder that is not its own. */
        folder = "/tmp";
        err =
            use_folder(shelf, ".") && use_folder(shelf, "/var/tmp") ? use_folder(shelf, folder) : 0;
    }
    return err ? sonde_fail(error, err,
                            "Snapshots cannot go to “%s”: %s. Give “dir” a folder that the JVM's "
                            "user can write to.",
                            folder, strerror(-err))
               : 0;
}

typedef struct {
    char name[NAME_MAX + 1];
    struct timespec time;
} Saved;

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const Saved *)left)->time, *b = &((const Saved *)right)->time;
    return a->tv_sec != b->tv_sec ? (a->tv_sec < b->tv_sec) - (a->tv_sec > b->tv_sec)
                                  : (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static bool has_our_name(const char *name, const char *stem)
{
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0 || fnmatch(STAMP "-[0-9]*", name + length, 0) != 0)
        return false;

    /* A file that someone renamed or compressed is theirs to keep. */
    const char *extension = name + length + strspn(name + length, "0123456789-");
    return strcmp(extension, ".sonde") == 0 || strcmp(extension, ".hprof") == 0;
}

/* The new file stays whatever the clock says of it. */
static void prune(const SondeShelf *shelf, const char *stem, const char *new_name)
{
    SONDE_ARRAY(Saved) saved = {};
    DIR *folder = opendir(shelf->folder);
    if (!folder)
        return;

    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (has_our_name(entry->d_name, stem) && strcmp(entry->d_name, new_name) != 0 &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
            SONDE_PUSH(saved, (Saved){.time = status.st_mtim}))
            snprintf(saved.items[saved.n - 1].name, NAME_MAX + 1, "%s", entry->d_name);
    }
    if (saved.n)
        qsort(saved.items, saved.n, sizeof *saved.items, newest_first);
    for (size_t i = shelf->keep - 1; i < saved.n; i++)
        unlinkat(dirfd(folder), saved.items[i].name, 0);
    free(saved.items);
    closedir(folder);
}

static int save_kind(JNIEnv *jni, const SondeShelf *shelf, const char *stem, SondeSave save)
{
    char pattern[2 * PATH_MAX + 256], path[PATH_MAX];
    size_t used = 0;
    SondeError error;

    for (const char *at = shelf->folder; *at; at++) {
        pattern[used++] = *at;
        if (*at == '%')
            pattern[used++] = '%';
    }
    snprintf(pattern + used, sizeof pattern - used, "/%s%%t-%%p.%s", stem,
             strcmp(save.kind, "hprof") == 0 ? "hprof" : "sonde");
    save.pattern = pattern;

    int err = sonde_save(jni, &save, path, &error);
    if (err) {
        sonde_log("%s: no %s snapshot was saved. %s", save.name, save.kind, error.text);
        return err;
    }
    sonde_log("%s: saved “%s”.", save.name, path);
    prune(shelf, stem, strrchr(path, '/') + 1);
    return 0;
}

void sonde_shelf_save(JNIEnv *jni, const SondeShelf *shelf, const SondeTrigger *trigger,
                      const char *reason)
{
    char stem[96];

    snprintf(stem, sizeof stem, "%s-%s-", shelf->application, trigger->name);
    /* If the heap cannot be had, the history is still worth having. */
    if (save_kind(jni, shelf, stem,
                  (SondeSave){trigger->kind, reason, .redacts = shelf->redacts}) &&
        strcmp(trigger->kind, "performance") != 0)
        save_kind(jni, shelf, stem, (SondeSave){"performance", reason});
}
