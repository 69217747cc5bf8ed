#include "command.h"

static gboolean run(SondeInvocation *call, GError **error)
{
    g_autofree char *path = sonde_agent_path(error);

    if (path)
        puts(path);
    return path != nullptr;
}

const SondeCliCommand sonde_cli_agent_path = {
    .name = "agent-path",
    .usage = "",
    .summary = "Print the agent's absolute path",
    .examples = "java -agentpath:$(sonde agent-path) -jar app.jar\n"
                "java -agentpath:$(sonde agent-path)=cpu,file=app.sonde -jar app.jar",
    .run = run,
};
