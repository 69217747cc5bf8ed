/* pipe.c: a link through any command that runs a shell on the far side.
 *
 * The shell gets its script on standard input, because ssh splits its arguments again and
 * `kubectl exec` does not. It may read ahead, so nothing follows until the relay has spoken. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "../local/fd.h"
#include "../wait.h"
#include "remote.h"

#define SCHEME "ssh://"
/* Login scripts may print before the relay does. */
#define MAX_NOISE_BYTES (64 << 10)

static gboolean refuse(GError **error, const char *name)
{
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "“%s” is not valid. Write ssh://[USER@]HOST[:PORT]/PID-OR-NAME.", name);
    return FALSE;
}

static gboolean add_words(GStrvBuilder *words, const char *command, GError **error)
{
    g_auto(GStrv) parsed = nullptr;

    if (!g_shell_parse_argv(command, nullptr, &parsed, error)) {
        g_prefix_error(error, "The command “%s” is not valid: ", command);
        return FALSE;
    }
    g_strv_builder_addv(words, (const char **)parsed);
    return TRUE;
}

static gboolean add_ssh(GStrvBuilder *words, const char *name, const char **jvm, GError **error)
{
    const char *slash = strchrnul(name + strlen(SCHEME), '/');
    g_autofree char *server = g_strndup(name, slash - name);
    g_autofree char *user = nullptr;
    g_autofree char *host = nullptr;
    int port;

    /* ssh would take a name that starts with a dash for an option. */
    if (!g_uri_split(server, G_URI_FLAGS_NONE, nullptr, &user, &host, &port, nullptr, nullptr,
                     nullptr, nullptr) ||
        !host || !*host || *host == '-' || (user && (!*user || *user == '-')))
        return refuse(error, name);
    *jvm = slash + (*slash == '/');

    const char *ssh = g_getenv("SONDE_SSH");
    if (!add_words(words, ssh ? ssh : "ssh", error))
        return FALSE;
    g_strv_builder_add_many(words, "-T", "-oServerAliveInterval=10", nullptr);
    g_autofree char *port_text = g_strdup_printf("%d", port);
    if (port > 0)
        g_strv_builder_add_many(words, "-p", port_text, nullptr);
    g_autofree char *login = user ? g_strconcat(user, "@", host, nullptr) : g_strdup(host);
    g_strv_builder_add(words, login);
    return TRUE;
}

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

/* The far side's Sonde is where SONDE_REMOTE says, on its PATH, or where this one is. */
static GString *write_script(const SondeTarget *target, const char *jvm)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/usr/bin/sonde");
    const char *program = g_getenv("SONDE_REMOTE");
    GString *script = g_string_new("set --");

    append_word(script, folder);
    g_string_append(script, "; PATH=$PATH:$1; exec");
    append_word(script, program ? program : "sonde");
    g_string_append(script, target->attach ? " relay --attach" : " relay");
    if (target->options) {
        g_string_append(script, " --options");
        append_word(script, target->options);
    }
    g_string_append(script, " --");
    append_word(script, jvm);
    return g_string_append_c(script, '\n');
}

/* Ctrl-C reaches the whole process group, and a recording still has to come through. */
static void ignore_interrupt(void *unused)
{
    signal(SIGINT, SIG_IGN);
}

static GSubprocess *spawn(char **words, int *fd, int complaints, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    int ends[2];

    if (complaints < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Could not run “%s”: %s.", words[0],
                    g_strerror(errno));
        return nullptr;
    }
    *fd = ends[0];
    g_subprocess_launcher_take_stdin_fd(launcher, dup(ends[1]));
    g_subprocess_launcher_take_stdout_fd(launcher, ends[1]);
    g_subprocess_launcher_take_stderr_fd(launcher, dup(complaints));
    g_subprocess_launcher_set_child_setup(launcher, ignore_interrupt, nullptr, nullptr);
    return g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
}

