/* control.c: the commands that steer recording and hand out its results. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent.h"
#include "call.h"
#include "flush.h"
#include "history.h"
#include "modes.h"
#include "remote/network.h"
#include "server.h"
#include "session.h"
#include "settings.h"
#include "triggers/triggers.h"

static void warn_of_patterns(SondeCall *call)
{
    static const char *const keys[] = {"warning_counting_pattern", "warning_tracing_pattern",
                                       "warning_lines_pattern"};

    for (size_t i = 0; i < SONDE_COUNT(keys); i++)
        if (sonde_recorder_get_property(keys[i]))
            sonde_call_answer(call, "warning", "%s", sonde_recorder_get_property(keys[i]));
}

static int run_status(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    const char *name = sonde_recorder_get_property("name");
    const char *modes = sonde_recorder_get_property("recording");
    const char *file = sonde_recorder_get_property("file");
    const char *problem = sonde_recorder_get_property("warning_options");
    char triggers[512];

    sonde_triggers_describe(triggers, sizeof triggers);
    sonde_call_answer(call, "pid", "%d", getpid());
    if (name)
        sonde_call_answer(call, "name", "%s", name);
    sonde_call_answer(call, "agent_version", SONDE_VERSION);
    sonde_call_answer(call, "modes", "%s", modes ? modes : "none");
    sonde_call_answer(call, "paused", "%s",
                      sonde_recorder_get_property("paused") ? "true" : "false");
    if (file && !sonde_recorder_get_property("warning_file"))
        sonde_call_answer(call, "file", "%s", file);
    if (sonde_network_address())
        sonde_call_answer(call, "listen", "%s", sonde_network_address());
    if (*triggers)
        sonde_call_answer(call, "triggers", "%s", triggers);
    if (problem)
        sonde_call_answer(call, "problem", "%s", problem);
    warn_of_patterns(call);
    sonde_call_answer(call, "duration_ns", "%lld", (long long)sonde_recorder_elapsed_ns());
    sonde_call_answer(call, "history_bytes", "%zu", sonde_history_bytes());
    sonde_call_answer(call, "clients", "%zu", sonde_server_clients());
    return 0;
}

/* The flush tells those who watch of the change at once. */
static int conclude(JNIEnv *jni, SondeCall *call, int err)
{
    sonde_modes_flush(jni);
    run_status(jni, call, nullptr);
    return err;
}

static int run_start(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    SondeOptions options = {};

    int err = sonde_settings_read(call, &options, error);
    if (!err) {
        sonde_sessions_keep(&options);
        err = sonde_settings_apply(jni, &options, error);
    }
    sonde_options_clear(&options);
    return conclude(jni, call, err);
}

static int run_stop(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    SondeOptions options = {};

    int err = sonde_settings_read(call, &options, error);
    for (size_t i = 0; !err && i < options.n; i++)
        if (options.items[i].info->type != SONDE_OPTION_MODE)
            err = sonde_fail(error, -EINVAL, "“%s” is not a mode.", options.items[i].info->name);
    if (!err)
        sonde_settings_stop(jni, &options);
    sonde_options_clear(&options);
    return conclude(jni, call, err);
}

static int run_pause(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    return conclude(jni, call, sonde_modes_set_paused(jni, true, error));
}

static int run_resume(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    return conclude(jni, call, sonde_modes_set_paused(jni, false, error));
}

static int run_reset(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    sonde_modes_reset(jni);
    return conclude(jni, call, 0);
}

static int run_gc(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jvmtiError failure = (*jvmti)->ForceGarbageCollection(jvmti);

    return failure
               ? sonde_fail(error, -EIO, "The JVM refused to collect (JVMTI error %d).", failure)
               : 0;
}

static int run_performance(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    return sonde_call_send_history(call);
}

static int run_watch(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    const char *after = sonde_call_argument(call, "after");

    sonde_modes_flush(jni);
    return sonde_call_follow(call, after ? strtoull(after, nullptr, 10) : 0);
}

const SondeCommand sonde_status_command = {"status", false, run_status};
const SondeCommand sonde_start_command = {"start", false, run_start};
const SondeCommand sonde_stop_command = {"stop", false, run_stop};
const SondeCommand sonde_pause_command = {"pause", false, run_pause};
const SondeCommand sonde_resume_command = {"resume", false, run_resume};
const SondeCommand sonde_reset_command = {"reset", false, run_reset};
const SondeCommand sonde_gc_command = {"gc", true, run_gc};
const SondeCommand sonde_performance_command = {"performance", false, run_performance};
const SondeCommand sonde_watch_command = {"watch", false, run_watch};
