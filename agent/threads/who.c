#include "threads/who.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <sonde/index.h>

#include "agent.h"
#include "recorder.h"
#include "threads/java-fields.h"
#include "vm/objects.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

enum {
    MAX_VIRTUAL_PER_CHUNK = 5000
};

/* Ids of Java threads count up from 1. */
#define MAX_ID (INT64_C(1) << 48)
#define OTHERS_KEY (SONDE_VIRTUAL_KEY | MAX_ID)
#define PARKED_KEY (OTHERS_KEY + 1)

static struct {
    atomic_bool is_known;
    int platform, mounted;   /* handles in a JavaThread */
    int terminated, running; /* a field of it, and its value until the thread exits */
    int id, name;            /* fields of a java.lang.Thread */
} layout;

static int64_t id_of(uintptr_t handle_word)
{
    return (int64_t)sonde_peek_word(sonde_object_of_word(handle_word), layout.id);
}

/* The present thread must read the same way as JNI gives it. */
static bool reads_threads(JNIEnv *jni, jthread self)
{
    char expected[16], found[64];
    uintptr_t handle = sonde_peek_word(sonde_java_thread_of(jni, self), layout.platform);

    /* JNI goes first, as it mends the references that a concurrent collector has left stale. */
    int64_t id = sonde_java_id(jni, self);
    sonde_java_name(jni, self, expected, sizeof expected);
    uintptr_t word = sonde_peek_word(handle, 0);
    sonde_object_text(sonde_object_of_word(word), layout.name, found, sizeof found);
    return id_of(word) == id && strncmp(found, expected, strlen(expected)) == 0;
}

void sonde_who_init(JNIEnv *jni)
{
    if (!sonde_java_init(jni) || layout.is_known || sonde_agent_java_version() < 21 ||
        !sonde_objects_init(jni))
        return;

    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    layout.platform = sonde_vm_offset("JavaThread::_threadObj");
    layout.mounted = sonde_vm_offset("JavaThread::_vthread");
    layout.terminated = sonde_vm_offset("JavaThread::_terminated");
    layout.running = (int)sonde_vm_constant("JavaThread::_not_terminated", -1);
    layout.id = sonde_object_offset(sonde_java_field(jni, class, "tid", "J"));
    layout.name = sonde_object_offset(sonde_java_field(jni, class, "name", "Ljava/lang/String;"));

    jthread self;
    if ((layout.platform | layout.mounted | layout.terminated | layout.running) < 0 ||
        (*jvmti)->GetCurrentThread(jvmti, &self))
        return;
    /* A collection may come between the reads. */
    for (int attempt = 0; attempt < 3 && !layout.is_known; attempt++)
        layout.is_known = reads_threads(jni, self);
}

bool sonde_who_is_mounted(uintptr_t java_thread, SondeWho *who)
{
    /* The handles of a thread that exits are freed before its JavaThread is. */
    if (!layout.is_known || !java_thread ||
        SONDE_AT(int, java_thread, layout.terminated) != layout.running)
        return false;
    uintptr_t platform = sonde_word_at(java_thread, layout.platform);
    uintptr_t mounted = sonde_word_at(java_thread, layout.mounted);
    if (!platform || !mounted || sonde_word_at(platform, 0) == sonde_word_at(mounted, 0))
        return false;

    /* The two handles may also differ because the collector has updated only one so far. */
    uintptr_t word = sonde_word_at(mounted, 0);
    int64_t id = id_of(word);
    if (id <= 0 || id >= MAX_ID || id == id_of(sonde_word_at(platform, 0)))
        return false;
    who->key = SONDE_VIRTUAL_KEY | id;
    sonde_object_text(sonde_object_of_word(word), layout.name, who->name, sizeof who->name);
    return true;
}

void sonde_who_of_virtual(JNIEnv *jni, jthread thread, SondeWho *who)
{
    who->key = SONDE_VIRTUAL_KEY | sonde_java_id(jni, thread);
    sonde_java_name(jni, thread, who->name, sizeof who->name);
}

static SondeVmThread *current_carrier(void)
{
    static thread_local uint64_t known_key; /* saves a system call */

    SondeVmThread *carrier = sonde_threads_find(known_key);
    if (!carrier || carrier->has_ended)
        carrier = sonde_threads_current();
    known_key = carrier ? carrier->key : 0;
    return carrier;
}

SondeVmThread *sonde_who_am_i(JNIEnv *jni, jthread self, SondeWho *who)
{
    SondeVmThread *carrier = current_carrier();

    who->key = carrier ? carrier->key : 0;
    who->name[0] = 0;
    if (sonde_java_is_virtual(jni, self))
        sonde_who_of_virtual(jni, self, who);
    return carrier;
}

uint64_t sonde_who_key(JNIEnv *jni, jthread self)
{
    if (sonde_java_is_virtual(jni, self))
        return SONDE_VIRTUAL_KEY | sonde_java_id(jni, self);
    const SondeVmThread *thread = current_carrier();
    return thread ? thread->key : 0;
}

const char *sonde_who_title(const SondeWho *who, char *out, size_t size)
{
    if (who->name[0])
        snprintf(out, size, "%s", who->name);
    else
        snprintf(out, size, "virtual-%" PRIu64, who->key & ~SONDE_VIRTUAL_KEY);
    return out;
}

static uint32_t add_virtual(uint64_t key, const char *name)
{
    return sonde_dictionary_thread(sonde_recorder_dictionary(),
                                   &(SondeThread){key, name, 0, SONDE_THREAD_VIRTUAL});
}

uint32_t sonde_who_id(JNIEnv *jni, const SondeWho *who)
{
    static SondeIndex ids;
    static uint32_t generation;

    if (!sonde_who_is_virtual(who))
        return who->key ? sonde_threads_id(jni, who->key) : 0;

    if (generation != sonde_recorder_generation())
        sonde_index_clear(&ids);
    generation = sonde_recorder_generation();

    uint32_t id = sonde_index_get(&ids, who->key);
    if (!id && ids.n >= MAX_VIRTUAL_PER_CHUNK)
        return add_virtual(OTHERS_KEY, "[other virtual threads]");
    if (!id || who->name[0]) {
        char title[sizeof who->name];
        id = add_virtual(who->key, sonde_who_title(who, title, sizeof title));
        sonde_index_put(&ids, who->key, id);
    }
    return id;
}

uint32_t sonde_who_parked_id(void)
{
    return add_virtual(PARKED_KEY, "[parked virtual threads]");
}
