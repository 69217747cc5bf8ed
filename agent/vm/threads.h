/* threads.h: every thread of the process: Java threads, and those of the collector, the compilers
 * and native libraries. Virtual threads are not among them; their carriers are.
 *
 * The registry runs while it has an observer. It hears of Java threads from JVMTI as they start
 * and end, and finds the others when it is refreshed. */
#pragma once

#include <jni.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <time.h>

#include <sonde/model.h>

#define SONDE_MAX_THREADS (1 << 17)

/* Read-only outside the registry. The memory is never freed, but it describes another thread from
 * two seconds after this one has ended: in records, keep the key. */
typedef struct {
    _Atomic uint64_t key; /* unique for the whole run, and never 0 */
    uint32_t index; /* below SONDE_MAX_THREADS, and dense: for arrays of a collector's own state */
    pid_t tid;
    _Atomic SondeThreadKind kind; /* may change from native to Java, when a thread attaches */
    bool is_new;                  /* it was created after the registry started */
    atomic_bool has_ended;
    int64_t found_ns, ended_ns;

    /* HotSpot's JavaThread, or 0. It is stale if the thread ended or detached just as the registry
     * started: the thread itself asks sonde_own_java_thread(), and others read with peek.h. */
    _Atomic uintptr_t java_thread;
    _Atomic jweak object; /* the java.lang.Thread or nullptr; valid on the agent's thread */

    /* The part of the stack that is known to be readable. The walker extends it. */
    uintptr_t stack_low, stack_high;
} SondeVmThread;

/* Both are optional, and run under the registry's lock: keep them short, and call no JNI or JVMTI.
 * For a Java thread that starts or ends they run on that thread; otherwise on the agent's. */
typedef struct {
    void (*began)(SondeVmThread *thread);
    void (*ended)(SondeVmThread *thread);
} SondeThreadObserver;

/* These are for the agent's thread. */

/* Calls `began` for each thread that is there already. The observer is static. */
int sonde_threads_observe(JNIEnv *jni, const SondeThreadObserver *observer);
/* Calls `ended` for each thread that is still there. Keys can be looked up afterwards too. */
void sonde_threads_unobserve(JNIEnv *jni, const SondeThreadObserver *observer);

/* Finds native threads that have come or gone. Call it from `drain`; it is cheap. */
void sonde_threads_refresh(JNIEnv *jni);

/* The thread's id in the recorder's dictionary, under its present name. A key that is 0 or too old
 * gives a thread named "[unknown]". */
uint32_t sonde_threads_id(JNIEnv *jni, uint64_t key);

/* These are for any thread, and signal-safe. */

SondeVmThread *sonde_threads_current(void);       /* nullptr if it has not been found yet */
SondeVmThread *sonde_threads_find_tid(pid_t tid); /* nullptr unless it is alive */
SondeVmThread *sonde_threads_find(uint64_t key);  /* it may have ended; nullptr if too old */

/* The calling thread's JavaThread, which is safe to read; 0 if it has none, or no longer. */
uintptr_t sonde_own_java_thread(const SondeVmThread *self);

/* Whether it has run its last Java code: other agents may still call some just after its end. */
bool sonde_thread_is_gone(uint64_t key);

/* For loops over all threads: indices run below the limit. nullptr unless it is alive. */
uint32_t sonde_threads_limit(void);
SondeVmThread *sonde_threads_at(uint32_t index);
uint64_t sonde_threads_key_at(uint32_t index); /* it may have ended; 0 if too old */

clockid_t sonde_thread_cpu_clock(const SondeVmThread *thread);
int64_t sonde_thread_cpu_ns(const SondeVmThread *thread); /* SONDE_UNKNOWN once it is gone */

/* Not signal-safe: the JavaThread behind a java.lang.Thread, and its tid. 0 if there is none. */
uintptr_t sonde_java_thread_of(JNIEnv *jni, jobject thread);
pid_t sonde_java_thread_tid(uintptr_t java_thread);
