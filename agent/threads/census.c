#include "threads/census.h"

#include <stdlib.h>
#include <string.h>

#include <sonde/index.h>

#include "agent.h"
#include "telemetry/beans.h"
#include "threads/java-fields.h"
#include "vm/stack.h"

enum {
    MAX_FRAMES = SONDE_MAX_STACK_WORDS / 2 + 1,
    MAX_CROWD_FRAMES = 1 << 20
};

static struct {
    jclass virtual_thread, containers;
    _Atomic jfieldID carrier;
} java;

/* Initializing the class would start a scheduler. */
bool sonde_census_applies(JNIEnv *jni)
{
    static bool is_decided, applies;
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jint status;

    if (is_decided || sonde_agent_java_version() < 21)
        return applies;
    if (!java.virtual_thread && sonde_heap_has_room(jni))
        java.virtual_thread =
            (*jni)->NewGlobalRef(jni, sonde_java_load_class(jni, "java.lang.VirtualThread"));
    if (!java.virtual_thread || (*jvmti)->GetClassStatus(jvmti, java.virtual_thread, &status) ||
        !(status & JVMTI_CLASS_STATUS_INITIALIZED))
        return false;

    is_decided = true;
    java.carrier =
        sonde_java_field(jni, java.virtual_thread, "carrierThread", "Ljava/lang/Thread;");
    java.containers = sonde_java_keep_class(jni, "jdk/internal/vm/ThreadContainers");
    applies = sonde_java_init(jni) && java.carrier && java.containers;
    return applies;
}

/* The JVM may be set to end at its first OutOfMemoryError, in whichever thread. And at the exit no
 * concurrent collector is left to make room. */
bool sonde_census_has_room(JNIEnv *jni)
{
    return !sonde_agent_is_ending() && sonde_heap_has_room(jni);
}

jthread sonde_census_carrier(JNIEnv *jni, jthread thread)
{
    return java.carrier && (*jni)->IsInstanceOf(jni, thread, java.virtual_thread)
               ? (*jni)->GetObjectField(jni, thread, java.carrier)
               : nullptr;
}

/* Listing */

/* Global references to arrays of threads, platform ones among them. */
typedef struct {
    SONDE_ARRAY(jobjectArray) parts;
    size_t n, max;
} Listing;

static jobjectArray call_for_array(JNIEnv *jni, jobject container, const char *method, size_t max)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK) {
        sonde_java_failed(jni);
        return nullptr;
    }
    jobject stream = sonde_java_object(jni, container, method, "()Ljava/util/stream/Stream;");
    stream = sonde_java_object(jni, stream, "limit", "(J)Ljava/util/stream/Stream;", (jlong)max);
    jobjectArray array = (*jni)->NewGlobalRef(
        jni, sonde_java_object(jni, stream, "toArray", "()[Ljava/lang/Object;"));
    (*jni)->PopLocalFrame(jni, nullptr);
    return array;
}

static void list_container(JNIEnv *jni, jobject container, int depth, Listing *listing)
{
    enum {
        MAX_DEPTH = 16
    };
    jobjectArray threads = call_for_array(jni, container, "threads", listing->max - listing->n);
    if (threads && SONDE_PUSH(listing->parts, threads))
        listing->n += (*jni)->GetArrayLength(jni, threads);
    else if (threads)
        (*jni)->DeleteGlobalRef(jni, threads);
    if (listing->n >= listing->max || depth == MAX_DEPTH)
        return;

    jobjectArray children = call_for_array(jni, container, "children", listing->max);
    jsize n = children ? (*jni)->GetArrayLength(jni, children) : 0;
    for (jsize i = 0; i < n && listing->n < listing->max; i++) {
        jobject child = (*jni)->GetObjectArrayElement(jni, children, i);
        list_container(jni, child, depth + 1, listing);
        (*jni)->DeleteLocalRef(jni, child);
    }
    if (children)
        (*jni)->DeleteGlobalRef(jni, children);
}

static Listing list_threads(JNIEnv *jni, size_t max)
{
    Listing listing = {.max = max};
    jobject root =
        sonde_java_static(jni, java.containers, "root", "()Ljdk/internal/vm/ThreadContainer;");
    if (root) {
        list_container(jni, root, 0, &listing);
        (*jni)->DeleteLocalRef(jni, root);
    }
    return listing;
}

