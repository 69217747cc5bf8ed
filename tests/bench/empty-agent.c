/* A JVMTI agent that takes an environment and does nothing with it. */
#include <jvmti.h>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    void *jvmti;
    return (*vm)->GetEnv(vm, &jvmti, JVMTI_VERSION_1_0);
}
