#include "threads/owners.h"

#include <sonde/index.h>

#include "threads/census.h"
#include "threads/java-fields.h"
#include "threads/look.h"
#include "vm/vmstructs.h"

enum {
    N_HINTS = 4096,
    N_REMEMBERED = 4096
};

typedef struct {
    atomic_bool is_busy;
    int64_t id;
    _Atomic jweak thread;
} Memory;

static _Atomic uint32_t hints[N_HINTS]; /* where in the registry a search last ended */
static Memory memories[N_REMEMBERED];
static struct {
    _Atomic uint32_t hash;
    _Atomic int64_t id;
} held[N_REMEMBERED];

/* Virtual threads */

static Memory *enter_memory(int64_t id)
{
    Memory *memory = &memories[(uint64_t)id % N_REMEMBERED];
    return atomic_exchange(&memory->is_busy, true) ? nullptr : memory;
}

void sonde_owners_remember(JNIEnv *jni, jthread virtual_thread)
{
    int64_t id = sonde_java_id(jni, virtual_thread);
    Memory *memory = enter_memory(id);
    if (!memory)
        return;
    if (memory->id != id) {
        if (memory->thread)
            (*jni)->DeleteWeakGlobalRef(jni, memory->thread);
        memory->thread = (*jni)->NewWeakGlobalRef(jni, virtual_thread);
        memory->id = id;
    }
    memory->is_busy = false;
}

jthread sonde_owners_recall(JNIEnv *jni, uint64_t key)
{
    int64_t id = (int64_t)(key & ~SONDE_VIRTUAL_KEY);
    Memory *memory = enter_memory(id);
    if (!memory)
        return nullptr;
    jthread thread = memory->id == id ? (*jni)->NewLocalRef(jni, memory->thread) : nullptr;
    memory->is_busy = false;
    return thread;
}

void sonde_owners_remember_held(JNIEnv *jni, jthread self)
{
    SondeWho who;
    const SondeVmThread *carrier = sonde_who_am_i(jni, self, &who);
    uintptr_t first;
    int n = carrier ? sonde_lock_stack_slots(carrier->java_thread, true, &first) : 0;

    /* The collector updates the slots of a lock stack, so each serves JVMTI as a local reference.
     */
    for (int i = 0; i < n; i++) {
        uint32_t hash = sonde_java_hash((jobject)(first + i * sizeof first));
        held[hash % N_REMEMBERED].id = sonde_java_id(jni, self);
        held[hash % N_REMEMBERED].hash = hash;
    }
}

void sonde_owners_forget(JNIEnv *jni)
{
    for (int64_t i = 0; i < N_REMEMBERED; i++) {
        if (held[i].hash)
            held[i].hash = 0;
        Memory *memory = memories[i].thread ? enter_memory(i) : nullptr;
        if (!memory)
            continue;
        (*jni)->DeleteWeakGlobalRef(jni, memory->thread);
        memory->thread = nullptr;
        memory->id = 0;
        memory->is_busy = false;
    }
}

/* Platform threads */

typedef struct {
    const SondeMonitor *monitor;
    uintptr_t object;      /* to look for on lock stacks */
    uintptr_t java_thread; /* in place of a monitor */
} Clue;

static bool fits(const Clue *clue, uintptr_t java_thread)
{
    if (clue->object)
        return sonde_lock_stack_has(java_thread, true, clue->object);
    SondeSuspect suspect =
        sonde_monitor_suspect(java_thread, sonde_monitor_id_of(java_thread), true);
    return sonde_monitor_names(clue->monitor, &suspect);
}

static bool try_thread(const Clue *clue, uint32_t index, SondeOwner *owner)
{
    const SondeVmThread *thread = sonde_threads_at(index);
    if (!thread || (clue->java_thread && thread->java_thread != clue->java_thread))
        return false;
    if (clue->java_thread) {
        owner->carrier = owner->who.key = thread->key;
        return true;
    }

    uintptr_t java_thread = sonde_look_hold(thread);
    if (!java_thread)
        return false;
    bool is_owner = fits(clue, java_thread);
    if (is_owner) {
        owner->carrier = owner->who.key = thread->key;
        sonde_who_is_mounted(java_thread, &owner->who);
    }
    sonde_look_release(thread);
    return is_owner;
}

static bool search(const Clue *clue, uintptr_t token, SondeOwner *owner)
{
    _Atomic uint32_t *hint = &hints[sonde_hash(&token, sizeof token) % N_HINTS];
    if (try_thread(clue, *hint, owner))
        return true;
    for (uint32_t i = 0, n = sonde_threads_limit(); i < n; i++) {
        if (try_thread(clue, i, owner)) {
            *hint = i;
            return true;
        }
    }
    return false;
}

static void name_virtual(JNIEnv *jni, jthread thread, SondeOwner *owner)
{
    jthread carrier = sonde_census_carrier(jni, thread);
    Clue clue = {.java_thread = carrier ? sonde_java_thread_of(jni, carrier) : 0};

    if (clue.java_thread)
        search(&clue, clue.java_thread, owner);
    if (carrier)
        (*jni)->DeleteLocalRef(jni, carrier);
    sonde_who_of_virtual(jni, thread, &owner->who);
}

void sonde_owner_of_monitor(JNIEnv *jni, const SondeMonitor *monitor, SondeOwner *owner)
{
    *owner = (SondeOwner){};
    if (!monitor->owner)
        return;

    int64_t id = sonde_monitor_owner_id(monitor);
    jthread remembered = id ? sonde_owners_recall(jni, id) : nullptr;
    if (remembered) {
        name_virtual(jni, remembered, owner);
        (*jni)->DeleteLocalRef(jni, remembered);
        return;
    }
    Clue clue = {monitor,
                 sonde_monitor_needs_lock_stacks(monitor) ? sonde_monitor_object(monitor) : 0};
    search(&clue, monitor->owner, owner);
}

void sonde_owner_of_object(JNIEnv *jni, jobject object, SondeOwner *owner)
{
    uint32_t hash = sonde_java_hash(object);
    jthread thread = held[hash % N_REMEMBERED].hash == hash
                         ? sonde_owners_recall(jni, held[hash % N_REMEMBERED].id)
                         : nullptr;
    if (thread) {
        name_virtual(jni, thread, owner);
        (*jni)->DeleteLocalRef(jni, thread);
    }
}

void sonde_owner_of_lock(JNIEnv *jni, jobject blocker, SondeOwner *owner)
{
    *owner = (SondeOwner){};
    jthread thread = sonde_java_lock_owner(jni, blocker);
    if (!thread)
        return;

    Clue clue = {};
    if (sonde_java_is_virtual(jni, thread)) {
        sonde_owners_remember(jni, thread);
        name_virtual(jni, thread, owner);
    } else if ((clue.java_thread = sonde_java_thread_of(jni, thread))) {
        search(&clue, clue.java_thread, owner);
    }
    (*jni)->DeleteLocalRef(jni, thread);
}
