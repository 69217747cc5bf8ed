/* java.h: Java classes, fields and methods by name. Each call looks the name up.
 *
 * A failure of any kind, a nullptr object included, gives nullptr or SONDE_UNKNOWN and leaves no
 * exception behind, so calls can be chained. Results are local references. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* Whether an exception was pending. It no longer is. */
bool sonde_java_failed(JNIEnv *jni);

jclass sonde_java_class(JNIEnv *jni, const char *name);
/* The same as a global reference. */
jclass sonde_java_keep_class(JNIEnv *jni, const char *name);
/* A class of the JDK, by its name with dots. Unlike those two, it runs no initializer. */
jclass sonde_java_load_class(JNIEnv *jni, const char *name);
/* An instance field. */
jfieldID sonde_java_field(JNIEnv *jni, jclass class, const char *name, const char *signature);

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

/* The address of a local reference's object, or 0. The next collection may make it stale. */
uintptr_t sonde_java_address(JNIEnv *jni, jobject local);
