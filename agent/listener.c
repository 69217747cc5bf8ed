#include "listener.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "agent.h"
#include "recorder.h"
#include "server.h"

#define PREFIX "/tmp/.sonde-"
#define UPKEEP_MS 20000
#define ABANDONED_AFTER_SECONDS 10

static uv_pipe_t *listener;
static uv_timer_t upkeep;
static char folder[64];

static struct sockaddr_un path_in(const char *parent, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%.80s/%s", parent, name);
    return address;
}

static bool remove_folder(const char *path)
{
    unlink(path_in(path, "socket").sun_path);
    unlink(path_in(path, "name").sun_path);
    return rmdir(path) == 0;
}

/* Left by a JVM that was killed. Its pid proves nothing: containers may share /tmp. */
static bool is_abandoned(const char *path)
{
    struct stat status;
    if (lstat(path, &status) || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        time(nullptr) - status.st_mtime < ABANDONED_AFTER_SECONDS)
        return false;

    struct sockaddr_un address = path_in(path, "socket");
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    bool dead = connect(fd, (struct sockaddr *)&address, sizeof address) && errno == ECONNREFUSED;
    close(fd);
    return dead;
}

static void sweep(void)
{
    char pattern[64];
    glob_t found;

    snprintf(pattern, sizeof pattern, PREFIX "%u-*", geteuid());
    if (glob(pattern, GLOB_NOSORT, nullptr, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (is_abandoned(found.gl_pathv[i]))
            remove_folder(found.gl_pathv[i]);
    globfree(&found);
}

static int make_folder(void)
{
    int length = snprintf(folder, sizeof folder, PREFIX "%u-%d", geteuid(), getpid());

    if (mkdir(folder, 0700) == 0 ||
        (is_abandoned(folder) && remove_folder(folder) && mkdir(folder, 0700) == 0))
        return 0;
    snprintf(folder + length, sizeof folder - length, "-XXXXXX");
    return mkdtemp(folder) ? 0 : -errno;
}

static void write_name(void)
{
    const char *name = sonde_recorder_get_property("name");
    int fd = name ? open(path_in(folder, "name").sun_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                         0600)
                  : -1;
    if (fd >= 0) {
        sonde_write_all(fd, name, strlen(name));
        close(fd);
    }
}

static bool is_owner_or_root(SondeChannel *channel)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    return getsockopt(sonde_channel_fd(channel), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void on_connection(uv_stream_t *stream, int status)
{
    if (status == 0)
        sonde_server_accept(stream, is_owner_or_root);
}

/* Cleaners of /tmp remove old files, whoever uses them. */
static void on_upkeep(uv_timer_t *timer)
{
    static bool swept;

    if (!swept)
        sweep();
    swept = true;
    if (!listener || access(path_in(folder, "socket").sun_path, F_OK) != 0) {
        sonde_listener_close();
        sonde_listener_open(nullptr);
    }
}

static void close_socket(void)
{
    uv_close((uv_handle_t *)listener, (uv_close_cb)free);
    listener = nullptr;
    remove_folder(folder);
}

static int open_socket(void)
{
    int err = make_folder();
    if (err)
        return err;
    if (!(listener = malloc(sizeof *listener))) {
        remove_folder(folder);
        return -ENOMEM;
    }

    write_name();
    uv_pipe_init(sonde_agent_loop(), listener, 0);
    if ((err = uv_pipe_bind(listener, path_in(folder, "socket").sun_path)) ||
        (err = uv_listen((uv_stream_t *)listener, 64, on_connection)))
        close_socket();
    return err;
}

int sonde_listener_open(SondeError *error)
{
    if (listener) {
        write_name();
        return 0;
    }
    if (!upkeep.loop)
        uv_timer_init(sonde_agent_loop(), &upkeep);
    uv_timer_start(&upkeep, on_upkeep, UPKEEP_MS, UPKEEP_MS);

    int err = open_socket();
    return err ? sonde_fail(error, err,
                            "Could not listen in /tmp: %s. No client can connect until "
                            "the JVM can write there.",
                            strerror(-err))
               : 0;
}

void sonde_listener_close(void)
{
    if (upkeep.loop)
        uv_timer_stop(&upkeep);
    if (listener)
        close_socket();
}
