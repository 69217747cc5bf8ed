/* beans.h: what only the JVM's management beans know. For the agent's thread.
 *
 * The beans are got without the platform's MBean server, which would set up java.util.logging
 * before an application server can. Reading them allocates a little, so they are left alone while
 * the heap is nearly full: the agent must not be what runs out of memory. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* Any of these may be SONDE_UNKNOWN. */
typedef struct {
    int64_t used_bytes, allocated_bytes, limit_bytes;
} SondeUsage;

typedef struct {
    char *name;
    bool is_heap;
    jobject bean;
} SondePool;

typedef struct {
    int64_t number;           /* counts from 1 */
    int64_t begin_ms, end_ms; /* since the JVM was ready */
    int64_t before_bytes, after_bytes;
    int64_t old_growth_bytes; /* SONDE_UNKNOWN without an old generation */
} SondeCollection;

/* Needs no bean and allocates nothing. */
SondeUsage sonde_heap_usage(JNIEnv *jni);
int64_t sonde_available_processors(JNIEnv *jni);
bool sonde_heap_has_room(JNIEnv *jni);

/* Whether the rest may be called now. The first call loads some classes, so it is refused once the
 * JVM is ending: a short run would only be made longer. */
bool sonde_beans_ready(JNIEnv *jni);
/* Why the beans are not ready, as a sentence, or nullptr. */
const char *sonde_beans_obstacle(void);

const SondePool *sonde_beans_pools(size_t *n);
SondeUsage sonde_beans_pool_usage(JNIEnv *jni, const SondePool *pool);

/* For a JVM without performance counters. */
int64_t sonde_beans_threads(JNIEnv *jni);
int64_t sonde_beans_classes(JNIEnv *jni);

/* All that threads have allocated so far. Needs an update of 2024 or later. */
int64_t sonde_beans_allocated_bytes(JNIEnv *jni);
int64_t sonde_beans_uptime_ms(JNIEnv *jni);

/* One of the classes behind com.sun.management, ready for use, or nullptr. */
jclass sonde_beans_extension(JNIEnv *jni, const char *name);

/* The first collector that has one of these names, which end with nullptr. A global reference. */
jobject sonde_beans_find_collector(JNIEnv *jni, const char *const *names);
/* False unless its last collection has a number above `after`. */
bool sonde_beans_last_collection(JNIEnv *jni, jobject collector, int64_t after,
                                 SondeCollection *collection);
