/* An agent that samples allocations and does nothing with them: the floor of a sample's cost, and a
 * rival for the capability. Its option is the interval in bytes. */
#include <jvmti.h>
#include <stdlib.h>

static void JNICALL on_allocation(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                  jclass class, jlong size)
{
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    static const jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    static const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};
    jvmtiEnv *jvmti;

    return !options || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &wanted) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)strtol(options, nullptr, 10)) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                              nullptr);
}
