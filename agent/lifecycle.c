#include "lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "application.h"
#include "call.h"
#include "flush.h"
#include "listener.h"
#include "loop.h"
#include "modes.h"
#include "recording.h"
#include "remote/network.h"
#include "server.h"
#include "session.h"
#include "settings.h"
#include "telemetry/beans.h"
#include "triggers/triggers.h"
#include "worker.h"

static JavaVM *java_vm;
static jvmtiEnv *core;
static SondeOptions options;
static SondeError refusal; /* of the options of the last attach, or empty */
static bool attached, started;
static atomic_bool active;
static atomic_bool ending;
static int java_version;

bool sonde_agent_was_attached(void)
{
    return attached;
}

bool sonde_agent_is_ending(void)
{
    return ending;
}

int sonde_agent_java_version(void)
{
    return java_version;
}

const SondeOptions *sonde_agent_options(void)
{
    return &options;
}

jvmtiEnv *sonde_agent_jvmti(void)
{
    return core;
}

jvmtiEnv *sonde_agent_new_jvmti(void)
{
    jvmtiEnv *jvmti;
    return (*java_vm)->GetEnv(java_vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK ? jvmti
                                                                                     : nullptr;
}

bool sonde_agent_is_active(void)
{
    return active;
}

/* A client that attached hears of it through `status`. */
static void report(const SondeError *error)
{
    sonde_log("%s", error->text);
    sonde_recorder_property("warning_options", "%s", error->text);
}

static void open_doors(JNIEnv *jni, void *unused)
{
    SondeError error;

    if (sonde_network_open(&options, &error))
        report(&error);
    if (sonde_listener_open(&error))
        report(&error);
}

/* Puts the options into effect. What fails is logged and leaves the rest working. */
static void apply_options(JNIEnv *jni, void *unused)
{
    SondeError error;

    active = true;
    sonde_recorder_property("warning_options", "%s", refusal.text);
    sonde_sessions_keep(&options);
    if (sonde_options_has(&options, "file"))
        sonde_recording_begin();
    if (sonde_settings_apply(jni, &options, &error))
        report(&error);
    if (attached || started)
        open_doors(jni, nullptr);
    else
        sonde_agent_post(open_doors, nullptr);
}

static void stop_everything(JNIEnv *jni, bool exiting)
{
    active = false;
    sonde_triggers_clear();
    sonde_modes_end(jni, exiting);
    sonde_settings_stop(jni, &(SondeOptions){});
    sonde_recording_end();
    sonde_calls_end();
    sonde_listener_close();
    sonde_network_close();
}

static void close_clients(JNIEnv *jni, void *unused)
{
    sonde_server_close_all();
}

static void shut_down(JNIEnv *jni, void *unused)
{
    stop_everything(jni, true);
    close_clients(jni, nullptr);
}

void sonde_agent_detach(JNIEnv *jni)
{
    if (!active)
        return;
    stop_everything(jni, false);
    sonde_modes_reset(jni);
    sonde_recorder_property("file", "%s", "");
    /* Later, so that the client who asked gets its reply. */
    sonde_agent_post(close_clients, nullptr);
}

static int start(JNIEnv *jni)
{
    int err = sonde_recorder_init();
    if (!err)
        err = sonde_loop_init(jni, sonde_modes_drain);
    if (!err) {
        /* Both take a little heap the first time, and must work when none is left. */
        sonde_heap_usage(jni);
        sonde_worker_prepare(jni);
        sonde_loop_call(jni, apply_options, nullptr);
        err = sonde_loop_start(jni);
        if (err)
            shut_down(jni, nullptr);
    }
    if (err)
        sonde_log("The agent could not start: %s. The application runs without it.",
                  strerror(-err));
    started = !err;
    return err;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    start(jni);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    sonde_triggers_exit();
    ending = true;
    if (!sonde_loop_finish(shut_down))
        sonde_log("The JVM exits before the agent could finish, so a recording may lack its end.");
    sonde_network_linger();
}

static int join_jvm(JavaVM *vm)
{
    static const jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    jint version;

    java_vm = vm;
    core = sonde_agent_new_jvmti();
    if (!core || (*core)->GetVersionNumber(core, &version) ||
        (*core)->SetEventCallbacks(core, &callbacks, sizeof callbacks) ||
        (*core)->SetEventNotificationMode(core, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr) ||
        (!attached &&
         (*core)->SetEventNotificationMode(core, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr))) {
        sonde_log("This JVM lacks JVMTI 1.2, which the agent needs.");
        return -ENOTSUP;
    }

    /* From JDK 9 on, JVMTI's major version is the JDK's. */
    java_version = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    if (java_version < 9)
        java_version = 8;
    sonde_modes_load(&options);
    return 0;
}

/* A closed standard stream would lend its number to a file of ours, and the application's output
 * would go there. Reads and writes fail on O_PATH just as they do on a closed descriptor. */
static void reserve_standard_descriptors(void)
{
    int fd;
    do
        fd = open("/", O_PATH | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

/* Checks all that can be checked before anything starts, and creates the file. */
static int prepare(const char *earlier_file, SondeError *error)
{
    const char *file = sonde_options_text(&options, "file");

    reserve_standard_descriptors();
    int err = sonde_network_check(&options, error);
    if (!err)
        err = sonde_triggers_check(&options, error);
    return err || file == earlier_file ? err : sonde_recording_create(file, error);
}

/* The agent may be named twice, say in JAVA_TOOL_OPTIONS and on the command line. */
int sonde_agent_load(JavaVM *vm, const char *text)
{
    const char *earlier_file = sonde_options_text(&options, "file");
    SondeError error;

    sonde_application_read(vm);
    int err = sonde_options_parse(&options, text, &error);
    if (!err && !java_vm && !sonde_application_is_selected(&options)) {
        sonde_options_clear(&options);
        return 0;
    }
    if (err || (err = prepare(earlier_file, &error))) {
        sonde_log("%s", error.text);
        return err;
    }
    return java_vm ? 0 : join_jvm(vm);
}

/* The JVM passes only a number to the client that attaches. So where a path, a port or a token is
 * at fault, the agent starts without the options, and tells the client why. */
static int renew_options(const char *text)
{
    SondeOptions parsed = {};

    int err = sonde_options_parse(&parsed, text, &refusal);
    if (err) {
        sonde_log("%s", refusal.text);
        sonde_options_clear(&parsed);
    } else {
        sonde_options_clear(&options);
        options = parsed;
    }
    *refusal.text = '\0';
    if (!err && prepare(nullptr, &refusal))
        sonde_options_clear(&options);
    return err;
}

typedef struct {
    const char *text;
    int err;
} Reattach;

static void reattach(JNIEnv *jni, void *data)
{
    Reattach *request = data;

    if ((request->err = renew_options(request->text)))
        return;
    /* The time since it was detached is in no total. */
    if (!active)
        sonde_modes_reset(jni);
    apply_options(jni, nullptr);
}

/* The JVM's attach listener can run before JVMTI's live phase has begun. */
static bool is_live(JavaVM *vm)
{
    jvmtiEnv *jvmti;
    jvmtiPhase phase;

    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return false;
    bool live = (*jvmti)->GetPhase(jvmti, &phase) == JVMTI_ERROR_NONE && phase == JVMTI_PHASE_LIVE;
    (*jvmti)->DisposeEnvironment(jvmti);
    return live;
}

int sonde_agent_attach(JavaVM *vm, const char *text)
{
    if (started) {
        Reattach request = {text, -ECANCELED};
        sonde_agent_run(reattach, &request);
        return request.err;
    }

    JNIEnv *jni;
    if (!is_live(vm))
        return -EAGAIN;
    if (java_vm || (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        return -ENOTSUP;

    attached = true;
    sonde_application_read(vm);
    int err = renew_options(text);
    if (!err)
        err = join_jvm(vm);
    return err ? err : start(jni);
}
