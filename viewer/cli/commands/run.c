/* run.c: starts a command with the agent in its JVM. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib/gstdio.h>

#include <sonde/options.h>
#include <sonde/output.h>

#include "command.h"

static volatile sig_atomic_t child;

static char *replace_all(const char *text, const char *old, const char *new)
{
    GString *result = g_string_new(text);

    g_string_replace(result, old, new, 0);
    return g_string_free(result, FALSE);
}

static bool is_pattern(const char *path)
{
    return strstr(path, "%p") || strstr(path, "%t");
}

/* Absolute, since a script may change its folder before it starts the JVM. */
static char *file_option(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = replace_all(here, "%", "%%");
    g_autofree char *name = is_pattern(path) ? g_strdup(path) : replace_all(path, "%", "%%");

    return g_path_is_absolute(path) ? g_strconcat("file=", name, NULL)
                                    : g_strconcat("file=", folder, "/", name, NULL);
}

static char *agent_flag(SondeInvocation *call, const char *path, GError **error)
{
    g_ptr_array_add(call->agent_options, file_option(path));
    g_auto(GStrv) arguments = sonde_cli_agent_arguments(call, call->n_operands, error);
    g_autofree char *agent = arguments ? sonde_agent_path(error) : NULL;
    if (!agent)
        return NULL;

    SondeOptions options = {0};
    bool has_mode = false;
    for (char **argument = arguments; *argument; argument++)
        if (sonde_options_add(&options, *argument, NULL) == 0)
            has_mode |= options.items[options.n - 1].info->type == SONDE_OPTION_MODE;
    if (!has_mode)
        sonde_options_add(&options, "cpu", NULL);

    g_autofree char *list = sonde_options_format(&options);
    sonde_options_clear(&options);
    return g_strconcat("-agentpath:", agent, "=", list, NULL);
}

/* HotSpot splits the variable at white space outside quotes, and knows no escapes. */
static void add_tool_option(const char *flag)
{
    const char *before = g_getenv("JAVA_TOOL_OPTIONS");
    g_autofree char *quoted = replace_all(flag, "'", "'\"'\"'");
    g_autofree char *value = g_strdup_printf("'%s' %s", quoted, before ? before : "");

    g_setenv("JAVA_TOOL_OPTIONS", g_strchomp(value), TRUE);
}

/* `java` gets the flag itself, which spares its output the JVM's notice about the variable. */
static char **prepare_command(const char *const *words, const char *flag)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = g_path_get_basename(words[0]);

    g_strv_builder_add(builder, words[0]);
    if (g_str_equal(program, "java"))
        g_strv_builder_add(builder, flag);
    else
        add_tool_option(flag);
    g_strv_builder_addv(builder, (const char **)words + 1);
    return g_strv_builder_end(builder);
}

/* What the terminal sends has reached the child already. */
static void forward_signal(int number, siginfo_t *info, void *context)
{
    if (child > 0 && info->si_code != SI_KERNEL)
        kill(child, number);
}

static void forward_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

static gboolean execute(char **command, int *exit_status, GError **error)
{
    pid_t pid;
    int status, err = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);

    if (!err) {
        child = pid;
        forward_signals();
        err = waitpid(pid, &status, 0) < 0 ? errno : 0;
        child = 0;
    }
    if (err) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(err), "Could not run “%s”: %s.",
                    command[0], g_strerror(err));
        return FALSE;
    }
    *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return TRUE;
}

/* Checks the path. A file that is to be replaced moves to `*aside` until there is a new one. */
static gboolean make_room(const char *path, bool force, char **aside, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return sonde_usage_error(error, "“%s” is not a plain file. Name one with -o.", path);

    g_autoptr(SondeOutput) trial = sonde_output_open(path, force, error);
    if (!trial || !g_file_test(path, G_FILE_TEST_EXISTS))
        return trial != NULL;

    *aside = g_strdup_printf("%s.replaced-%d", path, getpid());
    return sonde_output_check(trial, g_rename(path, *aside) ? -errno : 0, error);
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const char *path = sonde_cli_output(call, error);
    g_autofree char *flag = path ? agent_flag(call, path, error) : NULL;
    g_autofree char *aside = NULL;
    if (!flag ||
        (!is_pattern(path) && !make_room(path, sonde_cli_flag(call, "force"), &aside, error)))
        return FALSE;

    g_auto(GStrv) command = prepare_command(call->operands, flag);
    gboolean ran = execute(command, &call->status, error);
    bool recorded = is_pattern(path) || g_file_test(path, G_FILE_TEST_EXISTS);

    if (aside && (recorded ? g_unlink(aside) : g_rename(aside, path)) != 0)
        sonde_cli_say("The earlier file is now “%s”.", aside);
    if (ran && !recorded) {
        sonde_cli_say("Nothing was recorded: the command started no JVM that loaded the agent.");
        call->status = call->status ? call->status : SONDE_EXIT_FAILED;
    } else if (ran && call->progress) {
        sonde_cli_say("Saved “%s”.", path);
    }
    return ran;
}

const SondeCliCommand sonde_cli_run = {
    .name = "run",
    .usage = "[--MODE…] -o FILE -- COMMAND…",
    .summary = "Profile a command from its start to its end",
    .details = "Its input, output and exit status pass through. Without a mode, it records cpu.\n"
               "If a script starts several JVMs, each gets a numbered file; or put %p in FILE.",
    .examples = "sonde run -o app.sonde -- java -jar app.jar\n"
                "sonde run --cpu --interval 1ms -o 'tests-%p.sonde' -- mvn test",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_COMMAND | SONDE_TAKES_AGENT | SONDE_TAKES_LOCAL | SONDE_TAKES_OUTPUT,
    .run = run,
};
