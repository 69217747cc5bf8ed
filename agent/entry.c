/* entry.c: what the library exports. */
#include <jvmti.h>

#include "lifecycle.h"

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    return sonde_agent_load(vm, options) ? JNI_ERR : JNI_OK;
}

/* The client gets the errno. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    return -sonde_agent_attach(vm, options);
}
