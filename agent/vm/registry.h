/* registry.h: the table behind threads.h. Only for threads.c, which finds the threads, and
 * thread-names.c. */
#pragma once

#include <jvmti.h>
#include <pthread.h>

#include "vm/threads.h"

#define SONDE_MAX_THREAD_OBSERVERS 16

typedef struct SondeThreadEntry SondeThreadEntry;
struct SondeThreadEntry {
    SondeVmThread thread;
    SondeThreadEntry *_Atomic next_with_hash; /* handlers follow these without the lock */
    SondeThreadEntry *next_waiting;           /* among the ended, or the free */
    char *name;
    uint32_t seen_round, named_round;
    _Atomic uint32_t ended_round;
    uint32_t id, id_generation;
};

typedef struct {
    pthread_mutex_t lock;
    jvmtiEnv *_Atomic jvmti;
    _Atomic jfieldID name_field; /* of java.lang.Thread */
    const SondeThreadObserver *observers[SONDE_MAX_THREAD_OBSERVERS];
    int n_observers;
    atomic_bool is_running, has_scanned;
    atomic_long n_alive;
    uint32_t round;
    int64_t refreshed_ns, scanned_ns;
} SondeRegistry;

extern SondeRegistry sonde_registry;

/* The newest thread with this tid, even if it has ended. Signal-safe. */
SondeThreadEntry *sonde_registry_find_tid(pid_t tid);

/* For an index below sonde_threads_limit(), whether or not the thread has ended. */
SondeThreadEntry *sonde_registry_at(uint32_t index);

/* These need the lock. */
void sonde_registry_add(pid_t tid, uintptr_t java_thread, jweak object);
void sonde_registry_end(SondeThreadEntry *entry);
void sonde_registry_notify(const SondeThreadObserver *observer, SondeVmThread *thread, bool began);
/* Takes over the name, and ignores nullptr. */
void sonde_thread_rename(SondeThreadEntry *entry, char *name);

/* Frees the entries of threads that ended long enough ago. For the agent's thread. */
void sonde_registry_begin_round(JNIEnv *jni, int64_t now_ns);

/* The caller frees it. nullptr if the JVM does not tell. */
char *sonde_thread_java_name(JNIEnv *jni, jthread object);

/* Call it on a Java thread before sonde_own_java_thread() is used. */
void sonde_java_thread_init(JNIEnv *jni);
