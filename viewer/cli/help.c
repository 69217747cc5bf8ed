#include "arguments.h"

static void print_examples(FILE *out, const char *examples)
{
    g_auto(GStrv) lines = g_strsplit(examples, "\n", -1);

    fputs("\nExamples:\n", out);
    for (char **line = lines; *line && **line; line++)
        fprintf(out, "  %s\n", *line);
}

void sonde_help_overview(FILE *out)
{
    fputs("Usage: sonde COMMAND [OPTION…]\n\nProfiles Java programs.\n\nCommands:\n", out);
    for (const SondeCliCommand *const *command = sonde_cli_commands; *command; command++)
        if (!(*command)->is_internal)
            fprintf(out, "  %-12s %s\n", (*command)->name, (*command)->summary);
    fputs("\nA TARGET is a pid, a unique part of a main class or name, HOST:PORT, or\n"
          "ssh://[USER@]HOST/PID-OR-NAME. A SOURCE is a TARGET or a file.\n"
          "“sonde COMMAND --help” shows a command's options.\n",
          out);
    print_examples(out, "sonde run -o app.sonde -- java -jar app.jar\n"
                        "sonde report app.sonde methods --sort own_ns\n"
                        "sonde start Bootstrap cpu\n"
                        "sonde snapshot Bootstrap -o tomcat.sonde");
}

static void print_options(const char *heading, const SondeViewOption *options, size_t n)
{
    for (size_t i = 0; options && i < n && options[i].name; i++) {
        g_autofree char *form = g_strjoin(" ", options[i].name, options[i].argument, nullptr);
        if (i == 0)
            printf("\n%s:\n", heading);
        printf("  --%-22s %s\n", form, options[i].help);
    }
}

static void print_views(const SondeCliCommand *command)
{
    printf("\nViews (“sonde %s VIEW --help” shows the options of one):\n", command->name);
    for (const SondeView *const *view = sonde_views; *view; view++)
        printf("  %-16s %s\n", (*view)->name, (*view)->help);
}

void sonde_help_command(const SondeCliCommand *command, const SondeView *view)
{
    g_autoptr(GArray) common = sonde_arguments_common(command);
    g_autoptr(GArray) of_agent = sonde_arguments_of_agent(command);

    printf("Usage: sonde %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    if (command->details)
        printf("%s\n", command->details);
    if (view) {
        printf("\n%s: %s\n", view->name, view->help);
        print_options("Options of this view", view->options, SIZE_MAX);
    } else if (command->takes & SONDE_TAKES_VIEW) {
        print_views(command);
    }
    print_options("Modes and recording options", (SondeViewOption *)of_agent->data, of_agent->len);
    print_options("Options", (SondeViewOption *)common->data, common->len);
    print_examples(stdout, command->examples);
}
