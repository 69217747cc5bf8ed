#include "hotspot.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <sonde/base.h>

#include "../wait.h"
#include "inside.h"

#define LISTENER_PATIENCE_NS (10 * SONDE_SECOND)
#define LOAD_PATIENCE_NS (60 * SONDE_SECOND) /* it may have to wait for a long collection */
#define MAX_ARGUMENT_BYTES 1024

static int dial(const SondeProcess *process, int tmp)
{
    g_autofree char *name = g_strdup_printf(".java_pid%d", process->inner_pid);

    sonde_process_enter(process);
    int fd = sonde_process_connect(process->pid, tmp, name);
    sonde_process_leave();
    return fd;
}

/* The JVM heeds the file only if its own user made it. Without it, SIGQUIT prints the threads. */
static int create_trigger(const SondeProcess *process, int folder, const char *name)
{
    struct stat info;

    sonde_process_enter(process);
    SONDE_AUTO_FD int fd =
        openat(folder, name, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    sonde_process_leave();
    return fd >= 0 && fstat(fd, &info) == 0 && info.st_uid == process->uid ? g_steal_fd(&fd) : -1;
}

static bool is_alive(int pid)
{
    SondeProcess process;
    return sonde_process_read(pid, &process) && process.state != 'Z';
}

static int signal_and_dial(const SondeProcess *process, int tmp, int trigger, GCancellable *cancel,
                           GError **error)
{
    int64_t start_ns = sonde_now_ns();
    bool signalled = false;

    while (sonde_now_ns() - start_ns < LISTENER_PATIENCE_NS && is_alive(process->pid)) {
        /* Of two clients that come at once, only the one with the lock signals. */
        bool ours = !signalled && (flock(trigger, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
        int fd = dial(process, tmp);
        if (fd >= 0)
            return fd;
        if (ours && kill(process->pid, SIGQUIT))
            break;
        signalled |= ours;
        if (!sonde_wait_backoff(start_ns, cancel, error))
            return -1;
    }
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
        is_alive(process->pid)
            ? "Process %d did not answer the request to attach. It may be hung, or its /tmp "
              "may be read-only. Try again, or start it with -agentpath."
            : "Process %d has ended.",
        process->pid);
    return -1;
}

static int start_listener(const SondeProcess *process, int tmp, GCancellable *cancel,
                          GError **error)
{
    g_autofree char *name = g_strdup_printf(".attach_pid%d", process->inner_pid);
    g_autofree char *cwd_path = g_strdup_printf("/proc/%d/cwd", process->pid);
    SONDE_AUTO_FD int cwd = open(cwd_path, O_PATH | O_DIRECTORY | O_CLOEXEC);

    int folder = tmp;
    SONDE_AUTO_FD int trigger = create_trigger(process, folder, name);
    /* The listener's socket goes to /tmp, wherever the trigger is. */
    if (trigger < 0 && errno != EROFS)
        trigger = create_trigger(process, folder = cwd, name);
    if (trigger < 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    "Process %d cannot write to its /tmp, which attaching needs. Give it a "
                    "writable /tmp.",
                    process->pid);
        return -1;
    }

    int fd = signal_and_dial(process, tmp, trigger, cancel, error);
    unlinkat(folder, name, 0);
    return fd;
}

static bool handles_sigquit(const SondeProcess *process)
{
    uint64_t bit = UINT64_C(1) << (SIGQUIT - 1);
    return process->caught_signals & bit && !(process->ignored_signals & bit);
}

int sonde_hotspot_connect(const SondeJvm *jvm, GCancellable *cancel, GError **error)
{
    const SondeProcess *process = &jvm->process;
    SONDE_AUTO_FD int tmp = sonde_process_open(process->pid, "/tmp", O_PATH | O_DIRECTORY);

    /* Under -Xrs the listener runs from the start, and the signal would end the process. */
    int fd = dial(process, tmp);
    if (fd >= 0)
        return fd;

    if (!handles_sigquit(process) || sonde_jvm_reduces_signals(jvm)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    "Process %d runs with -Xrs or does not handle SIGQUIT, and its socket "
                    "/tmp/.java_pid%d is gone, so it was not signalled. Restart it without -Xrs, "
                    "or with -agentpath.",
                    process->pid, process->inner_pid);
        return -1;
    }
    return start_listener(process, tmp, cancel, error);
}

/* Reads the listener's answer to `load`, whose form differs between JDK 8, 9 and 21. */
static gboolean hotspot_check_reply(const char *reply, int pid, GError **error)
{
    const char *body = strchr(reply, '\n');
    body = body ? body + 1 : "";
    const char *code = body + (g_str_has_prefix(body, "return code: ") ? 13 : 0);
    char *end;
    gint64 result = g_ascii_strtoll(code, &end, 10);

    if (g_str_has_prefix(reply, "0\n") && end > code && result == 0)
        return TRUE;

    g_autofree char *cause = g_strstrip(g_strdelimit(g_utf8_make_valid(body, -1), "\n", ' '));
    if (!*reply)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "Process %d hung up. It has ended, or admits only its own user and group: run "
                    "Sonde as those, or as root.",
                    pid);
    else if (end > code && result == EAGAIN)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_BUSY,
                    "Process %d is still starting, or is ending. Try again in a moment.", pid);
    else if (end > code)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    "The agent could not start in process %d. That process's standard error says "
                    "why.",
                    pid);
    else if (strstr(cause, "GLIBC_"))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    "Process %d has an older C library than this agent was built for. Build Sonde "
                    "on a system as old as that one. (%s)",
                    pid, cause);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    "Process %d did not load the agent. Start it with -agentpath instead. (%s)",
                    pid, *cause ? cause : "It gave no reason.");
    return FALSE;
}

gboolean sonde_hotspot_load(int fd, int pid, const char *library, const char *options,
                            GCancellable *cancel, GError **error)
{
    /* The protocol's version, the command, and always three arguments. */
    const char *words[] = {"1", "load", library, "true", options};
    g_autoptr(GString) request = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strlen(words[i]) > MAX_ARGUMENT_BYTES) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                        "A JVM takes at most %d bytes of options when attaching. Attach first, "
                        "and give the rest to “sonde start”.",
                        MAX_ARGUMENT_BYTES);
            return FALSE;
        }
        g_string_append_len(request, words[i], (gssize)strlen(words[i]) + 1);
    }
    send(fd, request->str, request->len, MSG_NOSIGNAL); /* a failure shows as an empty reply */

    char reply[4096];
    size_t size = 0;
    int64_t deadline_ns = sonde_now_ns() + LOAD_PATIENCE_NS;
    for (ssize_t n = 1; n > 0 && size < sizeof reply - 1; size += MAX(n, 0)) {
        if (!sonde_wait_for(fd, G_IO_IN, deadline_ns, cancel, error)) {
            g_prefix_error(error, "Loading the agent into process %d: ", pid);
            return FALSE;
        }
        n = read(fd, reply + size, sizeof reply - 1 - size);
    }
    reply[size] = '\0';
    return hotspot_check_reply(reply, pid, error);
}
