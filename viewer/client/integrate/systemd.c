/* systemd.c: a drop-in that gives a service's JVMs the agent, within the service's sandbox.
 *
 * The agent is a copy beside the drop-in: ProtectHome and PrivateTmp may hide the original, and a
 * JVM whose agent has been uninstalled does not start. */
#include <sonde/client.h>
#include <sonde/options.h>

#include "plan.h"
#include "unit.h"

#define AGENT_NAME "libsonde.so"
#define YES "^(1|yes|true|on|disconnected)$"

static void add_setting(GString *lines, const char *key, const char *prefix, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);

    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "%", "%%", 0);
    g_string_append_printf(lines, "%s=\"%s%s\"\n", key, prefix, escaped->str);
}

/* A drop-in can only replace a variable, so it takes one that the service leaves free. */
static gboolean add_variable(GString *lines, const SondeUnitFiles *unit, const char *flag,
                             GError **error)
{
    static const char *const variables[] = {"JAVA_TOOL_OPTIONS=", "_JAVA_OPTIONS="};
    g_autofree char *quoted = sonde_tool_option_quote(flag);

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (!strstr(unit->text->str, variables[i])) {
            add_setting(lines, "Environment", variables[i], quoted);
            return TRUE;
        }
    }
    return sonde_refuse(error,
                        "%s sets both JAVA_TOOL_OPTIONS and _JAVA_OPTIONS. Add "
                        "-agentpath:$(sonde agent-path) to one of them yourself.",
                        unit->name);
}

/* In its sandbox the service could not make the folder, and would not start. */
static gboolean add_folder(GString *lines, const char *folder, GError **error)
{
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return sonde_refuse(error, "There is no folder “%s”. Make it for the service's user.",
                            folder);
    if (folder)
        add_setting(lines, "ReadWritePaths", "-", folder);
    return TRUE;
}

static gboolean add_folders(GString *lines, const char *list, GError **error)
{
    SondeOptions options = {};
    sonde_options_parse(&options, list, nullptr);
    const char *folder = sonde_options_text(&options, "dir");
    const char *file = sonde_options_text(&options, "file");
    bool is_lost = !folder && sonde_options_has(&options, "trigger");
    g_autofree char *parent = file ? g_path_get_dirname(file) : nullptr;

    gboolean added = add_folder(lines, folder, error) && add_folder(lines, parent, error);
    sonde_options_clear(&options);
    return added &&
           (!is_lost ||
            sonde_refuse(error, "Give the triggers a --dir that the service's user can write "
                                "to. A service's /tmp may vanish when it stops."));
}

static void add_sandbox(GString *lines, const SondeUnitFiles *unit, const char *agent)
{
    if (sonde_unit_has(unit, "ProtectSystem", "^strict$") &&
        !sonde_unit_has(unit, "PrivateTmp", YES) && !sonde_unit_has(unit, "DynamicUser", YES) &&
        !sonde_unit_has(unit, "ReadWritePaths", "(^| )-?/tmp/?( |$)"))
        g_string_append(lines, "# The agent's socket needs a /tmp that can be written to.\n"
                               "PrivateTmp=yes\n");
    if (sonde_unit_has(unit, "Root(?:Directory|Image)", "."))
        add_setting(lines, "BindReadOnlyPaths", "", agent);
}

static gboolean plan_systemd(SondePlan *plan, const SondeIntegration *request, GError **error)
{
    g_autoptr(SondeUnitFiles) unit = sonde_unit_read(request->where, request->undo, error);
    if (!unit)
        return FALSE;

    g_autofree char *path = g_build_filename(unit->folder, SONDE_DROP_IN, nullptr);
    SondeBlockEdit edit = {path, .companion_name = AGENT_NAME};
    plan->advice = g_strdup_printf("Run “systemctl daemon-reload”, and restart %s.", unit->name);
    if (request->undo)
        return sonde_plan_block(plan, &edit, error);

    g_autofree char *ours = sonde_agent_path(error);
    g_autofree char *agent = g_build_filename(unit->folder, AGENT_NAME, nullptr);
    g_autofree char *flag = ours ? sonde_plan_agent_flag(agent, request->options, error) : nullptr;
    g_autoptr(GString) lines = g_string_new("[Service]\n");
    if (!flag || !add_variable(lines, unit, flag, error) ||
        !add_folders(lines, request->options, error))
        return FALSE;

    add_sandbox(lines, unit, agent);
    edit.lines = lines->str;
    edit.companion_source = ours;
    return sonde_plan_block(plan, &edit, error);
}

const SondeHost sonde_systemd_host = {"systemd", "systemd Service",
                                      "a service, or the path of its .service file", plan_systemd};
