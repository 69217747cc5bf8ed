/* find.c: a workspace's sessions, targets and runs, by their names. */
#include "file.h"

/* The name is the first field of both a session and a target. */
static void *find_named(const GPtrArray *items, const char *name, const char *kind, GError **error)
{
    if (!name && items->len == 1)
        return items->pdata[0];
    for (unsigned i = 0; i < items->len; i++)
        if (g_strcmp0(*(char **)items->pdata[i], name) == 0)
            return items->pdata[i];

    g_autoptr(GString) names = g_string_new(items->len ? "Choose one of" : "There are none");
    for (unsigned i = 0; i < items->len; i++)
        g_string_append_printf(names, "%s “%s”", i ? "," : "", *(char **)items->pdata[i]);
    if (name)
        sonde_refuse(error, "There is no %s “%s”. %s.", kind, name, names->str);
    else
        sonde_refuse(error, "Which %s? %s.", kind, names->str);
    return nullptr;
}

SondeSession *sonde_workspace_session(const SondeWorkspace *workspace, const char *name,
                                      GError **error)
{
    return find_named(workspace->sessions, name, "session", error);
}

SondeSessionTarget *sonde_session_target(const SondeSession *session, const char *name,
                                         GError **error)
{
    return find_named(session->targets, name, "target", error);
}

/* Code with changes is not that commit's code. */
static bool is_of_commit(const SondeRun *run, const char *start)
{
    return run->commit && strlen(start) >= 4 && g_str_has_prefix(run->commit, start) &&
           g_str_has_suffix(run->commit, "-dirty") == g_str_has_suffix(start, "-dirty");
}

GPtrArray *sonde_session_runs(const SondeSession *session, const char *name, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    for (int by_commit = 0; by_commit < 2 && found->len == 0; by_commit++) {
        for (unsigned i = 0; i < session->runs->len; i++) {
            SondeRun *run = session->runs->pdata[i];

            if (by_commit ? is_of_commit(run, name)
                          : g_str_equal(run->id, name) || g_strcmp0(run->name, name) == 0)
                g_ptr_array_add(found, run);
        }
    }
    if (found->len)
        return g_steal_pointer(&found);
    sonde_refuse(
        error,
        "No run of “%s” has the name, id or commit “%s”. `sonde session list %s` shows them.",
        session->name, name, session->name);
    return nullptr;
}
