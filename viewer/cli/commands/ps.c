#include <sonde/jvms.h>

#include "command.h"

static gboolean run(SondeInvocation *call, GError **error)
{
    g_autoptr(SondeTable) table = sonde_jvms_list();
    return sonde_cli_print(call, table, error);
}

const SondeCliCommand sonde_cli_ps = {
    .name = "ps",
    .usage = "[--format FORMAT]",
    .summary = "List the running JVMs, and whether the agent is in each",
    .examples = "sonde ps\n"
                "sonde ps --format json",
    .takes = SONDE_TAKES_FORMAT,
    .run = run,
};
