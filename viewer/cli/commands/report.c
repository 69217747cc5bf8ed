#include "command.h"

static gboolean run(SondeInvocation *call, GError **error)
{
    g_autoptr(SondeProfile) profile = sonde_cli_open(call, call->operands[0], error);
    g_autoptr(SondeQuery) query = profile ? sonde_cli_query(call, profile, error) : nullptr;
    g_autoptr(SondeTable) table =
        query ? sonde_view_run(call->view, profile, query, call->cancel, error) : nullptr;

    return table && sonde_cli_print(call, table, error);
}

const SondeCliCommand sonde_cli_report = {
    .name = "report",
    .usage = "SOURCE VIEW",
    .summary = "Print a view of a file or a running JVM",
    .examples = "sonde report app.sonde methods --sort own_ns --limit 15\n"
                "sonde report 4242 tree --from -30s --thread 'http-*'\n"
                "sonde report app.sonde callers --method HashMap.get --format json",
    .min_operands = 2,
    .max_operands = 2,
    .takes = SONDE_TAKES_VIEW | SONDE_TAKES_TARGET | SONDE_TAKES_FORMAT | SONDE_TAKES_ROWS |
             SONDE_TAKES_RANGE,
    .run = run,
};
