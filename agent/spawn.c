/* spawn.c: threads that JVMTI runs, which Thread.getAllStackTraces() and ThreadMXBean leave out. */
#include <errno.h>
#include <stdlib.h>

#include "agent.h"

typedef struct {
    SondeTask task;
    void *data;
} Start;

static void JNICALL run_thread(jvmtiEnv *jvmti, JNIEnv *jni, void *data)
{
    Start start = *(Start *)data;

    free(data);
    start.task(jni, start.data);
    (*jni)->ExceptionClear(jni);
}

/* In the system group, so that the application's Thread.activeCount() stays as it was. */
static jthread new_thread(jvmtiEnv *jvmti, JNIEnv *jni, const char *name)
{
    jint n_groups;
    jthreadGroup *groups;
    if ((*jvmti)->GetTopThreadGroups(jvmti, &n_groups, &groups) != JVMTI_ERROR_NONE)
        return nullptr;
    jthreadGroup group = n_groups > 0 ? groups[0] : nullptr;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)groups);

    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor =
        class ? (*jni)->GetMethodID(jni, class, "<init>",
                                    "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
              : nullptr;
    jstring text = constructor ? (*jni)->NewStringUTF(jni, name) : nullptr;
    return text ? (*jni)->NewObject(jni, class, constructor, group, text) : nullptr;
}

jobject sonde_agent_new_thread(JNIEnv *jni, const char *name)
{
    jobject global = nullptr;

    if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        jthread thread = new_thread(sonde_agent_jvmti(), jni, name);
        global = (*jni)->ExceptionCheck(jni) ? nullptr : (*jni)->NewGlobalRef(jni, thread);
        (*jni)->PopLocalFrame(jni, nullptr);
    }
    (*jni)->ExceptionClear(jni);
    return global;
}

int sonde_agent_start_thread(JNIEnv *jni, jobject thread, SondeTask task, void *data)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    Start *start = thread ? malloc(sizeof *start) : nullptr;
    bool started = false;

    if (start) {
        *start = (Start){task, data};
        started = (*jvmti)->RunAgentThread(jvmti, thread, run_thread, start,
                                           JVMTI_THREAD_NORM_PRIORITY) == JVMTI_ERROR_NONE;
    }
    (*jni)->DeleteGlobalRef(jni, thread);
    if (!started)
        free(start);
    return started ? 0 : -ENOMEM;
}

int sonde_agent_spawn(JNIEnv *jni, const char *name, SondeTask task, void *data)
{
    return sonde_agent_start_thread(jni, sonde_agent_new_thread(jni, name), task, data);
}
