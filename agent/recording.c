#include "recording.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <sonde/path.h>

#include "agent.h"
#include "application.h"
#include "history.h"
#include "recorder.h"

#define MAX_SIBLINGS 100000

static int fd = -1;
static char current_path[PATH_MAX];

/* "run.sonde", then "run-1.sonde", and so on. */
static int create_unused(const char *wanted, char *path)
{
    const char *slash = strrchr(wanted, '/'), *name = slash ? slash + 1 : wanted;
    const char *dot = *name ? strrchr(name + 1, '.') : NULL;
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
    int created = err ? err : create_unused(wanted, path);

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

static int write_block(void *unused, SondeBlock *block);

static void close_file(void)
{
    sonde_history_unfollow(write_block, NULL);
    close(fd);
    fd = -1;
}

/* A block that was written in part reads as the end of a file that was cut short. */
static int write_block(void *unused, SondeBlock *block)
{
    int err = sonde_write_all(fd, block->bytes, block->size);
    if (!err)
        return 0;

    SondeError error;
    sonde_fail(&error, err,
               "Stopped writing “%s”: %s. What was written opens, and “sonde snapshot” can still "
               "save the whole run.",
               current_path, strerror(-err));
    sonde_log("%s", error.text);
    sonde_recorder_property("warning_file", "%s", error.text);
    close_file();
    return err;
}

int sonde_recording_create(const char *pattern, SondeError *error)
{
    char path[PATH_MAX];
    int created = sonde_snapshot_create(pattern, path, error);
    if (created < 0)
        return created;

    sonde_recording_end();
    fd = created;
    memcpy(current_path, path, sizeof path);
    return 0;
}

void sonde_recording_begin(void)
{
    if (fd < 0)
        return;
    sonde_recorder_property("file", "%s", current_path);
    sonde_recorder_property("warning_file", "%s", "");
    if (sonde_history_replay(0, write_block, NULL) == 0)
        sonde_history_follow(write_block, NULL);
}

void sonde_recording_end(void)
{
    if (fd < 0)
        return;

    int err = sonde_file_write_end(fd);
    if (err)
        sonde_log("Could not finish “%s”: %s. What was written opens.", current_path,
                  strerror(-err));
    close_file();
}
