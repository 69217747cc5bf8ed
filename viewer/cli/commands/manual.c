/* manual.c: writes sonde(1) from the tables that --help uses. */
#include <sonde/options.h>

#include "../arguments.h"

static void put(const char *macro, const char *text)
{
    printf("%s\\&", macro);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter >= 0x80)
            printf("\\[u%04X]", letter);
        else if (strchr("-\\'\n", *at))
            fputs(*at == '-'    ? "\\-"
                  : *at == '\\' ? "\\e"
                  : *at == '\'' ? "\\(aq"
                                : "\n\\&",
                  stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void put_options(const SondeViewOption *options, size_t n)
{
    for (size_t i = 0; options && i < n && options[i].name; i++) {
        g_autofree char *form =
            g_strconcat("--", options[i].name, options[i].argument ? " " : nullptr,
                        options[i].argument, nullptr);
        put(".TP\n.B ", form);
        put("", options[i].help);
    }
}

static void put_command(const SondeCliCommand *command)
{
    g_autofree char *usage = g_strjoin(" ", "sonde", command->name, command->usage, nullptr);
    g_autofree char *text = g_strconcat(command->summary, ". ", command->details, nullptr);
    g_autoptr(GArray) options = sonde_arguments_common(command);

    put(".SS ", usage);
    put("", text);
    if (command->takes & SONDE_TAKES_AGENT)
        put("", "It also takes the AGENT OPTIONS.");
    put_options((const SondeViewOption *)options->data, options->len);
    put(".PP\n.EX\n", command->examples);
    puts(".EE");
}

static gboolean run(SondeInvocation *call, GError **error)
{
    g_autoptr(GArray) of_agent = sonde_arguments_of_agent(
        &(SondeCliCommand){.takes = SONDE_TAKES_AGENT | SONDE_TAKES_LOCAL});

    puts(".TH SONDE 1 \"\" \"Sonde " SONDE_VERSION "\"\n.SH NAME\nsonde \\- profile Java programs");
    put(".SH SYNOPSIS\n.B sonde\n", "COMMAND [OPTION…]");
    put(".SH DESCRIPTION\n",
        "A TARGET is a pid, a unique part of a main class or name, HOST:PORT, or "
        "ssh://[USER@]HOST/PID-OR-NAME. A SOURCE is a TARGET or a file.");
    puts(".SH COMMANDS");
    for (const SondeCliCommand *const *command = sonde_cli_commands; *command; command++)
        if (!(*command)->is_internal)
            put_command(*command);
    put(".SH AGENT OPTIONS\n",
        "After -agentpath, write them as KEY or KEY=VALUE, with commas between.");
    put_options((const SondeViewOption *)of_agent->data, of_agent->len);
    put(".SH VIEWS\n", "“sonde report VIEW --help” shows the options of one.");
    for (const SondeView *const *view = sonde_views; *view; view++) {
        put(".TP\n.B ", (*view)->name);
        put("", (*view)->help);
    }
    put(".SH ENVIRONMENT\n.TP\n.B SONDE_SSH\n", "The command to run in place of ssh.");
    put(".TP\n.B SONDE_REMOTE\n", "The path of sonde at the far end of ssh:// and --via.");
    put(".SH EXIT STATUS\n", "0 done, 1 failed, 2 wrong usage, 3 a --fail-over limit was passed.");
    puts(".SH SEE ALSO\n.BR sonde\\-viewer (1),\nand the manual in share/doc/sonde.");
    return TRUE;
}

const SondeCliCommand sonde_cli_manual = {
    .name = "manual",
    .usage = "",
    .summary = "Print the man page's source",
    .examples = "sonde manual | man -l -",
    .run = run,
    .is_internal = true,
};
