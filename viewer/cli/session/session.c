/* session.c: `sonde session`, which lists, edits, runs and compares what is in a workspace. */
#include "session.h"

#include <limits.h>

static const char *option(const SondeInvocation *call, const char *name)
{
    return sonde_query_get(call->options, name);
}

static const char *folder_of(const SondeInvocation *call)
{
    return option(call, "workspace") ? option(call, "workspace") : ".";
}

/* An empty value takes a setting away. */
static void override(const SondeInvocation *call, const char *name, char **text)
{
    if (option(call, name))
        *text = *option(call, name) ? (char *)option(call, name) : nullptr;
}

/* Saves the session and the target, with what the command line says on top. */
static gboolean save(const SondeInvocation *call, const char *folder, const char *old_name,
                     SondeSession session, const char *old_target, SondeSessionTarget target,
                     GError **error)
{
    g_autofree char *command = sonde_join_words(call->operands + 2);
    g_autofree char *environment = sonde_join_words(sonde_query_get_all(call->options, "env"));

    if (*command)
        target = (SondeSessionTarget){target.name, command, target.folder, target.environment};
    if (option(call, "jvm") && !*command)
        target.command = target.folder = target.environment = nullptr;
    if (option(call, "env"))
        target.environment = *option(call, "env") ? environment : nullptr;
    override(call, "record", &session.record);
    override(call, "folder", &target.folder);
    override(call, "jvm", &target.jvm);
    override(call, "duration", &target.duration);
    override(call, "via", &target.via);
    override(call, "token-file", &target.token_file);
    return sonde_workspace_save(folder, old_name, &session, old_target,
                                target.name ? &target : nullptr, error);
}

static gboolean add(SondeInvocation *call, const SondeWorkspace *workspace,
                    const SondeSession *session, GError **error)
{
    SondeSessionTarget target = {"main"};

    override(call, "target", &target.name);
    if (session)
        return save(call, workspace->folder, session->name, *session, nullptr, target, error);
    return save(call, workspace ? workspace->folder : folder_of(call), nullptr,
                (SondeSession){(char *)call->operands[1]}, nullptr, target, error);
}

static gboolean edit_runs(SondeInvocation *call, const SondeWorkspace *workspace,
                          const SondeSession *session, bool remove, GError **error)
{
    g_autoptr(GPtrArray) runs = sonde_session_runs(session, option(call, "run"), error);

    for (unsigned i = 0; runs && i < runs->len; i++) {
        SondeRun run = *(SondeRun *)runs->pdata[i];

        override(call, "name", &run.name);
        override(call, "note", &run.note);
        if (!(remove ? sonde_workspace_remove_run(workspace->folder, run.id, error)
                     : sonde_workspace_save_run(workspace->folder, &run, error)))
            return FALSE;
    }
    return runs != nullptr;
}

static bool is_about_target(const SondeInvocation *call)
{
    static const char *const names[] = {"target", "folder",   "env",       "jvm",
                                        "via",    "duration", "token-file"};
    bool is_about = call->n_operands > 2;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        is_about |= option(call, names[i]) != nullptr;
    return is_about;
}

static gboolean edit(SondeInvocation *call, const SondeWorkspace *workspace,
                     const SondeSession *session, GError **error)
{
    if (option(call, "run"))
        return edit_runs(call, workspace, session, false, error);
    if (option(call, "note"))
        return sonde_usage_error(error, "A note belongs to a run: name it with --run.");

    const SondeSessionTarget *old =
        is_about_target(call) ? sonde_session_target(session, option(call, "target"), error)
                              : &(SondeSessionTarget){};
    if (!old)
        return FALSE;

    SondeSession changed = *session;
    SondeSessionTarget target = *old;
    override(call, "name", option(call, "target") ? &target.name : &changed.name);
    return save(call, workspace->folder, session->name, changed, old->name, target, error);
}

static gboolean remove_part(SondeInvocation *call, const SondeWorkspace *workspace,
                            const SondeSession *session, GError **error)
{
    if (option(call, "run"))
        return edit_runs(call, workspace, session, true, error);
    if (!option(call, "target") && session->runs->len && !option(call, "force"))
        return sonde_usage_error(error, "Removing “%s” deletes its runs. Add --force to do so.",
                                 session->name);
    return sonde_workspace_remove(workspace->folder, session->name, option(call, "target"), error);
}

static gboolean list(SondeInvocation *call, const SondeWorkspace *workspace,
                     const SondeSession *session, GError **error)
{
    g_autoptr(SondeTable) table =
        session ? sonde_session_table(session) : sonde_workspace_table(workspace);

    return sonde_cli_print(call, table, error);
}

static GPtrArray *open_runs(SondeInvocation *call, const SondeWorkspace *workspace,
                            const SondeSession *session, const char *name, GError **error)
{
    g_autoptr(GPtrArray) runs = sonde_session_runs(session, name, error);
    g_autoptr(GPtrArray) profiles =
        g_ptr_array_new_with_free_func((GDestroyNotify)sonde_profile_unref);

    for (unsigned i = 0; runs && i < runs->len; i++) {
        g_autofree char *path = sonde_run_path(workspace->folder, ((SondeRun *)runs->pdata[i])->id);

        g_ptr_array_add(profiles, sonde_cli_open(call, path, error));
        if (!profiles->pdata[i])
            return nullptr;
    }
    return runs ? g_steal_pointer(&profiles) : nullptr;
}

