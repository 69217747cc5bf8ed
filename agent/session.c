/* session.c: the commands that end something: detach, exit, and record, which undoes itself. */
#include <errno.h>

#include "call.h"
#include "flush.h"
#include "lifecycle.h"
#include "modes.h"
#include "recording.h"
#include "server.h"
#include "settings.h"

static int run_detach(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    sonde_agent_detach(jni);
    return 0;
}

/* As the application would end by itself, with its shutdown hooks. */
static void exit_jvm(JNIEnv *jni, void *unused)
{
    jclass system = (*jni)->FindClass(jni, "java/lang/System");
    jmethodID exit = system ? (*jni)->GetStaticMethodID(jni, system, "exit", "(I)V") : NULL;

    if (exit)
        (*jni)->CallStaticVoidMethod(jni, system, exit, 0);
    sonde_log("The application refused to exit.");
}

/* The reply comes as the JVM ends. */
static int run_exit(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    sonde_settings_stop(jni, &(SondeOptions){0});
    sonde_modes_flush(jni);
    sonde_recording_end();
    if (sonde_agent_spawn(jni, "Sonde exit", exit_jvm, NULL))
        return sonde_fail(error, -ENOMEM,
                          "The recording is finished, but the JVM has no room for the thread that "
                          "would end it.");
    return sonde_call_follow_from_now(call);
}

static struct {
    bool running, detaches;
    SondeOptions modes; /* those that it started */
} record;

static void detach_if_alone(JNIEnv *jni, void *unused)
{
    if (sonde_server_clients() <= 1 && !sonde_recorder_get_property("recording"))
        sonde_agent_detach(jni);
}

/* Also runs when the client has vanished, so that a lost link leaves nothing recording. */
static void end_record(JNIEnv *jni, void *unused)
{
    if (record.modes.n && sonde_agent_is_active())
        sonde_settings_stop(jni, &record.modes);
    sonde_modes_flush(jni);
    sonde_options_clear(&record.modes);
    record.running = false;
    if (record.detaches)
        sonde_agent_post(detach_if_alone, NULL);
}

/* A mode that runs already is someone else's, and keeps its settings. */
static int choose_modes(SondeCall *call, SondeOptions *options)
{
    int err = 0;

    for (const SondeOptionInfo *info = sonde_option_table; !err && info->name; info++) {
        if (info->type != SONDE_OPTION_MODE || !sonde_options_has(options, info->name))
            continue;
        if (sonde_modes_is_on(info->name)) {
            sonde_options_remove(options, info->name);
            sonde_call_answer(call, "was_running", "%s", info->name);
        } else {
            err = sonde_options_add(&record.modes, info->name, NULL);
        }
    }
    return err;
}

static int begin_record(JNIEnv *jni, SondeCall *call, bool detaches, SondeError *error)
{
    SondeOptions options = {0};

    if (record.running)
        return sonde_fail(error, -EBUSY,
                          "Another “sonde record” is running in this JVM. Wait for it, or take a "
                          "snapshot.");
    if (sonde_recorder_get_property("paused"))
        return sonde_fail(error, -EBUSY, "Recording is paused. Run “sonde resume” first.");

    record.running = true;
    record.detaches = detaches;
    sonde_call_at_end(call, end_record);
    int err = sonde_settings_read(call, &options, error);
    if (!err && !(err = choose_modes(call, &options)) && !(err = sonde_call_follow_from_now(call)))
        err = sonde_settings_apply(jni, &options, error);
    if (!err)
        sonde_call_progress(call, "Recording", 0, 0);
    sonde_options_clear(&options);
    return err;
}

/* Sends only what is recorded from now on, until the client says "end". */
static int run_record(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    return begin_record(jni, call, false, error);
}

/* The same for a client that attached for the purpose. */
static int run_visit(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    return begin_record(jni, call, true, error);
}

const SondeCommand sonde_detach_command = {"detach", false, run_detach};
const SondeCommand sonde_exit_command = {"exit", false, run_exit};
const SondeCommand sonde_record_command = {"record", false, run_record};
const SondeCommand sonde_visit_command = {"visit", false, run_visit};
