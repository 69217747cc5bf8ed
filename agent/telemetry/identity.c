#include "telemetry/identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent.h"
#include "java.h"
#include "recorder.h"
#include "telemetry/beans.h"
#include "telemetry/occupancy.h"
#include "telemetry/secrets.h"
#include "vm/vmstructs.h"

enum {
    MAX_PROPERTIES = 2000,
    MAX_VALUE_BYTES = 8192,
};

static void record_masked(const char *key, const char *value, bool single)
{
    char *masked = value ? sonde_mask_secrets(value, single) : nullptr;

    if (masked)
        sonde_recorder_property(key, "%.*s%s", MAX_VALUE_BYTES, masked,
                                strlen(masked) > MAX_VALUE_BYTES ? "…" : "");
    free(masked);
}

static void record_system_property(const char *name, const char *value)
{
    char key[256];

    snprintf(key, sizeof key, "property:%s", name);
    record_masked(key, sonde_name_is_secret(name) ? SONDE_MASK : value,
                  strcmp(name, "sun.java.command") != 0);
}

/* JVMTI knows the properties that the JVM began with, and needs no heap to tell them. */
static void record_initial(const char *key, const char *name)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    char *value;

    if ((*jvmti)->GetSystemProperty(jvmti, name, &value) != JVMTI_ERROR_NONE)
        return;
    if (key)
        record_masked(key, value, false);
    else
        record_system_property(name, value);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)value);
}

static void record_initial_properties(void)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jint n;
    char **names;

    if ((*jvmti)->GetSystemProperties(jvmti, &n, &names) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < n; i++) {
        if (i < MAX_PROPERTIES)
            record_initial(nullptr, names[i]);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)names[i]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)names);
    if (n > MAX_PROPERTIES)
        sonde_recorder_property("warning_properties",
                                "The summary lists only %d of the %d system properties.",
                                MAX_PROPERTIES, (int)n);
}

static void record_java_version(JNIEnv *jni)
{
    jclass system = sonde_heap_has_room(jni) ? sonde_java_class(jni, "java/lang/System") : nullptr;
    jstring key = system ? (*jni)->NewStringUTF(jni, "java.version") : nullptr;
    (*jni)->ExceptionClear(jni);
    char *version =
        sonde_java_text(jni, sonde_java_static(jni, key ? system : nullptr, "getProperty",
                                               "(Ljava/lang/String;)Ljava/lang/String;", key));

    if (version)
        sonde_recorder_property("java_version", "%s", version);
    else
        sonde_recorder_property("java_version", "%d", sonde_agent_java_version());
    free(version);
}

/* These include what came from JAVA_TOOL_OPTIONS and from argument files. */
static void record_flags(void)
{
    const char *const *const *flags = sonde_vm_static("Arguments::_jvm_args_array");
    const int *n_flags = sonde_vm_static("Arguments::_num_jvm_args");
    char *line = nullptr;
    size_t size;
    FILE *out = flags && n_flags ? open_memstream(&line, &size) : nullptr;

    if (!out)
        return;
    for (int i = 0; i < *n_flags; i++) {
        char *masked = sonde_mask_secrets((*flags)[i], true);
        fprintf(out, "%s%.*s", i ? " " : "", MAX_VALUE_BYTES, masked ? masked : SONDE_MASK);
        free(masked);
    }
    if (fclose(out) == 0)
        sonde_recorder_property("flags", "%s", *line ? line : "none");
    free(line);
}

static void record_system(JNIEnv *jni)
{
    struct utsname system;
    int64_t cpus = sonde_available_processors(jni);

    sonde_recorder_property("pid", "%d", getpid());
    if (uname(&system) == 0) {
        sonde_recorder_property("host", "%s", system.nodename);
        sonde_recorder_property("os", "%s %s %s", system.sysname, system.release, system.machine);
    }
    if (cpus != SONDE_UNKNOWN)
        sonde_recorder_property("cpus", "%lld", (long long)cpus);
}

void sonde_identity_record(JNIEnv *jni)
{
    record_initial("command", "sun.java.command");
    record_initial("jvm", "java.vm.name");
    record_initial("jvm_version", "java.vm.version");
    record_java_version(jni);
    record_flags();
    if (sonde_gc_name())
        sonde_recorder_property("collector", "%s", sonde_gc_name());
    record_system(jni);
    sonde_recorder_property("agent_loaded", sonde_agent_was_attached() ? "by attach" : "at launch");
    record_initial_properties();
}
