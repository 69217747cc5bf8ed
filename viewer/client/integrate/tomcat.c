/* tomcat.c: adds the agent to CATALINA_OPTS, which the stop command's JVM does not get. */
#include <glib/gstdio.h>

#include <sonde/client.h>

#include "plan.h"

#define AGENT_NAME "libsonde.so"
#define PACKAGED_BASES "/var/lib/"

/* catalina.sh reads only one setenv.sh, so a new one in CATALINA_BASE would hide the other. */
static const char read_home[] = "if [ ! \"$CATALINA_HOME\" -ef \"$CATALINA_BASE\" ] && [ -r "
                                "\"$CATALINA_HOME/bin/setenv.sh\" ]; "
                                "then\n"
                                "    . \"$CATALINA_HOME/bin/setenv.sh\"\n"
                                "fi\n";

/* Debian's service goes by several names, and its CATALINA_BASE is none of the first. */
static char *find_base(const char *where)
{
    g_autoptr(GRegex) packaged = g_regex_new(
        "^(?:/etc/|/etc/default/|/usr/share/)?(tomcat\\d+)(?:\\.service|/)?$", 0, 0, nullptr);
    g_autofree char *base =
        g_regex_replace(packaged, where, -1, 0, PACKAGED_BASES "\\1", 0, nullptr);

    if (base && sonde_folder_has(base, "conf/server.xml") && !sonde_folder_has(where, "conf"))
        return g_canonicalize_filename(base, nullptr);
    return g_canonicalize_filename(where, nullptr);
}

static bool is_public(const char *path)
{
    g_autofree char *rest = g_strdup(path);
    GStatBuf status;

    for (mode_t needed = S_IROTH; *rest; needed = S_IXOTH, *strrchr(rest, '/') = '\0')
        if (g_stat(rest, &status) || !(status.st_mode & needed))
            return false;
    return true;
}

/* The owner of the logs runs Tomcat. Debian's service has a /tmp of its own. */
static bool can_reach(const char *base, const char *agent)
{
    g_autofree char *logs = g_build_filename(base, "logs", nullptr);
    GStatBuf status;

    if (g_str_has_prefix(base, PACKAGED_BASES) && !g_str_has_prefix(agent, "/usr/"))
        return false;
    return is_public(agent) || g_stat(logs, &status) || status.st_uid == geteuid();
}

/* catalina.sh evaluates the variable, and daemon.sh does not: so quotes only where they must be. */
static char *write_lines(const char *agent, const char *flag)
{
    bool plain = g_regex_match_simple("^[\\w/:=,.%+@-]+$", flag, G_REGEX_RAW, 0);
    g_autofree char *word = plain ? g_strdup(flag) : g_shell_quote(flag);
    g_autofree char *quoted_word = g_shell_quote(word);
    g_autofree char *quoted_agent = g_shell_quote(agent);

    return g_strdup_printf("if [ -r %s ]; then\n"
                           "    CATALINA_OPTS=\"$CATALINA_OPTS \"%s\n"
                           "else\n"
                           "    echo 'Starting without Sonde: its agent cannot be read.' >&2\n"
                           "fi\n",
                           quoted_agent, quoted_word);
}

static gboolean plan_tomcat(SondePlan *plan, const SondeIntegration *request, GError **error)
{
    g_autofree char *base = find_base(request->where);
    bool is_home = sonde_folder_has(base, "bin/catalina.sh");
    if (!is_home && !sonde_folder_has(base, "conf/server.xml"))
        return sonde_refuse(error,
                            "“%s” is not a Tomcat folder: it has no bin/catalina.sh and no "
                            "conf/server.xml that you can read.",
                            request->where);

    g_autofree char *path = g_build_filename(base, "bin", "setenv.sh", nullptr);
    SondeBlockEdit edit = {path, .prologue = is_home ? nullptr : read_home,
                           .companion_name = AGENT_NAME};
    plan->advice = g_strdup("Restart Tomcat for this to take effect.");
    if (request->undo)
        return sonde_plan_block(plan, &edit, error);

    g_autofree char *ours = sonde_agent_path(error);
    if (!ours)
        return FALSE;
    edit.companion_source = can_reach(base, ours) ? nullptr : ours;
    g_autofree char *agent =
        edit.companion_source ? g_build_filename(base, "bin", AGENT_NAME, nullptr) : g_strdup(ours);
    g_autofree char *flag = sonde_plan_agent_flag(agent, request->options, error);
    g_autofree char *lines = flag ? write_lines(agent, flag) : nullptr;
    edit.lines = lines;
    return lines && sonde_plan_block(plan, &edit, error);
}

const SondeHost sonde_tomcat_host = {
    "tomcat", "Tomcat", "Tomcat's folder, a CATALINA_BASE, or Debian's service, such as tomcat10",
    plan_tomcat};
