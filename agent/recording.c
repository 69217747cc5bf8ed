/* A bounded recording starts a second file when it is half full, writes to both, and puts the
 * second in its place when it is full. So nothing is copied, and the file is whole at every moment.
 */
#include "recording.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent.h"
#include "flush.h"
#include "history.h"
#include "snapshot-file.h"

#define MIN_BYTES (64 << 10)
#define MIN_AGE_NS (4 * SONDE_SECOND)

typedef struct {
    int fd;
    int64_t bytes, since_ns;
} File;

static File current = {-1}, next = {-1};
static char path[PATH_MAX], next_path[PATH_MAX];
static int64_t max_bytes, max_age_ns;

static int on_block(void *unused, SondeBlock *block);

static void close_files(void)
{
    sonde_history_unfollow(on_block, nullptr);
    close(current.fd);
    if (next.fd >= 0) {
        close(next.fd);
        unlink(next_path);
    }
    current = next = (File){-1};
}

/* A block that was written in part reads as the end of a file that was cut short. */
static int stop_on_failure(int err)
{
    SondeError error;

    if (!err)
        return 0;
    sonde_fail(&error, err,
               "Stopped writing “%s”: %s. What was written opens, and “sonde snapshot” can still "
               "save the whole run.",
               path, strerror(-err));
    sonde_log("%s", error.text);
    sonde_recorder_property("warning_file", "%s", error.text);
    close_files();
    return err;
}

static int append(void *data, SondeBlock *block)
{
    File *file = data;

    file->bytes += (int64_t)block->size;
    return file->fd < 0 ? 0 : sonde_write_all(file->fd, block->bytes, block->size);
}

static int promote_next(void)
{
    if (next.fd < 0)
        return 0;
    if (rename(next_path, path))
        return -errno;
    close(current.fd);
    current = next;
    next = (File){-1};
    return 0;
}

static int on_block(void *unused, SondeBlock *block)
{
    int64_t framing = SONDE_FILE_HEADER_BYTES + SONDE_BLOCK_HEADER_BYTES;
    int err = current.bytes + (int64_t)block->size > max_bytes - framing ? promote_next() : 0;

    if (!err)
        err = append(&current, block);
    return stop_on_failure(err ? err : append(&next, block));
}

static int start_next(int64_t now_ns)
{
    char wanted[PATH_MAX];
    if (snprintf(wanted, sizeof wanted, "%s.next", path) >= PATH_MAX)
        return -ENAMETOOLONG;

    /* A JVM that was killed may have left a file of that name. */
    int fd = sonde_file_create_unused(wanted, next_path);
    if (fd < 0)
        return fd;

    next = (File){fd, 0, now_ns};
    sonde_recorder_end_chunk();
    int err = sonde_file_write_header(next.fd);
    return err ? err : sonde_history_replay_present(append, &next);
}

void sonde_recording_tend(void)
{
    int64_t now_ns = sonde_recorder_elapsed_ns();

    if (current.fd >= 0 && now_ns - current.since_ns > max_age_ns - SONDE_SECOND)
        stop_on_failure(promote_next());
    if (current.fd >= 0 && next.fd < 0 &&
        (current.bytes > max_bytes / 2 || now_ns - current.since_ns > max_age_ns / 2))
        stop_on_failure(start_next(now_ns));
}

int sonde_recording_create(const char *pattern, SondeError *error)
{
    char created_path[PATH_MAX];
    int fd = sonde_snapshot_create(pattern, created_path, error);
    if (fd < 0)
        return fd;

    sonde_recording_end();
    current = (File){fd};
    memcpy(path, created_path, sizeof path);
    return 0;
}

void sonde_recording_begin(void)
{
    if (current.fd < 0)
        return;

    const SondeOptions *options = sonde_agent_options();
    max_bytes = MAX(sonde_options_number(options, "max-size", INT64_MAX), MIN_BYTES);
    max_age_ns = MAX(sonde_options_number(options, "max-age", INT64_MAX), MIN_AGE_NS);
    sonde_recorder_property("file", "%s", path);
    sonde_recorder_property("warning_file", "%s", "");
    if (sonde_history_replay(0, on_block, nullptr) == 0)
        sonde_history_follow(on_block, nullptr);
}

void sonde_recording_end(void)
{
    if (current.fd < 0)
        return;

    int err = sonde_file_write_end(current.fd);
    if (err)
        sonde_log("Could not finish “%s”: %s. What was written opens.", path, strerror(-err));
    close_files();
}
