#include "command.h"

static const char *const kinds[] = {"performance", "memory", "hprof", nullptr};

static gboolean run(SondeInvocation *call, GError **error)
{
    int kind = sonde_query_choice(call->options, "kind", kinds, error);
    if (kind < 0)
        return FALSE;

    const char *flags[3] = {nullptr};
    size_t n_flags = 0;
    if (sonde_cli_flag(call, "redact"))
        flags[n_flags++] = "redact";
    if (sonde_cli_flag(call, "fork"))
        flags[n_flags++] = "fork";
    if (n_flags && !g_str_equal(kinds[kind], "memory"))
        return sonde_usage_error(
            error, "--%s needs --kind memory. For other tools, export that snapshot --to hprof.",
            flags[0]);

    SondeSnapshotRequest request = {
        .arguments = flags,
        .kind = kinds[kind],
        .name = sonde_query_get(call->options, "name"),
        .path = sonde_cli_output(call, error),
        .overwrite = sonde_cli_flag(call, "force"),
        .progress = call->progress,
    };
    if (!request.path || !sonde_cli_can_write(request.path, request.overwrite, error))
        return FALSE;

    g_autoptr(SondeClient) client = sonde_cli_connect(call, call->operands[0], true, error);
    if (!client || !sonde_client_save(client, &request, call->cancel, error))
        return FALSE;
    if (call->progress)
        sonde_cli_say("Saved “%s”.", request.path);
    return TRUE;
}

static const SondeViewOption options[] = {
    {"kind", "KIND", "performance (the default), memory or hprof"},
    {"name", "TEXT", "A name to show for the snapshot"},
    {"redact", nullptr, "With memory: keep structure and sizes, but no texts or values"},
    {"fork", nullptr, "With memory: fork even without room to copy the heap; never use the dumper"},
    {nullptr},
};

const SondeCliCommand sonde_cli_snapshot = {
    .name = "snapshot",
    .usage = "TARGET [--kind KIND] [--name TEXT] -o FILE",
    .summary = "Save what a JVM has recorded, or its heap, on this machine",
    .examples = "sonde snapshot 4242 --name 'before the cache' -o before.sonde\n"
                "sonde snapshot Bootstrap --kind memory -o heap.sonde",
    .min_operands = 1,
    .max_operands = 1,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_OUTPUT,
    .options = options,
    .run = run,
};
