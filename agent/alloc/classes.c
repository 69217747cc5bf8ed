#include "alloc/classes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/index.h>

#include "threads/java-fields.h"

enum {
    SITE_BITS = 12,
    MAX_SHARED = 16384,
};

/* A shared one is never freed, since any thread may be looking at it. */
struct SondeAllocatedClass {
    jweak class; /* nullptr unless it is shared */
    uint32_t label;
    char signature[];
};

static _Atomic(SondeAllocatedClass *) by_site[1 << SITE_BITS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SondeIndex by_signature;
static SONDE_ARRAY(SondeAllocatedClass *) shared;

static SondeAllocatedClass *new_class(const char *signature)
{
    size_t size = strlen(signature) + 1;
    SondeAllocatedClass *entry = calloc(1, sizeof *entry + size);

    if (entry)
        memcpy(entry->signature, signature, size);
    return entry;
}

/* No JNI call is made under the lock: one may wait for a collection, or stop for good. */
static SondeAllocatedClass *find_shared(uint64_t hash)
{
    SondeAllocatedClass *entry = nullptr;

    if (pthread_mutex_trylock(&lock) == 0) {
        uint32_t place = sonde_index_get(&by_signature, hash);
        entry = place ? shared.items[place - 1] : nullptr;
        pthread_mutex_unlock(&lock);
    }
    return entry;
}

static bool share(SondeAllocatedClass *entry, uint64_t hash)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return false;

    bool added =
        shared.n < MAX_SHARED && !sonde_index_get(&by_signature, hash) && SONDE_PUSH(shared, entry);
    if (added)
        sonde_index_put(&by_signature, hash, shared.n);
    pthread_mutex_unlock(&lock);
    return added;
}

static SondeAllocatedClass *class_named(JNIEnv *jni, jclass class, const char *signature)
{
    uint64_t hash = sonde_hash(signature, strlen(signature));
    SondeAllocatedClass *entry = find_shared(hash);

    if (entry || !(entry = new_class(signature)))
        return entry;
    entry->class = (*jni)->NewWeakGlobalRef(jni, class);
    if (entry->class && !share(entry, hash)) {
        (*jni)->DeleteWeakGlobalRef(jni, entry->class);
        entry->class = nullptr;
    }
    return entry;
}

SondeAllocatedClass *sonde_allocated_class(jvmtiEnv *jvmti, JNIEnv *jni, jclass class,
                                           uint64_t site)
{
    _Atomic(SondeAllocatedClass *) *slot =
        &by_site[site * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BITS)];
    SondeAllocatedClass *entry = atomic_load_explicit(slot, memory_order_acquire);
    char *signature;

    if (entry && (*jni)->IsSameObject(jni, entry->class, class))
        return entry;
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, nullptr) != JVMTI_ERROR_NONE)
        return nullptr;
    entry = class_named(jni, class, signature);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    if (entry && entry->class)
        atomic_store_explicit(slot, entry, memory_order_release);
    return entry;
}

uint32_t sonde_allocated_class_label(SondeAllocatedClass *class)
{
    if (!class)
        return 0;
    if (!class->label)
        class->label = sonde_class_label(class->signature);

    uint32_t label = class->label;
    if (!class->class)
        free(class);
    return label;
}
