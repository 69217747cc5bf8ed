#include "threads/java-fields.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/text.h>

#include "agent.h"
#include "recorder.h"

#define LOCKS "java/util/concurrent/locks/"

enum {
    MAX_NAME_UNITS = 256,
    MAX_CLASS_BYTES = 512
};

static struct {
    bool is_ready;
    jclass virtual_thread, ownable, lock_classes[3];
    jfieldID id, name, blocker, holder, status, owner;
} java;

static bool find_fields(JNIEnv *jni)
{
    jclass thread = sonde_java_keep_class(jni, "java/lang/Thread"), status_holder = thread;
    java.id = sonde_java_field(jni, thread, "tid", "J");
    java.name = sonde_java_field(jni, thread, "name", "Ljava/lang/String;");
    java.blocker = sonde_java_field(jni, thread, "parkBlocker", "Ljava/lang/Object;");
    if (sonde_agent_java_version() >= 19) {
        java.holder = sonde_java_field(jni, thread, "holder", "Ljava/lang/Thread$FieldHolder;");
        status_holder =
            java.holder ? sonde_java_keep_class(jni, "java/lang/Thread$FieldHolder") : nullptr;
        /* Its subclass would start a scheduler as it is initialized. */
        java.virtual_thread = sonde_java_keep_class(jni, "java/lang/BaseVirtualThread");
    }
    java.status = sonde_java_field(jni, status_holder, "threadStatus", "I");

    java.ownable = sonde_java_keep_class(jni, LOCKS "AbstractOwnableSynchronizer");
    java.owner = sonde_java_field(jni, java.ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;");
    java.lock_classes[0] = sonde_java_keep_class(jni, LOCKS "ReentrantLock$Sync");
    java.lock_classes[1] = sonde_java_keep_class(jni, LOCKS "ReentrantReadWriteLock$Sync");
    java.lock_classes[2] = sonde_java_keep_class(jni, LOCKS "StampedLock");
    return java.id && java.name && java.blocker && java.status && java.owner;
}

bool sonde_java_init(JNIEnv *jni)
{
    static bool was_tried;

    if (!was_tried)
        java.is_ready = find_fields(jni);
    was_tried = true;
    return java.is_ready;
}

int64_t sonde_java_id(JNIEnv *jni, jthread thread)
{
    return (*jni)->GetLongField(jni, thread, java.id);
}

jint sonde_java_status(JNIEnv *jni, jthread thread)
{
    if (!java.holder)
        return (*jni)->GetIntField(jni, thread, java.status);

    jobject holder = (*jni)->GetObjectField(jni, thread, java.holder);
    if (!holder)
        return 0;
    jint status = (*jni)->GetIntField(jni, holder, java.status);
    (*jni)->DeleteLocalRef(jni, holder);
    return status;
}

bool sonde_java_is_virtual(JNIEnv *jni, jthread thread)
{
    return java.virtual_thread && (*jni)->IsInstanceOf(jni, thread, java.virtual_thread);
}

void sonde_java_name(JNIEnv *jni, jthread thread, char *name, size_t size)
{
    char text[3 * MAX_NAME_UNITS + 1] = "";
    jstring string = (*jni)->GetObjectField(jni, thread, java.name);
    if (string) {
        jsize length = (*jni)->GetStringLength(jni, string);
        (*jni)->GetStringUTFRegion(jni, string, 0, MIN(length, MAX_NAME_UNITS), text);
        sonde_java_failed(jni);
        (*jni)->DeleteLocalRef(jni, string);
    }
    name[0] = 0;
    strncat(name, text, size - 1);
}

jobject sonde_java_blocker(JNIEnv *jni, jthread thread)
{
    return (*jni)->GetObjectField(jni, thread, java.blocker);
}

bool sonde_java_is_lock(JNIEnv *jni, jobject blocker)
{
    for (size_t i = 0; i < SONDE_COUNT(java.lock_classes); i++) {
        if (java.lock_classes[i] && (*jni)->IsInstanceOf(jni, blocker, java.lock_classes[i]))
            return true;
    }
    /* A library's own synchronizer is a lock if it has an owner. */
    jthread owner = sonde_java_lock_owner(jni, blocker);
    if (owner)
        (*jni)->DeleteLocalRef(jni, owner);
    return owner != nullptr;
}

jthread sonde_java_lock_owner(JNIEnv *jni, jobject blocker)
{
    return (*jni)->IsInstanceOf(jni, blocker, java.ownable)
               ? (*jni)->GetObjectField(jni, blocker, java.owner)
               : nullptr;
}

jfieldID sonde_java_owner_field(void)
{
    return java.owner;
}

uint32_t sonde_java_hash(jobject object)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jint hash;
    return (*jvmti)->GetObjectHashCode(jvmti, object, &hash) == JVMTI_ERROR_NONE ? hash : 0;
}

void sonde_java_signature(JNIEnv *jni, jobject object, char *signature, size_t size)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jclass class = (*jni)->GetObjectClass(jni, object);
    char *text;

    signature[0] = 0;
    if ((*jvmti)->GetClassSignature(jvmti, class, &text, nullptr) == JVMTI_ERROR_NONE) {
        strncat(signature, text, size - 1);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)text);
    }
    (*jni)->DeleteLocalRef(jni, class);
}

uint32_t sonde_class_label(const char *signature)
{
    char name[MAX_CLASS_BYTES];
    return *signature ? sonde_dictionary_string(sonde_recorder_dictionary(),
                                                sonde_class_name(signature, name, sizeof name))
                      : 0;
}

uint32_t sonde_lock_label(const char *signature)
{
    const char *start = signature + (*signature == 'L');
    if (strncmp(start, LOCKS "Reentrant", strlen(LOCKS "Reentrant")) != 0)
        return sonde_class_label(signature);

    char outer[MAX_CLASS_BYTES];
    snprintf(outer, sizeof outer, "%.*s", (int)strcspn(start, "$;"), start);
    return sonde_class_label(outer);
}
