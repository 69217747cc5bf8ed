/* java.h: brief calls of Java methods by name, for what is read about once a second.
 *
 * A failure of any kind, a NULL object included, gives NULL or SONDE_UNKNOWN and leaves no
 * exception behind, so calls can be chained. Results are local references. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

jclass sonde_java_class(JNIEnv *jni, const char *name);
jobject sonde_java_static(JNIEnv *jni, jclass class, const char *name, const char *signature, ...);
jobject sonde_java_object(JNIEnv *jni, jobject object, const char *name, const char *signature,
                          ...);
/* The signature is "()J" or "()I". */
int64_t sonde_java_number(JNIEnv *jni, jobject object, const char *name, const char *signature);

/* The elements of a java.util.Collection. */
jobjectArray sonde_java_elements(JNIEnv *jni, jobject collection);
jsize sonde_java_length(JNIEnv *jni, jobjectArray array);

/* A copy of a String, to be freed. */
char *sonde_java_text(JNIEnv *jni, jobject string);
