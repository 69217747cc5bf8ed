/* control.c: the commands that steer a running agent. */
#include "command.h"

/* Gives the agent its command of the same name, with the modes and options that were typed. */
static gboolean pass_on(SondeInvocation *call, GError **error)
{
    const char *name = call->command->name;
    bool starts = g_str_equal(name, "start");
    g_auto(GStrv) arguments = sonde_cli_agent_arguments(call, 1, error);

    if (arguments && starts && !*arguments)
        return sonde_usage_error(error, "Say what to record, as in “sonde start %s cpu”.",
                                 call->operands[0]);
    if (sonde_cli_flag(call, "exit"))
        name = "exit";
    return arguments && sonde_cli_tell(call, name, (const char *const *)arguments, starts, error);
}

const SondeCliCommand sonde_cli_start = {
    .name = "start",
    .usage = "TARGET MODE…",
    .summary = "Begin recording in a running JVM",
    .details = "The agent is loaded if it is not there. A mode is written with or without “--”.",
    .examples = "sonde start 4242 cpu\n"
                "sonde start Bootstrap cpu --interval 1ms",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_AGENT | SONDE_TAKES_FORMAT,
    .run = pass_on,
};

static const SondeViewOption stop_options[] = {
    {"exit", nullptr, "Finish the recording, and then end the application with System.exit(0)"},
    {nullptr},
};

const SondeCliCommand sonde_cli_stop = {
    .name = "stop",
    .usage = "TARGET [MODE…]",
    .summary = "End recording, of some modes or of all",
    .details = "What was recorded stays in the agent, for “report” and “snapshot”.",
    .examples = "sonde stop 4242\n"
                "sonde stop Bootstrap cpu",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_FORMAT,
    .options = stop_options,
    .run = pass_on,
};

#define SIMPLE_COMMAND(id, text)                                                                   \
    const SondeCliCommand sonde_cli_##id = {                                                       \
        .name = #id,                                                                               \
        .usage = "TARGET",                                                                         \
        .summary = (text),                                                                         \
        .examples = "sonde " #id " 4242\nsonde " #id " Bootstrap",                                 \
        .min_operands = 1,                                                                         \
        .max_operands = 1,                                                                         \
        .takes = SONDE_TAKES_TARGET | SONDE_TAKES_FORMAT,                                          \
        .run = pass_on,                                                                            \
    }

SIMPLE_COMMAND(pause, "Record nothing until resumed");
SIMPLE_COMMAND(resume, "Go on recording after a pause");
SIMPLE_COMMAND(reset, "Forget what was recorded, and go on");
SIMPLE_COMMAND(status, "Show what an agent is recording");
SIMPLE_COMMAND(gc, "Run a garbage collection");
SIMPLE_COMMAND(detach, "Stop the agent and drop its data; the application runs on");
