/* An agent that makes this JVM look like a later one: it renames the fields in HotSpot's tables
 * whose type starts with its option. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>

static uint64_t number(const char *name)
{
    return *(const uint64_t *)dlsym(RTLD_DEFAULT, name);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    uint64_t type_at = number("gHotSpotVMStructEntryTypeNameOffset");
    uint64_t field_at = number("gHotSpotVMStructEntryFieldNameOffset");
    uint64_t stride = number("gHotSpotVMStructEntryArrayStride");
    char *entry = *(char **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");

    for (const char *type; (type = *(const char **)(entry + type_at)); entry += stride)
        if (!options || strncmp(type, options, strlen(options)) == 0)
            *(const char **)(entry + field_at) = "_renamed";
    return JNI_OK;
}