static gboolean compare(SondeInvocation *call, const SondeWorkspace *workspace,
                        const SondeSession *session, GError **error)
{
    call->view = sonde_view_find(call->operands[4] ? call->operands[4] : "methods", error);

    g_autoptr(GPtrArray) before =
        call->view ? open_runs(call, workspace, session, call->operands[2], error) : nullptr;
    g_autoptr(GPtrArray) after =
        before ? open_runs(call, workspace, session, call->operands[3], error) : nullptr;
    return after && sonde_cli_compare(call, before, after, error);
}

#define TARGET_OPTIONS " record target folder env jvm duration via token-file "
#define TABLE_OPTIONS " format limit depth sort "

typedef struct {
    const char *name, *usage;
    int min_operands, max_operands;
    const char *options; /* with a space around each */
    gboolean (*run)(SondeInvocation *call, const SondeWorkspace *workspace,
                    const SondeSession *session, GError **error);
} Verb;

static const Verb verbs[] = {
    {"list", "[SESSION]", 1, 2, TABLE_OPTIONS, list},
    {"add", "SESSION -- COMMAND…", 2, INT_MAX, TARGET_OPTIONS, add},
    {"edit", "SESSION", 2, INT_MAX, TARGET_OPTIONS "run name note ", edit},
    {"remove", "SESSION", 2, 2, " target run force ", remove_part},
    {"run", "SESSION", 2, 2, " target name note repeat ", sonde_cli_session_run},
    {"compare", "SESSION BEFORE AFTER [VIEW]", 4, 5,
     TABLE_OPTIONS "measure normalize fail-over method class figure ", compare},
};

static const SondeViewOption options[] = {
    {"workspace", "FOLDER", "The workspace; by default the current folder"},
    {"record", "OPTIONS", "What the session records, as after -agentpath (cpu)"},
    {"target", "NAME", "The target; needed if the session has several"},
    {"folder", "FOLDER", "Where the command runs, relative to the workspace"},
    {"env", "NAME=VALUE", "A variable for the command; repeatable"},
    {"jvm", "TARGET", "A running JVM to record, in place of a command"},
    {"duration", "DURATION", "How long to record that JVM; without it, until Ctrl+C"},
    {"token-file", "FILE", "The secret of a JVM at HOST:PORT"},
    {"via", "COMMAND", "Reach the JVM through this command"},
    {"run", "RUN", "The runs to edit or remove"},
    {"name", "TEXT", "The new run's name; with edit, the new name of what is edited"},
    {"note", "TEXT", "A note on the run"},
    {"repeat", "N", "Run N times under one name, which gives a comparison its error bars"},
    {"force", nullptr, "Remove a session although it has runs"},
    {"measure", "MEASURE", "Compare this measure"},
    SONDE_COMPARE_OPTIONS,
    {nullptr},
};

static gboolean check_option(const SondeInvocation *call, const Verb *verb, const char *name,
                             GError **error)
{
    g_autofree char *spaced = g_strdup_printf(" %s ", name);

    return !option(call, name) || strstr(verb->options, spaced) ||
           sonde_usage_error(error, "“session %s” takes no --%s.", verb->name, name);
}

static const Verb *find_verb(const SondeInvocation *call, GError **error)
{
    for (const Verb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++) {
        if (!g_str_equal(verb->name, call->operands[0]))
            continue;
        if (call->n_operands < verb->min_operands || call->n_operands > verb->max_operands) {
            sonde_usage_error(error, "Usage: sonde session %s %s", verb->name, verb->usage);
            return nullptr;
        }
        for (const SondeViewOption *each = options + 1; each->name; each++)
            if (!check_option(call, verb, each->name, error))
                return nullptr;
        return verb;
    }
    sonde_usage_error(error, "“session” takes list, add, edit, remove, run or compare, not “%s”.",
                      call->operands[0]);
    return nullptr;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const Verb *verb = find_verb(call, error);
    if (!verb)
        return FALSE;
    if (verb->run == add && !sonde_is_workspace(folder_of(call)))
        return add(call, nullptr, nullptr, error);

    g_autoptr(SondeWorkspace) workspace = sonde_workspace_open(folder_of(call), error);
    if (!workspace)
        return FALSE;

    const char *name = call->operands[1];
    bool may_be_new = !name || verb->run == add;
    const SondeSession *session =
        name ? sonde_workspace_session(workspace, name, may_be_new ? nullptr : error) : nullptr;
    return (session || may_be_new) && verb->run(call, workspace, session, error);
}

const SondeCliCommand sonde_cli_session = {
    .name = "session",
    .usage = "list|add|edit|remove|run|compare [SESSION] …",
    .summary = "Keep a history of runs in a workspace, and compare them",
    .details = "A session has targets, recording settings and runs. A RUN, BEFORE or AFTER is a "
               "run's name,\nits id or the start of its commit, and stands for every run that "
               "has it.",
    .examples = "sonde session add import --record cpu,alloc -- java -jar app.jar import\n"
                "sonde session add shop --jvm Bootstrap --duration 30s\n"
                "sonde session run import --name before --repeat 5\n"
                "sonde session list import\n"
                "sonde session compare import before after methods --fail-over 10%\n"
                "sonde session edit import --run after --note 'With the cache'\n"
                "sonde session remove import --run before",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_FORMAT | SONDE_TAKES_ROWS,
    .options = options,
    .run = run,
};
