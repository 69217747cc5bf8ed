#include "telemetry/java.h"

#include <stdarg.h>
#include <string.h>

static bool threw(JNIEnv *jni)
{
    bool pending = (*jni)->ExceptionCheck(jni);

    if (pending)
        (*jni)->ExceptionClear(jni);
    return pending;
}

jclass sonde_java_class(JNIEnv *jni, const char *name)
{
    jclass class = (*jni)->FindClass(jni, name);
    return threw(jni) ? NULL : class;
}

jobject sonde_java_static(JNIEnv *jni, jclass class, const char *name, const char *signature, ...)
{
    jmethodID method = class ? (*jni)->GetStaticMethodID(jni, class, name, signature) : NULL;
    if (threw(jni) || !method)
        return NULL;

    va_list arguments;
    va_start(arguments, signature);
    jobject result = (*jni)->CallStaticObjectMethodV(jni, class, method, arguments);
    va_end(arguments);
    return threw(jni) ? NULL : result;
}

static jmethodID find_method(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    if (!object)
        return NULL;

    jclass class = (*jni)->GetObjectClass(jni, object);
    jmethodID method = (*jni)->GetMethodID(jni, class, name, signature);
    bool failed = threw(jni);
    (*jni)->DeleteLocalRef(jni, class);
    return failed ? NULL : method;
}

jobject sonde_java_object(JNIEnv *jni, jobject object, const char *name, const char *signature, ...)
{
    jmethodID method = find_method(jni, object, name, signature);
    if (!method)
        return NULL;

    va_list arguments;
    va_start(arguments, signature);
    jobject result = (*jni)->CallObjectMethodV(jni, object, method, arguments);
    va_end(arguments);
    return threw(jni) ? NULL : result;
}

int64_t sonde_java_number(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    jmethodID method = find_method(jni, object, name, signature);
    if (!method)
        return SONDE_UNKNOWN;

    int64_t result = strcmp(signature, "()I") == 0 ? (*jni)->CallIntMethod(jni, object, method)
                                                   : (*jni)->CallLongMethod(jni, object, method);
    return threw(jni) ? SONDE_UNKNOWN : result;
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
    const char *chars = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    if (threw(jni) || !chars)
        return NULL;

    char *copy = strdup(chars);
    (*jni)->ReleaseStringUTFChars(jni, string, chars);
    return copy;
}
