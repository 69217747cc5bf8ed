#include <unistd.h>

#include <sonde/call-graph.h>
#include <sonde/export.h>
#include <sonde/stacks.h>

#include "command.h"

/* Here --to is the format, so --until ends the range. */
static const SondeExporter *take_format(SondeQuery *options, GError **error)
{
    const char *name = sonde_query_get(options, "to");
    const SondeExporter *exporter = name ? sonde_exporter_find(name, error) : nullptr;

    if (!name)
        sonde_usage_error(error, "Name a format, as in “--to collapsed”.");
    sonde_query_set(options, "to", nullptr);
    return exporter;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const SondeExporter *exporter = take_format(call->options, error);
    const char *path = sonde_query_get(call->options, "output");
    bool to_file = path && !g_str_equal(path, "-");

    if (!exporter)
        return FALSE;
    if (!to_file && exporter->binary && isatty(STDOUT_FILENO))
        return sonde_usage_error(error, "%s is binary. Name a file with -o.", exporter->name);

    g_autoptr(SondeProfile) profile = sonde_cli_open(call, call->operands[0], error);
    g_autoptr(SondeQuery) query = profile ? sonde_cli_query(call, profile, error) : nullptr;
    if (!query)
        return FALSE;
    return to_file ? sonde_export_file(exporter, profile, query, path,
                                       sonde_cli_flag(call, "force"), call->cancel, error)
                   : sonde_export(exporter, profile, query, stdout, call->cancel, error);
}

static const SondeViewOption options[] = {
    {"to", "FORMAT", "collapsed, pprof, speedscope, html, otlp, dot or hprof"},
    {"until", "TIME", "End the range that --from starts"},
    {"by-thread", nullptr, "Start each collapsed stack with its thread"},
    SONDE_CALL_GRAPH_OPTIONS,
    SONDE_STACK_OPTIONS,
    {nullptr},
};

const SondeCliCommand sonde_cli_export = {
    .name = "export",
    .usage = "SOURCE --to FORMAT [-o FILE]",
    .summary = "Convert a recording for other tools",
    .details = "Without -o, it writes to standard output.",
    .examples = "sonde export app.sonde --to html -o report.html\n"
                "sonde export 4242 --to pprof --measure alloc -o alloc.pb.gz\n"
                "sonde export app.jfr --to collapsed | flamegraph.pl > app.svg",
    .min_operands = 1,
    .max_operands = 1,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_RANGE | SONDE_TAKES_OUTPUT,
    .options = options,
    .run = run,
};
