#include "plan.h"

#include <errno.h>

#include <glib/gstdio.h>

const SondeHost *const sonde_hosts[] = {&sonde_tomcat_host, &sonde_systemd_host,
                                        &sonde_eclipse_host, nullptr};

bool sonde_folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *sonde_plan_agent_flag(const char *agent, const char *options, GError **error)
{
    if (strchr(agent, '=') || strpbrk(agent, "\r\n") || strpbrk(options, "\r\n")) {
        sonde_refuse(error,
                     "A JVM cannot load “%s”: its path may hold no “=”, and neither it nor "
                     "the options a line break.",
                     agent);
        return nullptr;
    }
    return g_strconcat("-agentpath:", agent, *options ? "=" : "", options, nullptr);
}

gboolean sonde_plan_read(const char *path, GBytes **bytes, GError **error)
{
    GStatBuf status;
    char *data;
    size_t size;

    if (g_lstat(path, &status) && errno == ENOENT)
        return TRUE;
    if (g_stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return sonde_refuse(error, "“%s” is not a plain file.", path);
    if (!g_file_get_contents(path, &data, &size, error))
        return FALSE;
    *bytes = g_bytes_new_take(data, size);
    return TRUE;
}

void sonde_plan_add(SondePlan *plan, const SondeEdit *edit)
{
    if (edit->before && edit->after ? g_bytes_equal(edit->before, edit->after)
                                    : edit->before == edit->after)
        return;

    SondeEdit copy = {g_strdup(edit->path), edit->before ? g_bytes_ref(edit->before) : nullptr,
                      edit->after ? g_bytes_ref(edit->after) : nullptr, edit->is_text,
                      edit->with_folder};
    g_array_append_val(plan->edits, copy);
}

static void clear_edit(void *data)
{
    SondeEdit *edit = data;

    g_free(edit->path);
    g_bytes_unref(edit->before);
    g_bytes_unref(edit->after);
}

SondePlan *sonde_integrate(const SondeHost *host, const SondeIntegration *request, GError **error)
{
    g_autoptr(SondePlan) plan = g_new0(SondePlan, 1);

    plan->edits = g_array_new(FALSE, FALSE, sizeof(SondeEdit));
    g_array_set_clear_func(plan->edits, clear_edit);
    if (!*request->where) {
        sonde_refuse(error, "Name %s.", host->where);
        return nullptr;
    }
    return host->plan(plan, request, error) ? g_steal_pointer(&plan) : nullptr;
}

void sonde_plan_free(SondePlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->edits);
    g_free(plan->advice);
    g_free(plan);
}

bool sonde_plan_is_empty(const SondePlan *plan)
{
    return plan->edits->len == 0;
}

const char *sonde_plan_advice(const SondePlan *plan)
{
    return plan->advice;
}
