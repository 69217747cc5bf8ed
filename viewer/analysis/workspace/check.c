/* check.c: what makes a session, a target and a run valid. */
#include <sonde/options.h>
#include <sonde/text.h>

#include "file.h"

static gboolean workspace_check_name(const char *name, GError **error)
{
    if (!name || !*name)
        return sonde_refuse(error, "A name is missing.");

    bool is_plain = g_utf8_validate(name, -1, nullptr) && !strpbrk(name, "[]/") && *name != ' ' &&
                    !g_str_has_suffix(name, " ");
    for (const char *c = name; *c; c++)
        is_plain &= !g_ascii_iscntrl(*c);
    return is_plain || sonde_refuse(error,
                                    "“%s” cannot be a name: leave out brackets, slashes, "
                                    "control characters and spaces at its ends.",
                                    name);
}

gboolean sonde_workspace_check_session(const SondeSession *session, GError **error)
{
    SondeOptions options = {};
    SondeError cause;
    bool is_valid = sonde_options_parse(&options, session->record, &cause) == 0;
    bool names_file = sonde_options_has(&options, "file");

    sonde_options_clear(&options);
    if (!is_valid)
        return sonde_refuse(error, "%s", cause.text);
    if (names_file)
        return sonde_refuse(error, "The workspace chooses the file: leave out “file”.");
    return workspace_check_name(session->name, error);
}

static gboolean check_environment(const char *environment, GError **error)
{
    g_auto(GStrv) words = nullptr;

    if (!g_shell_parse_argv(environment, nullptr, &words, error))
        return FALSE;
    for (char **word = words; *word; word++)
        if (**word == '=' || !strchr(*word, '='))
            return sonde_refuse(error, "The environment takes NAME=VALUE, not “%s”.", *word);
    return TRUE;
}

gboolean sonde_workspace_check_target(const SondeSessionTarget *target, GError **error)
{
    int64_t ns;

    if (!workspace_check_name(target->name, error))
        return FALSE;
    if (!target->command == !target->jvm)
        return sonde_refuse(error, "A target needs either a command or a JVM.");
    if (target->jvm && (target->folder || target->environment))
        return sonde_refuse(error, "Only a command has a folder and an environment.");
    if (target->command && (target->duration || target->via || target->token_file))
        return sonde_refuse(error, "Only a JVM has a duration, “via” and a token file.");
    if (target->duration && (!sonde_parse_duration(target->duration, &ns) || ns < SONDE_MS))
        return sonde_refuse(error, "The duration is a time such as 30s or 5m, not “%s”.",
                            target->duration);
    return (!target->command || g_shell_parse_argv(target->command, nullptr, nullptr, error)) &&
           (!target->environment || check_environment(target->environment, error));
}

/* The id names a file that can be deleted, so it must not lead out of the folder. */
gboolean sonde_workspace_check_run(const SondeRun *run, GError **error)
{
    g_autoptr(GDateTime) date =
        run->date ? g_date_time_new_from_iso8601(run->date, nullptr) : nullptr;

    if (!*run->id || run->id[strspn(run->id, G_CSET_DIGITS G_CSET_a_2_z "-")])
        return sonde_refuse(error, "A run's id has only digits, small letters and “-”.");
    if (!date)
        return sonde_refuse(error, "A run needs a date such as 2026-03-01T09:30:00Z.");
    return run->session || sonde_refuse(error, "A run needs a session.");
}