/* Returns the relay's first line; or nullptr, with no error if it never came. There is no deadline,
 * since the user may be typing a password. */
static char *read_greeting(int fd, GCancellable *cancel, GError **error)
{
    g_autoptr(GString) line = g_string_new(nullptr);
    char byte;

    for (int n = 0; n < MAX_NOISE_BYTES; n++) {
        if (!sonde_wait_for(fd, G_IO_IN, SONDE_NO_DEADLINE, cancel, error) ||
            read(fd, &byte, 1) != 1)
            break;
        if (byte != '\n')
            g_string_append_c(line, byte);
        else if (g_str_has_prefix(line->str, SONDE_RELAY_READY) ||
                 g_str_has_prefix(line->str, SONDE_RELAY_FAILED))
            return g_strdup(line->str);
        else
            g_string_truncate(line, 0);
    }
    return nullptr;
}

static void explain_silence(const char *program, int complaints, GError **error)
{
    char text[2048] = "";
    off_t size = lseek(complaints, 0, SEEK_END);

    if (pread(complaints, text, sizeof text - 1, MAX(size - (off_t)sizeof text + 1, 0)) < 0)
        *text = '\0';
    g_autofree char *said = g_strstrip(g_strdelimit(g_utf8_make_valid(text, -1), "\r\033", ' '));
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE,
                "“%s” did not reach Sonde on the other side. It must pass standard input to a "
                "shell there, with “sonde” on its PATH or where SONDE_REMOTE says.%s%s",
                program, *said ? "\n" : "", said);
}

static gboolean accept_greeting(const char *line, SondeLink *link, GError **error)
{
    if (g_str_has_prefix(line, SONDE_RELAY_READY)) {
        char *rest;
        link->pid = (int)g_ascii_strtoll(line + strlen(SONDE_RELAY_READY), &rest, 10);
        link->attached = g_str_equal(rest, " attached");
        return TRUE;
    }

    char *rest;
    int code = (int)g_ascii_strtoll(line + strlen(SONDE_RELAY_FAILED), &rest, 10);
    g_autofree char *bytes = g_strcompress(rest);
    g_autofree char *message = g_strchug(g_utf8_make_valid(bytes, -1));
    g_set_error_literal(error, G_IO_ERROR, code, message);
    return FALSE;
}

static gboolean run_relay(char **words, const GString *script, SondeLink *link,
                          GCancellable *cancel, GError **error)
{
    SONDE_AUTO_FD int complaints = memfd_create("complaints", MFD_CLOEXEC);
    SONDE_AUTO_FD int fd = -1;
    g_autoptr(GSubprocess) child = spawn(words, &fd, complaints, error);
    if (!child)
        return FALSE;

    g_autoptr(GError) problem = nullptr;
    send(fd, script->str, script->len, MSG_NOSIGNAL); /* a failure shows as silence */
    g_autofree char *greeting = read_greeting(fd, cancel, &problem);
    if (greeting && accept_greeting(greeting, link, &problem)) {
        link->fd = g_steal_fd(&fd);
        return TRUE;
    }

    if (!problem)
        explain_silence(words[0], complaints, &problem);
    g_subprocess_send_signal(child, SIGTERM);
    g_propagate_error(error, g_steal_pointer(&problem));
    return FALSE;
}

gboolean sonde_link_open_pipe(const SondeTarget *target, SondeLink *link, GCancellable *cancel,
                              GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *jvm = target->name;

    if (g_str_has_prefix(target->name, SCHEME) && !add_ssh(builder, target->name, &jvm, error))
        return FALSE;
    /* After ssh, this runs on the server: `sudo -n`, or `docker exec -i NAME`. */
    if (target->via && jvm != target->name)
        g_strv_builder_add(builder, target->via);
    else if (target->via && !add_words(builder, target->via, error))
        return FALSE;
    g_strv_builder_add(builder, "sh");

    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GString) script = write_script(target, jvm);
    return run_relay(words, script, link, cancel, error);
}
