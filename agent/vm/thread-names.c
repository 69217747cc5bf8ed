/* thread-names.c: the threads' present names, and their entries in the recorder's dictionary. */
#include <stdlib.h>
#include <string.h>

#include "java.h"
#include "recorder.h"
#include "vm/registry.h"
#include "vm/tasks.h"

/* Not GetThreadInfo: that holds up every virtual thread, and waits for those that are moving. */
char *sonde_thread_java_name(JNIEnv *jni, jthread object)
{
    jfieldID field = sonde_registry.name_field;
    jobject string = field ? (*jni)->GetObjectField(jni, object, field) : nullptr;
    char *name = sonde_java_text(jni, string);

    (*jni)->DeleteLocalRef(jni, string);
    return name;
}

static char *native_name(pid_t tid)
{
    char name[32];
    return sonde_task_name(tid, name, sizeof name) ? strdup(sonde_task_whole_name(name)) : nullptr;
}

static char *present_name(JNIEnv *jni, const SondeVmThread *thread)
{
    if (!thread->object)
        return thread->has_ended ? nullptr : native_name(thread->tid);

    jthread object = (*jni)->NewLocalRef(jni, thread->object);
    char *name = object ? sonde_thread_java_name(jni, object) : nullptr;
    (*jni)->DeleteLocalRef(jni, object);
    return name;
}

void sonde_thread_rename(SondeThreadEntry *entry, char *name)
{
    if (name) {
        free(entry->name);
        entry->name = name;
    }
}

uint32_t sonde_threads_id(JNIEnv *jni, uint64_t key)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    SondeThreadEntry *entry = (SondeThreadEntry *)sonde_threads_find(key);
    if (!entry)
        return sonde_dictionary_thread(dictionary,
                                       &(SondeThread){1, "[unknown]", 0, SONDE_THREAD_NATIVE});
    if (entry->named_round == sonde_registry.round &&
        entry->id_generation == sonde_recorder_generation())
        return entry->id;

    char *name = present_name(jni, &entry->thread);
    pthread_mutex_lock(&sonde_registry.lock);
    sonde_thread_rename(entry, name);
    SondeThread described = {key, entry->name ? entry->name : "[ended]", entry->thread.tid,
                             entry->thread.kind};
    entry->id = sonde_dictionary_thread(dictionary, &described);
    pthread_mutex_unlock(&sonde_registry.lock);

    entry->named_round = sonde_registry.round;
    entry->id_generation = sonde_recorder_generation();
    return entry->id;
}
