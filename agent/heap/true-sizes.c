#include "true-sizes.h"

#include <sonde/text.h>

#include "agent.h"
#include "java.h"
#include "vm/vmstructs.h"

#define AMBIGUOUS 1

static SondeLayout read_layout(void)
{
    SondeLayout layout = {.header_bytes = 2 * sizeof(void *),
                          .reference_bytes = sizeof(void *),
                          .alignment = sonde_vm_flag_number("ObjectAlignmentInBytes", 8)};

    if (sonde_vm_flag_bool("UseCompressedOops", false))
        layout.reference_bytes = 4;
    if (sonde_vm_flag_bool("UseCompressedClassPointers", true))
        layout.header_bytes = 12;
    if (sonde_vm_flag_bool("UseCompactObjectHeaders", false))
        layout.header_bytes = 8;
    /* Before JDK 23, the elements of every array start at a word. */
    layout.array_base = layout.header_bytes + 4;
    if (sonde_agent_java_version() < 23)
        layout.array_base = sonde_align_up(layout.array_base, sizeof(void *));
    return layout;
}

static uint64_t key_of(const char *class_name)
{
    char name[1024];

    sonde_class_name(class_name, name, sizeof name);
    return sonde_hash(name, strlen(name));
}

static void enter(SondeIndex *index, uint64_t key, uint32_t bytes)
{
    const uint32_t known = sonde_index_get(index, key);

    if (bytes)
        sonde_index_put(index, key, known && known != bytes ? AMBIGUOUS : bytes);
}

/* A class object points at its Klass from a hidden field. Unsafe reads that safely while the
 * collector moves the object. */
typedef struct {
    jobject unsafe;
    jmethodID get_long;
    jlong klass_offset;
    int helper_offset;
} Prober;

static Prober make_prober(JNIEnv *jni)
{
    const bool is_old = sonde_agent_java_version() == 8;
    const int *klass_offset = sonde_vm_static("java_lang_Class::_klass_offset");
    jclass class = sonde_java_class(jni, is_old ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe");
    Prober prober = {.helper_offset = sonde_vm_offset("Klass::_layout_helper")};

    if (class && klass_offset && prober.helper_offset >= 0 && sizeof(void *) == sizeof(jlong)) {
        prober.klass_offset = *klass_offset;
        prober.get_long = (*jni)->GetMethodID(jni, class, "getLong", "(Ljava/lang/Object;J)J");
        prober.unsafe = prober.get_long ? (*jni)->AllocObject(jni, class) : nullptr;
    }
    (*jni)->ExceptionClear(jni);
    return prober;
}

/* The helper is negative for an array, and its lowest bit is a flag. */
static uint32_t instance_bytes(JNIEnv *jni, const Prober *prober, jclass class)
{
    int32_t helper = 0;
    if (!prober->unsafe)
        return 0;

    jlong klass =
        (*jni)->CallLongMethod(jni, prober->unsafe, prober->get_long, class, prober->klass_offset);
    if ((*jni)->ExceptionCheck(jni))
        (*jni)->ExceptionClear(jni);
    else if (klass)
        helper = SONDE_AT(int32_t, klass, prober->helper_offset);
    return helper > 0 ? helper & ~7 : 0;
}

void sonde_true_sizes_read(JNIEnv *jni, SondeTrueSizes *sizes)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    const Prober prober = make_prober(jni);
    jclass *classes;
    jint n;

    *sizes = (SondeTrueSizes){read_layout()};
    if ((*jvmti)->GetLoadedClasses(jvmti, &n, &classes))
        return;
    /* Only so that -Xcheck:jni does not warn of the references that are there already. */
    if ((*jni)->EnsureLocalCapacity(jni, n + 16))
        (*jni)->ExceptionClear(jni);
    for (jint i = 0; i < n; i++) {
        char *signature;
        jlong class_bytes;
        if (!(*jvmti)->GetClassSignature(jvmti, classes[i], &signature, nullptr)) {
            const uint64_t key = key_of(signature);
            enter(&sizes->instances, key, instance_bytes(jni, &prober, classes[i]));
            /* JDK 8 answers with the size of the Klass. */
            if (sonde_agent_java_version() > 8 &&
                !(*jvmti)->GetObjectSize(jvmti, classes[i], &class_bytes))
                enter(&sizes->classes, key, class_bytes);
            (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
        }
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

void sonde_true_sizes_clear(SondeTrueSizes *sizes)
{
    sonde_index_clear(&sizes->instances);
    sonde_index_clear(&sizes->classes);
}

uint32_t sonde_true_size(const SondeIndex *index, const char *class_name)
{
    const uint32_t bytes = sonde_index_get(index, key_of(class_name));

    return bytes == AMBIGUOUS ? 0 : bytes;
}
