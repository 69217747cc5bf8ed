#include "java.h"

#include <stdarg.h>
#include <string.h>

bool sonde_java_failed(JNIEnv *jni)
{
    bool pending = (*jni)->ExceptionCheck(jni);

    if (pending)
        (*jni)->ExceptionClear(jni);
    return pending;
}

jclass sonde_java_class(JNIEnv *jni, const char *name)
{
    jclass class = (*jni)->FindClass(jni, name);
    return sonde_java_failed(jni) ? nullptr : class;
}

jclass sonde_java_load_class(JNIEnv *jni, const char *name)
{
    jstring text = (*jni)->NewStringUTF(jni, name);
    if (sonde_java_failed(jni))
        return nullptr;
    return sonde_java_static(jni, sonde_java_class(jni, "java/lang/Class"), "forName",
                             "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;", text,
                             false, nullptr);
}

jclass sonde_java_keep_class(JNIEnv *jni, const char *name)
{
    jclass local = sonde_java_class(jni, name);
    if (!local)
        return nullptr;
    jclass global = (*jni)->NewGlobalRef(jni, local);
    (*jni)->DeleteLocalRef(jni, local);
    return global;
}

jfieldID sonde_java_field(JNIEnv *jni, jclass class, const char *name, const char *signature)
{
    jfieldID field = class ? (*jni)->GetFieldID(jni, class, name, signature) : nullptr;
    return sonde_java_failed(jni) ? nullptr : field;
}

jobject sonde_java_static(JNIEnv *jni, jclass class, const char *name, const char *signature, ...)
{
    jmethodID method = class ? (*jni)->GetStaticMethodID(jni, class, name, signature) : nullptr;
    if (sonde_java_failed(jni) || !method)
        return nullptr;

    va_list arguments;
    va_start(arguments, signature);
    jobject result = (*jni)->CallStaticObjectMethodV(jni, class, method, arguments);
    va_end(arguments);
    return sonde_java_failed(jni) ? nullptr : result;
}

static jmethodID find_method(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    if (!object)
        return nullptr;

    jclass class = (*jni)->GetObjectClass(jni, object);
    jmethodID method = (*jni)->GetMethodID(jni, class, name, signature);
    bool failed = sonde_java_failed(jni);
    (*jni)->DeleteLocalRef(jni, class);
    return failed ? nullptr : method;
}

jobject sonde_java_object(JNIEnv *jni, jobject object, const char *name, const char *signature, ...)
{
    jmethodID method = find_method(jni, object, name, signature);
    if (!method)
        return nullptr;

    va_list arguments;
    va_start(arguments, signature);
    jobject result = (*jni)->CallObjectMethodV(jni, object, method, arguments);
    va_end(arguments);
    return sonde_java_failed(jni) ? nullptr : result;
}

int64_t sonde_java_number(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    jmethodID method = find_method(jni, object, name, signature);
    if (!method)
        return SONDE_UNKNOWN;

    int64_t result = strcmp(signature, "()I") == 0 ? (*jni)->CallIntMethod(jni, object, method)
                                                   : (*jni)->CallLongMethod(jni, object, method);
    return sonde_java_failed(jni) ? SONDE_UNKNOWN : result;
}

jobjectArray sonde_java_elements(JNIEnv *jni, jobject collection)
{
    return sonde_java_object(jni, collection, "toArray", "()[Ljava/lang/Object;");
}

jsize sonde_java_length(JNIEnv *jni, jobjectArray array)
{
    return array ? (*jni)->GetArrayLength(jni, array) : 0;
}

char *sonde_java_text(JNIEnv *jni, jobject string)
{
    const char *chars = string ? (*jni)->GetStringUTFChars(jni, string, nullptr) : nullptr;
    if (sonde_java_failed(jni) || !chars)
        return nullptr;

    char *copy = strdup(chars);
    (*jni)->ReleaseStringUTFChars(jni, string, chars);
    return copy;
}

/* A local reference points to its object's address, which a call into the JVM brings up to date. */
uintptr_t sonde_java_address(JNIEnv *jni, jobject local)
{
    return (*jni)->IsSameObject(jni, local, nullptr) ? 0 : *(const volatile uintptr_t *)local;
}
