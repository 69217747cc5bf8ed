/* arguments.h: from the words of a command line to an invocation, and the help that lists them. */
#pragma once

#include "command.h"

/* The options that a command takes, as SondeViewOption, without those of views and of the agent. */
GArray *sonde_arguments_common(const SondeCliCommand *command);
/* The agent's options that it takes. */
GArray *sonde_arguments_of_agent(const SondeCliCommand *command);
/* All of them, the agent's first. Until the view is known, those of all views. */
GArray *sonde_arguments_valid(const SondeInvocation *call);

/* Fills in the invocation from the words after the command's name. `operands` receives them.
 * With --help, the option "help" is set and nothing needs to be complete. */
gboolean sonde_arguments_parse(SondeInvocation *call, char **words, GPtrArray *operands,
                               GError **error);

void sonde_help_overview(FILE *out);
/* `view` may be nullptr. */
void sonde_help_command(const SondeCliCommand *command, const SondeView *view);
