/* attach.c: puts the agent into a running JVM, here or at the far end of a pipe. */
#include "../paths.h"

/* An agent that we brought for options that do not work should not stay. */
static gboolean fail(SondeClient *client, const char *problem, GError **error)
{
    if (sonde_client_agent(client)->attached)
        g_strfreev(sonde_client_call(client, &(SondeRequest){"detach"}, nullptr, nullptr));
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, problem);
    return FALSE;
}

static gboolean attach(SondeInvocation *call, GError **error)
{
    SondeTarget target = sonde_cli_target(call, call->operands[0]);
    if (!target.via && !strstr(target.name, "://"))
        sonde_cli_anchor_paths(call);

    g_auto(GStrv) arguments = sonde_cli_agent_arguments(call, 1, error);
    g_autofree char *options = arguments ? sonde_cli_option_list(arguments) : nullptr;
    target.attach = true;
    target.options = options;
    g_autoptr(SondeClient) client =
        options ? sonde_client_connect(&target, call->cancel, error) : nullptr;
    g_auto(GStrv) answers =
        client ? sonde_client_call(client, &(SondeRequest){"status"}, call->cancel, error)
               : nullptr;
    if (!answers)
        return FALSE;

    for (char **answer = answers; *answer && *options; answer += 2)
        if (g_str_equal(answer[0], "problem"))
            return fail(client, answer[1], error);
    return sonde_cli_print_answers(call, "status", answers, error);
}

const SondeCliCommand sonde_cli_attach = {
    .name = "attach",
    .usage = "TARGET [MODE…]",
    .summary = "Load the agent into a running JVM",
    .details = "The JVM's user must be able to reach the paths among the options. If the agent is\n"
               "there already, it takes the options.",
    .examples = "sonde attach 4242\n"
                "sonde attach Bootstrap --trigger oom --dir /var/tmp/snapshots\n"
                "sonde attach Bootstrap --listen 0.0.0.0:10001 --token-file /etc/sonde/token",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_AGENT | SONDE_TAKES_LOCAL | SONDE_TAKES_FORMAT,
    .run = attach,
};

static gboolean relay(SondeInvocation *call, GError **error)
{
    SondeTarget target = {call->operands[0], sonde_cli_flag(call, "attach"),
                          sonde_query_get(call->options, "options")};

    call->status = sonde_client_relay(&target) ? SONDE_EXIT_DONE : SONDE_EXIT_FAILED;
    return TRUE;
}

static const SondeViewOption relay_options[] = {
    {"attach", nullptr, "Load the agent if it is not there"},
    {"options", "LIST", "Attach with these options, as after -agentpath"},
    {nullptr},
};

const SondeCliCommand sonde_cli_relay = {
    .name = "relay",
    .usage = "TARGET",
    .summary = "Be the far end of ssh:// and --via, which run it for you",
    .examples = "sonde relay --attach 4242",
    .min_operands = 1,
    .max_operands = 1,
    .takes = SONDE_TAKES_COMMAND,
    .options = relay_options,
    .run = relay,
    .is_internal = true,
};
