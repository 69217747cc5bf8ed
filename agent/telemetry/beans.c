#include "telemetry/beans.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "agent.h"
#include "java.h"
#include "telemetry/occupancy.h"

#define BEAN(name) "()Ljava/lang/management/" name ";"
#define MIN_ROOM_BYTES (INT64_C(4) << 20)

static enum {
    UNTRIED,
    LOADED,
    ABSENT
} state;
static bool heap_is_full;
static jobject runtime;
static jclass helper;
static SONDE_ARRAY(SondePool) pools;

static jobject java_runtime(JNIEnv *jni)
{
    if (!runtime)
        runtime = (*jni)->NewGlobalRef(
            jni, sonde_java_static(jni, sonde_java_class(jni, "java/lang/Runtime"), "getRuntime",
                                   "()Ljava/lang/Runtime;"));
    return runtime;
}

static int64_t ask_runtime(JNIEnv *jni, const char *method)
{
    return sonde_java_number(jni, java_runtime(jni), method, "()J");
}

SondeUsage sonde_heap_usage(JNIEnv *jni)
{
    int64_t total, free_bytes, total_after = ask_runtime(jni, "totalMemory");

    do { /* until no collection resizes the heap in between */
        total = total_after;
        free_bytes = ask_runtime(jni, "freeMemory");
        total_after = ask_runtime(jni, "totalMemory");
    } while (total != total_after);

    int64_t limit = ask_runtime(jni, "maxMemory");
    bool known = total != SONDE_UNKNOWN && free_bytes >= 0 && free_bytes <= total;
    return (SondeUsage){known ? total - free_bytes : SONDE_UNKNOWN, total,
                        limit == INT64_MAX ? SONDE_UNKNOWN : limit};
}

int64_t sonde_available_processors(JNIEnv *jni)
{
    return sonde_java_number(jni, java_runtime(jni), "availableProcessors", "()I");
}

bool sonde_heap_has_room(JNIEnv *jni)
{
    SondeUsage heap = sonde_heap_usage(jni);
    /* Shenandoah keeps a twentieth for itself. */
    int part = sonde_gc_kind() == SONDE_GC_SHENANDOAH ? 8 : 16;

    return heap.used_bytes == SONDE_UNKNOWN || heap.limit_bytes == SONDE_UNKNOWN ||
           heap.limit_bytes - heap.used_bytes > MAX(heap.limit_bytes / part, MIN_ROOM_BYTES);
}

static char *name_of(JNIEnv *jni, jobject bean)
{
    return sonde_java_text(jni, sonde_java_object(jni, bean, "getName", "()Ljava/lang/String;"));
}

static jobjectArray list_beans(JNIEnv *jni, const char *method)
{
    return sonde_java_elements(jni, sonde_java_static(jni, helper, method, "()Ljava/util/List;"));
}

static void add_pool(JNIEnv *jni, jobject bean)
{
    enum {
        HEAP_ORDINAL = 0
    };
    jobject type = sonde_java_object(jni, bean, "getType", BEAN("MemoryType"));
    SondePool pool = {name_of(jni, bean),
                      sonde_java_number(jni, type, "ordinal", "()I") == HEAP_ORDINAL,
                      (*jni)->NewGlobalRef(jni, bean)};

    if (!pool.name || !pool.bean || !SONDE_PUSH(pools, pool)) {
        free(pool.name);
        (*jni)->DeleteGlobalRef(jni, pool.bean);
    }
}

static bool load(JNIEnv *jni)
{
    /* On JDK 8 this class loads the library behind the beans; later the helper does. */
    sonde_java_class(jni, "java/lang/management/ManagementFactory");
    helper =
        (*jni)->NewGlobalRef(jni, sonde_java_class(jni, "sun/management/ManagementFactoryHelper"));

    jobjectArray beans = list_beans(jni, "getMemoryPoolMXBeans");
    for (jsize i = 0; i < sonde_java_length(jni, beans); i++) {
        if ((*jni)->PushLocalFrame(jni, 8) != JNI_OK)
            break;
        add_pool(jni, (*jni)->GetObjectArrayElement(jni, beans, i));
        (*jni)->PopLocalFrame(jni, nullptr);
    }
    return pools.n > 0;
}

bool sonde_beans_ready(JNIEnv *jni)
{
    if (state == ABSENT || (state == UNTRIED && sonde_agent_is_ending()))
        return false;
    heap_is_full = !sonde_heap_has_room(jni);
    if (!heap_is_full && state == UNTRIED) {
        bool is_loaded = load(jni);
        heap_is_full = !sonde_heap_has_room(jni);
        state = is_loaded ? LOADED : heap_is_full ? UNTRIED : ABSENT;
    }
    return !heap_is_full && state == LOADED;
}

const char *sonde_beans_obstacle(void)
{
    if (state == ABSENT)
        return "This JVM lacks the module java.management, so its memory pools and non-heap use "
               "are unknown.";
    return heap_is_full ? "The heap is nearly full. Memory pools and non-heap use are not read "
                          "meanwhile, because that would take heap."
                        : nullptr;
}

const SondePool *sonde_beans_pools(size_t *n)
{
    *n = pools.n;
    return pools.items;
}