/* Visits the virtual ones among every `stride`th thread, and frees the listing. */
static void consume(JNIEnv *jni, Listing *listing, size_t stride,
                    void (*visit)(JNIEnv *, jthread, void *), void *data)
{
    size_t next = (size_t)sonde_now_ns() / SONDE_US % stride;

    for (size_t i = 0; i < listing->parts.n; i++) {
        jobjectArray part = listing->parts.items[i];
        size_t n = (*jni)->GetArrayLength(jni, part);
        for (; next < n; next += stride) {
            jthread thread = (*jni)->GetObjectArrayElement(jni, part, (jsize)next);
            if (sonde_java_is_virtual(jni, thread))
                visit(jni, thread, data);
            else
                (*jni)->DeleteLocalRef(jni, thread);
        }
        next -= n;
        (*jni)->DeleteGlobalRef(jni, part);
    }
    free(listing->parts.items);
}

bool sonde_census_visit(JNIEnv *jni, size_t max, void (*visit)(JNIEnv *, jthread, void *),
                        void *data)
{
    Listing listing = list_threads(jni, max);
    consume(jni, &listing, 1, visit, data);
    return listing.n < max;
}

/* Crowds */

typedef struct {
    SondeCrowds *crowds;
    SondeIndex by_stack;
    size_t stride, n_frames;
    bool (*is_cancelled)(void *);
    void *data;
    jvmtiFrameInfo frames[MAX_FRAMES];
} Sorting;

static void join_crowd(Sorting *sorting, jint n_frames, jint state)
{
    size_t size = n_frames * sizeof *sorting->frames;
    uint64_t key = sonde_hash(sorting->frames, size) + state;
    uint32_t place = sonde_index_get(&sorting->by_stack, key);
    if (!place && n_frames && sorting->n_frames > MAX_CROWD_FRAMES) {
        join_crowd(sorting, 0, state);
        return;
    }
    if (!place) {
        SondeCrowd crowd = {malloc(size + 1), n_frames, state};
        if (!crowd.frames || !SONDE_PUSH(*sorting->crowds, crowd)) {
            free(crowd.frames);
            return;
        }
        memcpy(crowd.frames, sorting->frames, size);
        sorting->n_frames += n_frames;
        place = sorting->crowds->n;
        sonde_index_put(&sorting->by_stack, key, place);
    }
    sorting->crowds->items[place - 1].threads += (int64_t)sorting->stride;
}

static void sort_thread(JNIEnv *jni, jthread thread, void *data)
{
    Sorting *sorting = data;
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jthread carrier = sonde_census_carrier(jni, thread);
    jint n_frames, state;

    if (carrier)
        (*jni)->DeleteLocalRef(jni, carrier);
    else if (!sorting->is_cancelled(sorting->data) &&
             !(*jvmti)->GetThreadState(jvmti, thread, &state) &&
             !(*jvmti)->GetStackTrace(jvmti, thread, 0, MAX_FRAMES, sorting->frames, &n_frames))
        join_crowd(sorting, n_frames, state);
    (*jni)->DeleteLocalRef(jni, thread);
}

bool sonde_census_crowds(JNIEnv *jni, size_t max_examined, bool (*is_cancelled)(void *), void *data,
                         SondeCrowds *crowds)
{
    Sorting *sorting = sonde_census_has_room(jni) ? calloc(1, sizeof *sorting) : nullptr;
    if (!sorting)
        return false;

    Listing listing = list_threads(jni, INT32_MAX);
    sorting->crowds = crowds;
    sorting->stride = listing.n / max_examined + 1;
    sorting->is_cancelled = is_cancelled;
    sorting->data = data;
    consume(jni, &listing, sorting->stride, sort_thread, sorting);
    sonde_index_clear(&sorting->by_stack);
    free(sorting);
    return true;
}

void sonde_crowds_clear(SondeCrowds *crowds)
{
    for (size_t i = 0; i < crowds->n; i++)
        free(crowds->items[i].frames);
    free(crowds->items);
    *crowds = (SondeCrowds){};
}
