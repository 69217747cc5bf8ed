#include <sonde/jvms.h>
#include <sonde/options.h>

#include "../wait.h"
#include "dial.h"
#include "hotspot.h"
#include "inside.h"
#include "placement.h"

/* How long we wait for a JVM that is starting, and how long one is taken to be. */
#define START_PATIENCE_NS (5 * SONDE_SECOND)
#define YOUTH_NS (30 * SONDE_SECOND)

static bool is_starting(const SondeJvm *jvm)
{
    int pid = jvm->process.pid;

    if (jvm->process.state == 'Z' || jvm->process.state == 'T')
        return false;
    if (jvm->kind == SONDE_JVM_NO)
        return sonde_process_has_thread(pid, "java"); /* the launcher, before it has loaded one */
    if (jvm->kind != SONDE_JVM_HOTSPOT || jvm->has_started == 1)
        return false;
    /* From JDK 19, SIGQUIT is caught and dropped until the dispatcher runs. Early updates of
     * JDK 8 do not name their threads, so age has to do. */
    return jvm->has_started == 0 || (sonde_process_uptime_ns(pid) < YOUTH_NS &&
                                     !sonde_process_has_thread(pid, "Service Thread"));
}

/* The reason not to try, to follow "Process N", or nullptr. */
static const char *find_obstacle(const SondeJvm *jvm)
{
    if (jvm->process.state == 'Z')
        return "has ended.";
    if (jvm->process.state == 'T' || jvm->process.state == 't')
        return "is stopped. Continue it with “kill -CONT”, or leave its debugger, and try again.";
    if (jvm->kind == SONDE_JVM_NO)
        return "is not a JVM, so it was not signalled. “sonde ps” lists the JVMs.";
    if (is_starting(jvm))
        return "is still starting, so it was not signalled. Try again in a moment.";
    if (jvm->kind == SONDE_JVM_OPENJ9)
        return "is an OpenJ9 JVM, to which Sonde cannot attach. Start it with -agentpath.";
    if (jvm->allows_attach == 0 || sonde_jvm_flag(jvm, "DisableAttachMechanism") == 1)
        return "forbids attaching. Restart it without -XX:+DisableAttachMechanism, or with "
               "-agentpath.";
    if (sonde_jvm_flag(jvm, "EnableDynamicAgentLoading") == 0)
        return "forbids loading agents. Restart it with -XX:+EnableDynamicAgentLoading, or with "
               "-agentpath.";
    return nullptr;
}

static SondeJvm *wait_until_ready(int pid, GCancellable *cancel, GError **error)
{
    int64_t start_ns = sonde_now_ns();

    for (;;) {
        g_autoptr(SondeJvm) jvm = sonde_jvm_inspect(pid);
        if (jvm && jvm->kind == SONDE_JVM_PROBABLY) {
            sonde_dial_refuse_user(&jvm->process, error);
            return nullptr;
        }
        if (jvm && is_starting(jvm) && sonde_now_ns() - start_ns < START_PATIENCE_NS) {
            if (!sonde_wait_backoff(start_ns, cancel, error))
                return nullptr;
            continue;
        }

        const char *obstacle = jvm ? find_obstacle(jvm) : "has ended.";
        if (!obstacle)
            return g_steal_pointer(&jvm);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "Process %d %s", pid, obstacle);
        return nullptr;
    }
}

/* The agent could say what is wrong only on the application's standard error. */
static gboolean check_options(const char *list, GError **error)
{
    SondeOptions options = {};
    SondeError problem;
    int err = sonde_options_parse(&options, list, &problem);

    sonde_options_clear(&options);
    if (err)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, problem.text);
    return !err;
}

static gboolean load(const SondeJvm *jvm, const char *library, const char *options,
                     GCancellable *cancel, GError **error)
{
    for (int64_t start_ns = sonde_now_ns();;) {
        g_autoptr(GError) problem = nullptr;
        SONDE_AUTO_FD int fd = sonde_hotspot_connect(jvm, cancel, &problem);
        if (fd >= 0 && sonde_hotspot_load(fd, jvm->process.pid, library, options, cancel, &problem))
            return TRUE;
        if (!g_error_matches(problem, G_IO_ERROR, G_IO_ERROR_BUSY) ||
            sonde_now_ns() - start_ns > START_PATIENCE_NS) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return FALSE;
        }
        if (!sonde_wait_backoff(start_ns, cancel, error))
            return FALSE;
    }
}

gboolean sonde_jvms_attach(int pid, const char *options, GCancellable *cancel, GError **error)
{
    if (!check_options(options, error))
        return FALSE;

    g_autoptr(SondeJvm) jvm = wait_until_ready(pid, cancel, error);
    g_autoptr(SondePlacement) placement =
        jvm ? sonde_placement_new(&jvm->process, jvm->uses_musl, error) : nullptr;
    return placement && load(jvm, placement->path, options ? options : "", cancel, error);
}
