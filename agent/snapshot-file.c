#include "snapshot-file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <sonde/block.h>
#include <sonde/path.h>

#include "agent.h"
#include "application.h"

#define MAX_SIBLINGS 100000

int sonde_file_create_unused(const char *wanted, char *path)
{
    const char *slash = strrchr(wanted, '/'), *name = slash ? slash + 1 : wanted;
    const char *dot = *name ? strrchr(name + 1, '.') : nullptr;
    int stem = dot ? (int)(dot - wanted) : (int)strlen(wanted);

    snprintf(path, PATH_MAX, "%s", wanted);
    for (int n = 1;; n++) {
        int created = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (created >= 0)
            return created;
        if (errno != EEXIST || n == MAX_SIBLINGS)
            return -errno;
        if (snprintf(path, PATH_MAX, "%.*s-%d%s", stem, wanted, n, wanted + stem) >= PATH_MAX)
            return -ENAMETOOLONG;
    }
}

int sonde_snapshot_create(const char *pattern, char *path, SondeError *error)
{
    char wanted[PATH_MAX];
    int err =
        sonde_path_expand(pattern, getpid(), sonde_application_name(sonde_agent_options()), wanted);
    int created = err ? err : sonde_file_create_unused(wanted, path);

    err = created < 0 ? created : sonde_file_write_header(created);
    if (err && created >= 0) {
        close(created);
        unlink(path);
    }
    if (err)
        return sonde_fail(error, err,
                          "Could not write “%s”: %s. Name a file in a folder that the "
                          "JVM's user can write to.",
                          pattern, strerror(-err));
    if (strcmp(path, wanted) != 0)
        sonde_log("“%s” exists, so the recording goes to “%s”.", wanted, path);
    return created;
}
