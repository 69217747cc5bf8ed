/* HotSpot packs many routines, such as array copies and intrinsics, into a few blobs. Only JVMTI
 * tells where each one lies. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "vm/code.h"

typedef struct {
    SondeSpan code;
    char *name;
} Routine;

static SONDE_ARRAY(Routine) routines;
static pthread_t asker;

static bool holds_routines(const char *blob_name)
{
    return strncmp(blob_name, "Stub", 4) == 0 || strncmp(blob_name, "MethodHandles", 13) == 0;
}

static void JNICALL on_code(jvmtiEnv *jvmti, const char *name, const void *address, jint length)
{
    Routine routine = {{(uintptr_t)address, (uintptr_t)address + length}};
    if (!pthread_equal(pthread_self(), asker) || !name || holds_routines(name) ||
        strncmp(name, "I2C", 3) == 0)
        return;
    if ((routine.name = strdup(name)) && !SONDE_PUSH(routines, routine))
        free(routine.name);
}

static void ask_for_routines(void)
{
    static const jvmtiEventCallbacks callbacks = {.DynamicCodeGenerated = on_code};
    static jvmtiEnv *jvmti;
    const jvmtiEvent event = JVMTI_EVENT_DYNAMIC_CODE_GENERATED;

    if (!jvmti && !(jvmti = sonde_agent_new_jvmti()))
        return;
    while (routines.n > 0)
        free(routines.items[--routines.n].name);
    asker = pthread_self();
    if (!(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
        !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, nullptr)) {
        (*jvmti)->GenerateEvents(jvmti, event);
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, event, nullptr);
    }
}

static bool knows_blob(uintptr_t blob)
{
    for (size_t i = 0; i < routines.n; i++) {
        if (sonde_span_has(sonde_blob_span(blob), routines.items[i].code.begin))
            return true;
    }
    return false;
}

void sonde_stub_name(uintptr_t blob, uintptr_t pc, char *name, size_t size)
{
    sonde_blob_name(blob, name, size);
    if (!holds_routines(name))
        return;

    /* Since JDK 21 the compiler's stubs are made after start-up. */
    if (!knows_blob(blob))
        ask_for_routines();
    for (size_t i = 0; i < routines.n; i++) {
        if (sonde_span_has(routines.items[i].code, pc))
            snprintf(name, size, "%s", routines.items[i].name);
    }
}
