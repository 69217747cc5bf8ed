#include <sonde/integrate.h>

#include "../paths.h"

static const SondeHost *find_host(const char *name, GError **error)
{
    for (const SondeHost *const *host = sonde_hosts; *host; host++)
        if (g_ascii_strcasecmp((*host)->name, name) == 0)
            return *host;
    sonde_usage_error(error, "There is no host “%s”. Choose tomcat, systemd or eclipse.", name);
    return nullptr;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const SondeHost *host = find_host(call->operands[0], error);
    sonde_cli_anchor_paths(call);
    g_auto(GStrv) arguments = host ? sonde_cli_agent_arguments(call, 2, error) : nullptr;
    if (!arguments)
        return FALSE;

    g_autofree char *options = sonde_cli_option_list(arguments);
    SondeIntegration request = {call->operands[1], options, sonde_cli_flag(call, "undo")};
    g_autoptr(SondePlan) plan = sonde_integrate(host, &request, error);
    bool dry = sonde_cli_flag(call, "dry-run");
    if (!plan || (!dry && !sonde_plan_apply(plan, error)))
        return FALSE;

    g_autofree char *changes = sonde_plan_describe(plan);
    printf("%s%s\n", changes,
           sonde_plan_is_empty(plan) ? "There is nothing to change."
           : dry                     ? "Nothing was changed."
                                     : sonde_plan_advice(plan));
    return TRUE;
}

static const SondeViewOption options[] = {
    {"undo", nullptr, "Put the host's files back as they were"},
    {"dry-run", nullptr, "Show the change, and do not make it"},
    {nullptr},
};

const SondeCliCommand sonde_cli_integrate = {
    .name = "integrate",
    .usage = "tomcat|systemd|eclipse WHERE [MODE…] [--undo]",
    .summary = "Set up Tomcat, a service or Eclipse to start with the agent",
    .details = "WHERE is Tomcat's or Eclipse's folder, a CATALINA_BASE, or a service's name or "
               "file.\nRunning it again replaces the options.",
    .examples = "sonde integrate tomcat /opt/tomcat\n"
                "sonde integrate systemd shop --trigger oom --dir /var/lib/shop/snapshots\n"
                "sonde integrate eclipse ~/eclipse --undo",
    .min_operands = 2,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_AGENT | SONDE_TAKES_LOCAL,
    .options = options,
    .run = run,
};
