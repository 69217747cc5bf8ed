#include <locale.h>

#include <sonde/print.h>
#include <sonde/text.h>

#include "arguments.h"
#include "terminal.h"

#define COMMAND(name) extern const SondeCliCommand sonde_cli_##name;
#include "commands.def"
#undef COMMAND

const SondeCliCommand *const sonde_cli_commands[] = {
#define COMMAND(name) &sonde_cli_##name,
#include "commands.def"
#undef COMMAND
    nullptr};

static const SondeCliCommand *find_command(const char *name, GError **error)
{
    const char *nearest = sonde_cli_commands[0]->name;

    for (const SondeCliCommand *const *command = sonde_cli_commands; *command; command++) {
        if (g_str_equal((*command)->name, name))
            return *command;
        if (sonde_edit_distance(name, (*command)->name) < sonde_edit_distance(name, nearest))
            nearest = (*command)->name;
    }
    sonde_usage_error(
        error, "There is no command “%s”. The nearest is “%s”; “sonde --help” lists them all.",
        name, nearest);
    return nullptr;
}

static gboolean invoke(const char *name, char **words, int *status, GError **error)
{
    g_autoptr(SondeQuery) options = sonde_query_new();
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(GPtrArray) agent_options = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GCancellable) cancel = g_cancellable_new();
    SondeInvocation call = {find_command(name, error), .options = options,
                            .agent_options = agent_options, .cancel = cancel,
                            .progress = sonde_terminal_progress()};

    if (!call.command || !sonde_arguments_parse(&call, words, operands, error))
        return FALSE;
    if (sonde_cli_flag(&call, "help")) {
        sonde_help_command(call.command, call.view);
        return TRUE;
    }
    /* A wrong format is found before the command has had its effect. */
    if (call.command->takes & SONDE_TAKES_FORMAT &&
        sonde_query_choice(options, "format", sonde_print_formats, error) < 0)
        return FALSE;
    if (!(call.command->takes & SONDE_TAKES_COMMAND))
        sonde_terminal_cancel_on_signal(cancel);

    gboolean done = call.command->run(&call, error);
    sonde_terminal_erase_progress();
    *status = call.status;
    return done;
}

static gboolean dispatch(char **words, int *status, GError **error)
{
    static const char *const ways_to_ask[] = {"help", "--help", "-h", nullptr};

    if (!words[0]) {
        sonde_help_overview(stderr);
        *status = SONDE_EXIT_USAGE;
    } else if (g_str_equal(words[0], "--version")) {
        puts("sonde " SONDE_VERSION);
    } else if (!g_strv_contains(ways_to_ask, words[0])) {
        return invoke(words[0], words + 1, status, error);
    } else if (words[1]) {
        return invoke(words[1], (char *[]){"--help", words[2], nullptr}, status, error);
    } else {
        sonde_help_overview(stdout);
    }
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = nullptr;
    int status = SONDE_EXIT_DONE;

    setlocale(LC_CTYPE, "");
    if (dispatch(argv + 1, &status, &error) && sonde_print_finish(stdout, &error))
        return status;

    /* A reader such as `head` has had enough. */
    bool unread = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE) && ferror(stdout);
    if (!unread)
        sonde_cli_say("%s", error->message);
    sonde_terminal_reraise();
    return error->domain == G_OPTION_ERROR ? SONDE_EXIT_USAGE : SONDE_EXIT_FAILED;
}