/* The beans give -1 for what they do not know. */
static int64_t ask(JNIEnv *jni, jobject bean, const char *method, const char *signature)
{
    int64_t value = sonde_java_number(jni, bean, method, signature);
    return value < 0 ? SONDE_UNKNOWN : value;
}

SondeUsage sonde_beans_pool_usage(JNIEnv *jni, const SondePool *pool)
{
    jobject usage = sonde_java_object(jni, pool->bean, "getUsage", BEAN("MemoryUsage"));
    SondeUsage result = {ask(jni, usage, "getUsed", "()J"), ask(jni, usage, "getCommitted", "()J"),
                         ask(jni, usage, "getMax", "()J")};

    (*jni)->DeleteLocalRef(jni, usage);
    return result;
}

int64_t sonde_beans_threads(JNIEnv *jni)
{
    return ask(jni, sonde_java_static(jni, helper, "getThreadMXBean", BEAN("ThreadMXBean")),
               "getThreadCount", "()I");
}

int64_t sonde_beans_classes(JNIEnv *jni)
{
    jobject bean =
        sonde_java_static(jni, helper, "getClassLoadingMXBean", BEAN("ClassLoadingMXBean"));
    int64_t n = ask(jni, bean, "getLoadedClassCount", "()I");

    return n > 0 ? n : SONDE_UNKNOWN;
}

int64_t sonde_beans_allocated_bytes(JNIEnv *jni)
{
    return ask(jni, sonde_java_static(jni, helper, "getThreadMXBean", BEAN("ThreadMXBean")),
               "getTotalThreadAllocatedBytes", "()J");
}

int64_t sonde_beans_uptime_ms(JNIEnv *jni)
{
    return ask(jni, sonde_java_static(jni, helper, "getRuntimeMXBean", BEAN("RuntimeMXBean")),
               "getUptime", "()J");
}

jclass sonde_beans_extension(JNIEnv *jni, const char *name)
{
    bool has_module = sonde_agent_java_version() > 8;
    char path[128];

    /* This class loads the library behind the module's native methods. */
    if (has_module)
        sonde_java_class(jni, "com/sun/management/internal/PlatformMBeanProviderImpl");
    snprintf(path, sizeof path, "%s/%s",
             has_module ? "com/sun/management/internal" : "sun/management", name);
    return sonde_java_class(jni, path);
}

jobject sonde_beans_find_collector(JNIEnv *jni, const char *const *names)
{
    sonde_beans_extension(jni, "GcInfoBuilder");

    jobjectArray beans = list_beans(jni, "getGarbageCollectorMXBeans");
    jobject found = nullptr;
    for (jsize i = 0; !found && i < sonde_java_length(jni, beans); i++) {
        jobject bean = (*jni)->GetObjectArrayElement(jni, beans, i);
        char *name = name_of(jni, bean);
        for (const char *const *wanted = names; name && *wanted && !found; wanted++)
            if (strcmp(name, *wanted) == 0)
                found = (*jni)->NewGlobalRef(jni, bean);
        free(name);
    }
    return found;
}

typedef struct {
    int64_t heap_bytes, old_bytes;
} Sums;

/* `usages` maps the names of pools to their use. */
static Sums sum_pools(JNIEnv *jni, jobject usages)
{
    Sums sums = {0, SONDE_UNKNOWN};

    for (size_t i = 0; i < pools.n; i++) {
        if (!pools.items[i].is_heap)
            continue;
        jobject name =
            sonde_java_object(jni, pools.items[i].bean, "getName", "()Ljava/lang/String;");
        jobject usage =
            sonde_java_object(jni, usages, "get", "(Ljava/lang/Object;)Ljava/lang/Object;", name);
        int64_t used = ask(jni, usage, "getUsed", "()J");
        if (used == SONDE_UNKNOWN)
            return (Sums){SONDE_UNKNOWN, SONDE_UNKNOWN};
        sums.heap_bytes += used;
        if (strstr(pools.items[i].name, "Old") || strstr(pools.items[i].name, "Tenured"))
            sums.old_bytes = used;
    }
    return sums;
}

bool sonde_beans_last_collection(JNIEnv *jni, jobject collector, int64_t after,
                                 SondeCollection *collection)
{
    if (ask(jni, collector, "getCollectionCount", "()J") <= after)
        return false;

    jobject info =
        sonde_java_object(jni, collector, "getLastGcInfo", "()Lcom/sun/management/GcInfo;");
    Sums before =
        sum_pools(jni, sonde_java_object(jni, info, "getMemoryUsageBeforeGc", "()Ljava/util/Map;"));
    Sums then =
        sum_pools(jni, sonde_java_object(jni, info, "getMemoryUsageAfterGc", "()Ljava/util/Map;"));
    bool has_old = before.old_bytes != SONDE_UNKNOWN && then.old_bytes != SONDE_UNKNOWN;

    *collection = (SondeCollection){
        .number = ask(jni, info, "getId", "()J"),
        .begin_ms = ask(jni, info, "getStartTime", "()J"),
        .end_ms = ask(jni, info, "getEndTime", "()J"),
        .before_bytes = before.heap_bytes,
        .after_bytes = then.heap_bytes,
        .old_growth_bytes = has_old ? then.old_bytes - before.old_bytes : SONDE_UNKNOWN,
    };
    return collection->number > after && collection->begin_ms >= 0 && collection->end_ms >= 0;
}
