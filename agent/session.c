/* session.c: the commands that end something: detach, exit, and record, which undoes itself. */
#include "session.h"

#include <errno.h>
#include <stdlib.h>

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
    jmethodID exit = system ? (*jni)->GetStaticMethodID(jni, system, "exit", "(I)V") : nullptr;

    if (exit)
        (*jni)->CallStaticVoidMethod(jni, system, exit, 0);
    sonde_log("The application refused to exit.");
}

/* The reply comes as the JVM ends. */
static int run_exit(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    sonde_settings_stop(jni, &(SondeOptions){});
    sonde_modes_flush(jni);
    sonde_recording_end();
    if (sonde_agent_spawn(jni, "Sonde exit", exit_jvm, nullptr))
        return sonde_fail(error, -ENOMEM,
                          "The recording is finished, but the JVM has no room for the thread that "
                          "would end it.");
    return sonde_call_follow_from_now(call);
}

typedef struct Session {
    SondeOptions options;
    struct Session *next;
} Session;

static Session *sessions;
static SondeOptions lent; /* the modes that only sessions want */
static bool is_visit;     /* the agent was attached only for sessions */

void sonde_sessions_keep(const SondeOptions *options)
{
    is_visit = false;
    for (size_t i = 0; i < options->n; i++)
        sonde_options_remove(&lent, options->items[i].info->name);
}

static bool is_held(const char *mode)
{
    for (const Session *session = sessions; session; session = session->next)
        if (sonde_options_has(&session->options, mode))
            return true;
    return false;
}

static void stop_unheld_modes(JNIEnv *jni)
{
    for (size_t i = lent.n; i-- > 0;) {
        const char *mode = lent.items[i].info->name;
        if (is_held(mode))
            continue;
        sonde_settings_stop(jni, &(SondeOptions){&lent.items[i], 1});
        sonde_options_remove(&lent, mode);
    }
}

/* A viewer that has connected since keeps the agent there. */
static void end_visit(JNIEnv *jni, void *unused)
{
    if (is_visit && !sessions && sonde_server_clients() <= 1)
        sonde_agent_detach(jni);
}

/* Also runs when the client has vanished, so that a lost link leaves nothing recording. */
static void end_session(JNIEnv *jni, void *data)
{
    Session *session = data, **link = &sessions;

    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
    sonde_options_clear(&session->options);
    free(session);

    stop_unheld_modes(jni);
    sonde_modes_flush(jni);
    sonde_agent_post(end_visit, nullptr);
}

/* A mode that runs already keeps its settings. */
static int borrow_modes(SondeCall *call, SondeOptions *options)
{
    int err = 0;

    for (const SondeOptionInfo *info = sonde_option_table; !err && info->name; info++) {
        if (info->type != SONDE_OPTION_MODE || !sonde_options_has(options, info->name))
            continue;
        if (sonde_modes_is_on(info->name)) {
            sonde_options_remove(options, info->name);
            sonde_call_answer(call, "was_running", "%s", info->name);
        } else if (!sonde_options_has(&lent, info->name)) {
            err = sonde_options_add(&lent, info->name, nullptr);
        }
    }
    return err;
}

static int begin_session(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    if (sonde_recorder_get_property("paused"))
        return sonde_fail(error, -EBUSY, "Recording is paused. Run “sonde resume” first.");
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return -ENOMEM;
    session->next = sessions;
    sessions = session;
    sonde_call_at_end(call, end_session, session);

    SondeOptions options = {};
    int err;
    if (!(err = sonde_settings_read(call, &session->options, error)) &&
        !(err = sonde_options_copy(&options, &session->options)) &&
        !(err = borrow_modes(call, &options)) && !(err = sonde_call_follow_from_now(call)) &&
        !(err = sonde_settings_apply(jni, &options, error)))
        sonde_call_progress(call, "Recording", 0, 0);
    sonde_options_clear(&options);
    return err;
}

/* Sends only what is recorded from now on, until the client says "end". */
static int run_record(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    return begin_session(jni, call, error);
}

/* The same for a client that attached for the purpose. */
static int run_visit(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    is_visit = true;
    return begin_session(jni, call, error);
}

const SondeCommand sonde_detach_command = {"detach", false, run_detach};
const SondeCommand sonde_exit_command = {"exit", false, run_exit};
const SondeCommand sonde_record_command = {"record", false, run_record};
const SondeCommand sonde_visit_command = {"visit", false, run_visit};
