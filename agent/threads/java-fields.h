/* java-fields.h: what java.lang.Thread and the locks of java.util.concurrent say about themselves.
 *
 * These read fields through JNI, so they run no Java code and need no safepoint. Any Java thread
 * may call them. References that they return are local ones. */
#pragma once

#include <jvmti.h>

#include "java.h"

/* Call before the others, on the agent's thread. False if the fields are not there. */
bool sonde_java_init(JNIEnv *jni);

int64_t sonde_java_id(JNIEnv *jni, jthread thread);
/* JVMTI_THREAD_STATE_* bits, of a platform thread. */
jint sonde_java_status(JNIEnv *jni, jthread thread);
bool sonde_java_is_virtual(JNIEnv *jni, jthread thread);
/* Cut to fit. */
void sonde_java_name(JNIEnv *jni, jthread thread, char *name, size_t size);

/* What the thread is parking on, or nullptr. */
jobject sonde_java_blocker(JNIEnv *jni, jthread thread);
/* Whether to park on this is to wait for a lock, as opposed to work, a result or a signal. */
bool sonde_java_is_lock(JNIEnv *jni, jobject blocker);
/* nullptr if it is free, or held by readers, whom a lock does not remember. */
jthread sonde_java_lock_owner(JNIEnv *jni, jobject blocker);
jfieldID sonde_java_owner_field(void);

/* The identity hash. */
uint32_t sonde_java_hash(jobject object);

/* The signature of the object's class, cut to fit; "" on failure. */
void sonde_java_signature(JNIEnv *jni, jobject object, char *signature, size_t size);

/* A string of the recorder for a class's signature or internal name. Only for the agent's thread.
 * The second names the JDK's locks, rather than the inner classes that their threads park on. */
uint32_t sonde_class_label(const char *signature);
uint32_t sonde_lock_label(const char *signature);
