#include "diagnostics.h"

#include <errno.h>
#include <stdlib.h>

#include "agent.h"
#include "java.h"
#include "vm/vmstructs.h"

static int report_exception(JNIEnv *jni, const char *what, SondeError *error)
{
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    if (!thrown)
        return 0;

    (*jni)->ExceptionClear(jni);
    char *text =
        sonde_java_text(jni, sonde_java_object(jni, thrown, "toString", "()Ljava/lang/String;"));
    sonde_fail(error, 0, "The JVM could not %s: %s.", what, text ? text : "it is out of memory");
    free(text);
    return -EIO;
}

/* Unlike the platform's MBean server, this leaves java.util.logging alone. */
static int find_bean(JNIEnv *jni, jobject *bean, SondeError *error)
{
    if (!sonde_vm_is_hotspot())
        return sonde_fail(error, -ENOTSUP,
                          "Only HotSpot's heap can be read, and this JVM is another.");

    jclass type = sonde_java_class(jni, "com/sun/management/HotSpotDiagnosticMXBean");
    *bean = type ? sonde_java_static(
                       jni, sonde_java_class(jni, "java/lang/management/ManagementFactory"),
                       "getPlatformMXBean",
                       "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;", type)
                 : nullptr;
    if (*bean)
        return 0;
    return sonde_fail(error, -ENOTSUP,
                      "The JVM's diagnostic tools cannot be loaded: its heap is full, or it lacks "
                      "the module jdk.management. Use jcmd, or add the module.");
}

int sonde_jvm_dump_heap(JNIEnv *jni, const char *path, SondeError *error)
{
    jobject bean = nullptr;
    int err = find_bean(jni, &bean, error);
    if (err)
        return err;

    jmethodID dump = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, bean), "dumpHeap",
                                         "(Ljava/lang/String;Z)V");
    jstring name = dump ? (*jni)->NewStringUTF(jni, path) : nullptr;
    if (name)
        (*jni)->CallVoidMethod(jni, bean, dump, name, JNI_TRUE);
    return report_exception(jni, "dump its heap", error);
}

int sonde_jvm_command(JNIEnv *jni, const char *command, char **output, SondeError *error)
{
    /* The bean's library holds the native method, which uses nothing of its object. */
    jobject bean = nullptr;
    int err = find_bean(jni, &bean, error);
    if (err)
        return err;

    jclass class = (*jni)->FindClass(
        jni, sonde_agent_java_version() == 8 ? "sun/management/DiagnosticCommandImpl"
                                             : "com/sun/management/internal/DiagnosticCommandImpl");
    jmethodID execute = class ? (*jni)->GetMethodID(jni, class, "executeDiagnosticCommand",
                                                    "(Ljava/lang/String;)Ljava/lang/String;")
                              : nullptr;
    jobject runner = execute ? (*jni)->AllocObject(jni, class) : nullptr;
    jstring line = runner ? (*jni)->NewStringUTF(jni, command) : nullptr;
    jobject result = line ? (*jni)->CallObjectMethod(jni, runner, execute, line) : nullptr;

    if ((err = report_exception(jni, "run a diagnostic command", error)))
        return err;
    return (*output = sonde_java_text(jni, result)) ? 0 : -ENOMEM;
}
