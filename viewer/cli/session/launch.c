/* launch.c: `sonde session run` does what `sonde run` or `sonde record` does, and notes the run. */
#include <errno.h>

#include <glib/gstdio.h>

#include <sonde/options.h>

#include "../paths.h"
#include "session.h"

extern const SondeCliCommand sonde_cli_run, sonde_cli_record;

typedef struct {
    SondeInvocation *call;
    const char *folder;
    const SondeSession *session;
    const SondeSessionTarget *target;
} Launch;

static GPtrArray *split_settings(const SondeSession *session)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    SondeOptions options = {};

    sonde_options_parse(&options, session->record, nullptr);
    for (const SondeOption *option = options.items; option < options.items + options.n; option++)
        g_ptr_array_add(items, g_strconcat(option->info->name, *option->text ? "=" : nullptr,
                                           option->text, nullptr));
    sonde_options_clear(&options);
    return items;
}

static gboolean record(const Launch *launch, const char *path, int *status, GError **error)
{
    const SondeSessionTarget *target = launch->target;
    g_autoptr(SondeQuery) options = sonde_query_new();
    g_autoptr(GPtrArray) settings = split_settings(launch->session);
    g_autoptr(GString) output = g_string_new(path);
    g_auto(GStrv) words = nullptr;
    SondeInvocation inner = {target->jvm ? &sonde_cli_record : &sonde_cli_run,
                             (const char *const[]){target->jvm, nullptr},
                             1,
                             options,
                             settings,
                             .cancel = launch->call->cancel};

    if (target->command) {
        g_shell_parse_argv(target->command, &inner.n_operands, &words, nullptr);
        inner.operands = (const char *const *)words;
        if (sonde_cli_is_pattern(path))
            g_string_replace(output, "%", "%%", 0);
    } else {
        sonde_cli_say("Recording %s%s%s.", target->jvm,
                      target->duration ? " for " : " until it is stopped",
                      target->duration ? target->duration : "");
    }
    sonde_query_set(options, "output", output->str);
    sonde_query_set(options, "duration", target->duration);
    sonde_query_set(options, "via", target->via);
    sonde_query_set(options, "token-file", target->token_file);

    gboolean done = inner.command->run(&inner, error);
    *status = inner.status;
    return done;
}

static char *choose_name(const Launch *launch)
{
    char *name = g_strdup(sonde_query_get(launch->call->options, "name"));

    for (unsigned number = launch->session->runs->len + 1; !name; number++) {
        g_autofree char *candidate = g_strdup_printf("Run %u", number);
        g_autoptr(GPtrArray) taken = sonde_session_runs(launch->session, candidate, nullptr);

        name = taken ? nullptr : g_steal_pointer(&candidate);
    }
    return name;
}

static char *main_class_or_jar(SondeProfile *profile)
{
    const char *command = sonde_profile_property(profile, "command");
    g_autofree char *word = command ? g_strndup(command, strcspn(command, " ")) : nullptr;

    return word && *word ? g_path_get_basename(word) : g_strdup("unknown");
}

/* Takes a copy of the run, and lends it texts. */
static gboolean note_run(const Launch *launch, SondeRun run, bool is_one_of_several, GError **error)
{
    g_autofree char *path = sonde_run_path(launch->folder, run.id);
    g_autoptr(SondeProfile) profile = sonde_profile_load(path, nullptr, nullptr, error);
    if (!profile)
        return FALSE;

    g_autofree char *jvm = is_one_of_several ? main_class_or_jar(profile) : nullptr;
    g_autofree char *name = choose_name(launch);
    g_autofree char *whole_name = g_strconcat(name, jvm ? ": " : nullptr, jvm, nullptr);
    g_autofree char *status = g_strdup_printf("%d", launch->call->status);

    sonde_run_measure(&run, profile);
    run.session = launch->session->name;
    run.target = launch->target->name;
    run.name = whole_name;
    run.note = (char *)sonde_query_get(launch->call->options, "note");
    run.status = launch->target->command ? status : nullptr;
    if (!sonde_workspace_save_run(launch->folder, &run, error)) {
        g_prefix_error(error, "The snapshot is “%s”, but it could not be listed: ", path);
        return FALSE;
    }
    sonde_cli_say("Saved “%s” as %s.", run.name, path);
    return TRUE;
}

/* Each further JVM of a command finds the file taken, and adds the next number to its name. */
static GPtrArray *recorded_ids(const char *folder, const char *first)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);

    for (;;) {
        g_autofree char *id =
            ids->len ? g_strdup_printf("%s-%u", first, ids->len) : g_strdup(first);
        g_autofree char *path = sonde_run_path(folder, id);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return ids;
        g_ptr_array_add(ids, g_steal_pointer(&id));
    }
}

/* A recording that was cut short by an error is kept and listed too. */
static gboolean run_once(const Launch *launch, GError **error)
{
    g_autoptr(SondeRun) run = sonde_run_new(launch->folder, ".", error);

    if (!run)
        return FALSE;

    g_autofree char *path = sonde_run_path(launch->folder, run->id);
    gboolean done = record(launch, path, &launch->call->status, error);
    g_autoptr(GPtrArray) ids = recorded_ids(launch->folder, run->id);
    for (unsigned i = 0; i < ids->len; i++) {
        SondeRun each = *run;
        each.id = ids->pdata[i];
        done = note_run(launch, each, ids->len > 1, done ? error : nullptr) && done;
    }
    return done;
}

static gboolean enter(const Launch *launch, GError **error)
{
    const SondeSessionTarget *target = launch->target;
    g_autofree char *folder =
        g_canonicalize_filename(target->folder ? target->folder : ".", launch->folder);
    g_auto(GStrv) settings = nullptr;

    if (g_chdir(folder) != 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno),
                    "Could not enter the target's folder “%s”: %s.", folder, g_strerror(errno));
        return FALSE;
    }
    g_setenv("PWD", folder, TRUE);
    if (target->environment)
        g_shell_parse_argv(target->environment, nullptr, &settings, nullptr);
    for (char **setting = settings; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_setenv(parts[0], parts[1], TRUE);
    }
    return TRUE;
}

gboolean sonde_cli_session_run(SondeInvocation *call, const SondeWorkspace *workspace,
                               const SondeSession *session, GError **error)
{
    Launch launch = {
        call, workspace->folder, session,
        sonde_session_target(session, sonde_query_get(call->options, "target"), error)};
    int64_t repeat = 1;

    if (!launch.target || !sonde_query_number(call->options, "repeat", &repeat, error))
        return FALSE;
    if (repeat == 0)
        return sonde_usage_error(error, "--repeat takes 1 or more.");
    if (!enter(&launch, error))
        return FALSE;
    while (repeat-- > 0 && call->status == 0 && !g_cancellable_is_cancelled(call->cancel))
        if (!run_once(&launch, error))
            return FALSE;
    return TRUE;
}
