#include "vm/lifetime.h"

#include <stdatomic.h>
#include <string.h>

#include "agent.h"
#include "vm/counters.h"
#include "vm/layout.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

static SondeCounter n_unloaded;
static _Atomic uint64_t n_unload_events;
static const volatile uint32_t *n_full_collections;
static SondeSpan shared;
static int loader_offset, is_hidden_offset;
static jobject loaders[2]; /* the system loader and its parent */
/* Their ClassLoaderData, once it is known, and the boot loader's. */
static uintptr_t permanent_data[SONDE_COUNT(loaders) + 1];

static void JNICALL on_class_unload(jvmtiEnv *jvmti, ...)
{
    n_unload_events++;
}

/* For -XX:-UsePerfData. HotSpot's extension event comes a moment late, so full collections count
 * too. */
static void listen_for_unloading(void)
{
    n_full_collections = sonde_vm_full_collections();

    jvmtiEnv *jvmti = sonde_agent_new_jvmti();
    jvmtiExtensionEventInfo *events;
    jint n;
    if (!jvmti || (*jvmti)->GetExtensionEvents(jvmti, &n, &events))
        return;
    for (jint i = 0; i < n; i++) {
        jint index = events[i].extension_event_index;
        if (strcmp(events[i].id, "com.sun.hotspot.events.ClassUnload") == 0 &&
            !(*jvmti)->SetExtensionEventCallback(jvmti, index, on_class_unload))
            (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, index, nullptr);
    }
}

static jobject loader_in(JNIEnv *jni, jclass class, jobject child)
{
    const char *type = "Ljava/lang/ClassLoader;";
    jfieldID field = child ? (*jni)->GetFieldID(jni, class, "parent", type)
                           : (*jni)->GetStaticFieldID(jni, class, "scl", type);
    (*jni)->ExceptionClear(jni);
    if (!field)
        return nullptr;
    return (*jni)->NewGlobalRef(jni, child ? (*jni)->GetObjectField(jni, child, field)
                                           : (*jni)->GetStaticObjectField(jni, class, field));
}

static uintptr_t loader_data_of(jmethodID id)
{
    uintptr_t method = sonde_peek_word((uintptr_t)id, 0);
    uintptr_t const_method = sonde_peek_word(method, sonde_layout.method.const_method);
    uintptr_t pool = sonde_peek_word(const_method, sonde_layout.const_method.constants);

    return sonde_peek_word(sonde_peek_word(pool, sonde_layout.pool.holder),
                           sonde_layout.klass.loader_data);
}

void sonde_lifetime_init(JNIEnv *jni)
{
    if (!(n_unloaded = sonde_vm_counter("java.cls.unloadedClasses")))
        listen_for_unloading();

    const uintptr_t *base = sonde_vm_static("MetaspaceObj::_shared_metaspace_base");
    const uintptr_t *top = sonde_vm_static("MetaspaceObj::_shared_metaspace_top");
    if (base && top)
        shared = (SondeSpan){*base, *top};

    loader_offset = sonde_vm_offset("ClassLoaderData::_class_loader");
    is_hidden_offset = sonde_vm_offset("ClassLoaderData::_has_class_mirror_holder "
                                       "ClassLoaderData::_is_anonymous");
    jclass class = (*jni)->FindClass(jni, "java/lang/ClassLoader");
    (*jni)->ExceptionClear(jni);
    if (!class)
        return;
    permanent_data[SONDE_COUNT(loaders)] =
        loader_data_of((*jni)->GetMethodID(jni, class, "<init>", "()V"));
    (*jni)->ExceptionClear(jni);
    if ((loaders[0] = loader_in(jni, class, nullptr)))
        loaders[1] = loader_in(jni, class, loaders[0]);
}

uint64_t sonde_methods_epoch(void)
{
    if (n_unloaded)
        return *n_unloaded;
    return n_unload_events + (n_full_collections ? *n_full_collections : 0);
}

bool sonde_metadata_is_shared(uintptr_t address)
{
    return sonde_span_has(shared, address);
}

bool sonde_klass_is_permanent(uintptr_t klass)
{
    uint8_t is_hidden = 0;
    uintptr_t data = sonde_peek_word(klass, sonde_layout.klass.loader_data), loader;
    if (sonde_layout.klass.loader_data < 0 || loader_offset < 0 ||
        !sonde_peek(&loader, data + loader_offset, sizeof loader))
        return false;

    /* A hidden class is unloaded on its own. */
    if (is_hidden_offset >= 0 && (!sonde_peek(&is_hidden, data + is_hidden_offset, 1) || is_hidden))
        return false;
    for (size_t i = 0; data && i < SONDE_COUNT(permanent_data); i++)
        if (data == permanent_data[i])
            return true;

    /* A concurrent collector mends two references at different times, so one match must do. */
    if (sonde_layout.java_version > 8)
        loader = sonde_peek_word(loader, 0);
    for (size_t i = 0; i < SONDE_COUNT(loaders); i++) {
        /* A global reference points to the object's address, and may have a tag. */
        if (loader && loader == sonde_peek_word((uintptr_t)loaders[i] & ~(uintptr_t)3, 0)) {
            permanent_data[i] = data;
            return true;
        }
    }
    return false;
}
