/* eclipse.c: puts the plugin among the dropins, with a note of where Sonde is. */
#include <sonde/client.h>

#include "plan.h"

#define PLUGIN "sonde-eclipse.jar"

static gboolean plan_eclipse(SondePlan *plan, const SondeIntegration *request, GError **error)
{
    const char *folder = request->where;
    if (!sonde_folder_has(folder, "eclipse.ini") && !sonde_folder_has(folder, ".eclipseproduct") &&
        !sonde_folder_has(folder, "configuration/config.ini"))
        return sonde_refuse(error,
                            "“%s” is not an Eclipse install: it has no eclipse.ini. Give the "
                            "folder that holds the program “eclipse”.",
                            folder);
    if (*request->options)
        return sonde_refuse(error, "In Eclipse, the Sonde tab of each Profile Configuration "
                                   "takes the modes and options.");

    g_autofree char *path = g_build_filename(folder, "dropins", "sonde.conf", nullptr);
    SondeBlockEdit edit = {path, .companion_name = PLUGIN};
    plan->advice = g_strdup("Restart Eclipse for this to take effect.");
    if (request->undo)
        return sonde_plan_block(plan, &edit, error);

    g_autofree char *plugin = sonde_installed_path("share/sonde/" PLUGIN, error);
    g_autofree char *command = plugin ? sonde_installed_path("bin/sonde", error) : nullptr;
    g_autofree char *lines = command ? g_strdup_printf("command=%s\n", command) : nullptr;
    edit.lines = lines;
    edit.companion_source = plugin;
    return lines && sonde_plan_block(plan, &edit, error);
}

const SondeHost sonde_eclipse_host = {"eclipse", "Eclipse", "the folder of an Eclipse install",
                                      plan_eclipse};
