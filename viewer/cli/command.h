/* command.h: a command of `sonde` is a file in commands/ and a line in commands.def. */
#pragma once

#include <stdio.h>

#include <sonde/client.h>
#include <sonde/view.h>

enum {
    SONDE_EXIT_DONE,
    SONDE_EXIT_FAILED,
    SONDE_EXIT_USAGE,
    SONDE_EXIT_OVER_LIMIT
};

/* The groups of options that several commands take. */
typedef enum {
    SONDE_TAKES_TARGET = 1 << 0, /* --token-file, --via */
    SONDE_TAKES_FORMAT = 1 << 1, /* --format */
    SONDE_TAKES_ROWS = 1 << 2,   /* --limit, --depth, --sort */
    SONDE_TAKES_RANGE = 1 << 3,  /* --from, --to, --thread */
    SONDE_TAKES_OUTPUT = 1 << 4, /* -o, --force */
    SONDE_TAKES_VIEW = 1 << 5,   /* the last operand is a view, whose options are taken too */
    SONDE_TAKES_AGENT = 1 << 6,  /* the agent's options that may go over a connection */
    SONDE_TAKES_LOCAL = 1 << 7,  /* those that name a path or a port */
    SONDE_TAKES_COMMAND = 1 << 8 /* the first operand ends the options; signals are left alone */
} SondeTakes;

typedef struct SondeCliCommand SondeCliCommand;

/* A command line that has been checked against its command. */
typedef struct {
    const SondeCliCommand *command;
    const char *const *operands; /* ends with nullptr */
    int n_operands;
    SondeQuery *options; /* every option that was given, by its long name; a flag's value is "" */
    GPtrArray *agent_options;      /* "KEY" or "KEY=VALUE", in the order given */
    const SondeView *view;         /* with SONDE_TAKES_VIEW */
    GCancellable *cancel;          /* by Ctrl+C */
    const SondeProgress *progress; /* nullptr unless standard error is a terminal */
    int status;                    /* the exit status if `run` succeeds */
} SondeInvocation;

struct SondeCliCommand {
    const char *name;
    const char *usage;    /* "TARGET [MODE…]" */
    const char *summary;  /* one line, for the list of commands */
    const char *details;  /* may be nullptr */
    const char *examples; /* one to a line */
    int min_operands, max_operands;
    unsigned takes;                 /* SondeTakes */
    const SondeViewOption *options; /* its own; ends with a nullptr name; may be nullptr */
    /* A G_OPTION_ERROR, as from sonde_usage_error(), exits with 2, and any other with 1. */
    gboolean (*run)(SondeInvocation *call, GError **error);
    bool is_internal; /* for programs, and so in no list of commands */
};

extern const SondeCliCommand *const sonde_cli_commands[]; /* ends with nullptr */

static inline bool sonde_cli_flag(const SondeInvocation *call, const char *name)
{
    return sonde_query_get(call->options, name) != nullptr;
}

/* Writes "sonde: …" to standard error. */
void sonde_cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The JVM of that name, with the options of SONDE_TAKES_TARGET. */
SondeTarget sonde_cli_target(const SondeInvocation *call, const char *name);
SondeClient *sonde_cli_connect(SondeInvocation *call, const char *name, bool attach,
                               GError **error);

/* Gives a command to the agent of the first operand, and prints its answers, if it has any. */
gboolean sonde_cli_tell(SondeInvocation *call, const char *command, const char *const *arguments,
                        bool attach, GError **error);

gboolean sonde_cli_print_answers(SondeInvocation *call, const char *name, char **answers,
                                 GError **error);

/* Checks `agent_options` and adds the modes among the operands from `first` on. Returns them all
 * as the arguments of an agent's command, to be freed with g_strfreev(). */
char **sonde_cli_agent_arguments(SondeInvocation *call, int first, GError **error);

/* The same, with cpu if there is no mode among them. */
char **sonde_cli_recording_arguments(SondeInvocation *call, int first, GError **error);

/* Those arguments as the list that follows -agentpath, to be freed. */
char *sonde_cli_option_list(char **arguments);

/* Loads a file or fetches from a JVM, and prints the data's notes. */
SondeProfile *sonde_cli_open(SondeInvocation *call, const char *source, GError **error);

/* The options as a query on that profile, with the range of --from and --to. To be freed. */
SondeQuery *sonde_cli_query(const SondeInvocation *call, SondeProfile *profile, GError **error);

/* Prints to standard output, as --format, --limit, --depth and --sort ask. */
gboolean sonde_cli_print(SondeInvocation *call, SondeTable *table, GError **error);

/* The options that sonde_cli_compare() reads. */
// clang-format off
#define SONDE_COMPARE_OPTIONS                                                                      \
    {"normalize", nullptr, "Compare shares: scale every run to the total before"},                    \
    {"fail-over", "PERCENT", "Exit with 3 if the total grew by more than this, beyond the noise"}, \
    {"method", "METHOD", "Judge this method in place of the total"},                               \
    {"class", "CLASS", "Judge this class in place of the total"},                                  \
    {"figure", "COLUMN", "Judge this figure, such as own_ns"}
// clang-format on

/* Prints the difference in the call's view between two arrays of SondeProfile, and judges it. */
gboolean sonde_cli_compare(SondeInvocation *call, GPtrArray *before, GPtrArray *after,
                           GError **error);

/* The value of -o, which must have been given. */
const char *sonde_cli_output(const SondeInvocation *call, GError **error);

/* Check this first, so that a mistyped path does not load an agent into the JVM. */
bool sonde_cli_can_write(const char *path, bool overwrite, GError **error);

/* Whether weighed tables are cut to this many rows unless --limit says otherwise. */
#define SONDE_ROWS_ON_A_TERMINAL 50
bool sonde_cli_abridges(const SondeInvocation *call);
