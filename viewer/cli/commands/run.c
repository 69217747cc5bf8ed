/* run.c: starts a command with the agent in its JVM. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib/gstdio.h>

#include <sonde/output.h>

#include "../paths.h"

static volatile sig_atomic_t child;

static char *agent_flag(SondeInvocation *call, const char *pattern, GError **error)
{
    sonde_cli_anchor_paths(call);
    g_ptr_array_add(call->agent_options, g_strconcat("file=", pattern, nullptr));
    g_auto(GStrv) arguments = sonde_cli_recording_arguments(call, call->n_operands, error);
    g_autofree char *agent = arguments ? sonde_agent_path(error) : nullptr;
    g_autofree char *list = agent ? sonde_cli_option_list(arguments) : nullptr;

    return list ? g_strconcat("-agentpath:", agent, "=", list, nullptr) : nullptr;
}

static void add_tool_option(const char *flag, char ***environment)
{
    const char *before = g_getenv("JAVA_TOOL_OPTIONS");
    g_autofree char *quoted = sonde_tool_option_quote(flag);
    g_autofree char *value = g_strdup_printf("%s %s", quoted, before ? before : "");

    *environment = g_environ_setenv(*environment, "JAVA_TOOL_OPTIONS", g_strchomp(value), TRUE);
}

/* `java` gets the flag itself, which spares its output the JVM's notice about the variable. */
static char **prepare_command(const char *const *words, const char *flag, bool children,
                              char ***environment)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = g_path_get_basename(words[0]);

    g_strv_builder_add(builder, words[0]);
    if (g_str_equal(program, "java") && !children)
        g_strv_builder_add(builder, flag);
    else
        add_tool_option(flag, environment);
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
        sigaction(numbers[i], &action, nullptr);
}

static gboolean execute(char **command, char **environment, int *exit_status, GError **error)
{
    pid_t pid;
    int status, err = posix_spawnp(&pid, command[0], nullptr, nullptr, command, environment);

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
        return trial != nullptr;

    *aside = g_strdup_printf("%s.replaced-%d", path, getpid());
    return sonde_output_check(trial, g_rename(path, *aside) ? -errno : 0, error);
}

/* Returns whether the command added any file to those that there were. */
static bool announce_files(const SondeInvocation *call, const char *pattern, GHashTable *before)
{
    g_autoptr(GHashTable) after = sonde_cli_find_files(pattern);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(after), (GCompareFunc)strcmp);
    bool any = false;

    for (const GList *path = paths; path; path = path->next) {
        if (g_hash_table_contains(before, path->data))
            continue;
        any = true;
        if (call->progress)
            sonde_cli_say("Saved “%s”.", (const char *)path->data);
    }
    return any;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const char *path = sonde_cli_output(call, error);
    if (!path)
        return FALSE;

    bool children = sonde_cli_flag(call, "children");
    g_autofree char *pattern =
        children ? sonde_cli_pattern_for_each(path, error) : sonde_cli_pattern(path);
    g_autofree char *flag = pattern ? agent_flag(call, pattern, error) : nullptr;
    g_autofree char *aside = nullptr;
    bool is_one = !children && !sonde_cli_is_pattern(path);
    if (!flag || (is_one && !make_room(path, sonde_cli_flag(call, "force"), &aside, error)))
        return FALSE;

    g_autoptr(GHashTable) before = sonde_cli_find_files(pattern);
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) command = prepare_command(call->operands, flag, children, &environment);
    gboolean ran = execute(command, environment, &call->status, error);
    bool recorded = announce_files(call, pattern, before);

    if (aside && (recorded ? g_unlink(aside) : g_rename(aside, path)) != 0)
        sonde_cli_say("The earlier file is now “%s”.", aside);
    /* With %n alone, a name that was taken leads to a numbered file, which is not found here. */
    if (ran && !recorded && (strstr(pattern, "%p") || !g_hash_table_size(before))) {
        sonde_cli_say("Nothing was recorded: the command started no JVM that %s.",
                      sonde_cli_flag(call, "only") ? "--only selects" : "loaded the agent");
        call->status = call->status ? call->status : SONDE_EXIT_FAILED;
    }
    return ran;
}

static const SondeViewOption options[] = {
    {"children", nullptr, "Every JVM that the command starts, a file each; -o may name a folder"},
    {nullptr},
};

const SondeCliCommand sonde_cli_run = {
    .name = "run",
    .usage = "[--MODE…] -o FILE -- COMMAND…",
    .summary = "Profile a command from its start to its end",
    .details = "Its input, output and exit status pass through. Without a mode, it records cpu.\n"
               "In FILE, %p is the pid, %n the main class and %t the time.",
    .examples = "sonde run -o app.sonde -- java -jar app.jar\n"
                "sonde run --children --only surefire -o profiles/ -- mvn test",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_COMMAND | SONDE_TAKES_AGENT | SONDE_TAKES_LOCAL | SONDE_TAKES_OUTPUT,
    .options = options,
    .run = run,
};
