/* api.c: the native methods of sonde.api.Agent. A JVM looks for native methods in its agents. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "call.h"
#include "lifecycle.h"
#include "markers.h"
#include "save.h"

#define MAX_ARGUMENTS 256

JNIEXPORT jboolean JNICALL Java_sonde_api_Agent_active(JNIEnv *jni, jclass class)
{
    return sonde_agent_is_active();
}

JNIEXPORT void JNICALL Java_sonde_api_Agent_mark(JNIEnv *jni, jclass class, jstring name,
                                                 jstring thread, jlong duration_ns)
{
    if (sonde_agent_is_active())
        sonde_markers_add(jni, name, thread, duration_ns);
}

/* The words come as UTF-8, each with a NUL after it. */
static size_t split(const char *text, size_t size, const char **words)
{
    size_t n = 0;

    if (!size || text[size - 1])
        return 0;
    for (size_t at = 0; at < size && n < MAX_ARGUMENTS; at += strlen(text + at) + 1)
        words[n++] = text + at;
    return n;
}

static int run(JNIEnv *jni, const char **words, size_t n, char *result, SondeError *error)
{
    if (n == 0 || n == MAX_ARGUMENTS)
        return sonde_fail(error, -E2BIG, "There are too many options.");
    if (n == 3 && strcmp(words[0], "save") == 0)
        return sonde_save(jni, &(SondeSave){words[1], nullptr, words[2]}, result, error);
    return sonde_call_wait(jni, &(SondeWaitingCall){words[0], words + 1, n - 1}, error);
}

/* Returns the file that was written, or an empty text; null after a failure, which is logged. */
JNIEXPORT jbyteArray JNICALL Java_sonde_api_Agent_call(JNIEnv *jni, jclass class,
                                                       jbyteArray request)
{
    const char *words[MAX_ARGUMENTS];
    char result[PATH_MAX] = "";
    SondeError error;

    jbyte *text =
        sonde_agent_is_active() ? (*jni)->GetByteArrayElements(jni, request, nullptr) : nullptr;
    if (!text)
        return nullptr;
    size_t n = split((const char *)text, (*jni)->GetArrayLength(jni, request), words);
    int err = run(jni, words, n, result, &error);
    (*jni)->ReleaseByteArrayElements(jni, request, text, JNI_ABORT);
    if (err) {
        sonde_log("%s", error.text);
        return nullptr;
    }

    jsize length = (jsize)strlen(result);
    jbyteArray answer = (*jni)->NewByteArray(jni, length);
    if (answer)
        (*jni)->SetByteArrayRegion(jni, answer, 0, length, (const jbyte *)result);
    return answer;
}
