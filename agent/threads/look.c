#include "threads/look.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

#include "agent.h"
#include "threads/java-fields.h"
#include "threads/monitor.h"
#include "vm/objects.h"
#include "vm/peek.h"
#include "vm/stack.h"
#include "vm/tasks.h"
#include "vm/vmstructs.h"

enum {
    ATTEMPTS = 2
};

typedef struct {
    atomic_int holds;
    atomic_bool is_open;
    _Atomic uint64_t trusted_key;
} Guard;

static Guard guards[SONDE_MAX_THREADS];
static int n_users;
static struct {
    bool can_walk;
    int state, last_sp;
    int in_native, in_java, blocked;
} vm;

static void on_began(SondeVmThread *thread)
{
    guards[thread->index].trusted_key = 0;
    guards[thread->index].is_open = true;
}

static void on_ended(SondeVmThread *thread)
{
    guards[thread->index].is_open = false;
    while (guards[thread->index].holds)
        sched_yield();
}

static const SondeThreadObserver observer = {on_began, on_ended};

int sonde_looks_start(JNIEnv *jni, SondeError *error)
{
    if (n_users == 0) {
        vm.state = sonde_vm_offset("JavaThread::_thread_state");
        vm.in_native = (int)sonde_vm_constant("_thread_in_native", -1);
        vm.in_java = (int)sonde_vm_constant("_thread_in_Java", -1);
        vm.blocked = (int)sonde_vm_constant("_thread_blocked", -1);
        vm.can_walk = sonde_stacks_init(jni) && sonde_monitors_init() &&
                      (vm.state | vm.in_native | vm.in_java | vm.blocked) >= 0;
        vm.last_sp = sonde_layout.thread.anchor + sonde_layout.anchor.sp;
        sonde_objects_init(jni);
        sonde_who_init(jni);

        int err = sonde_java_init(jni) ? sonde_threads_observe(jni, &observer) : -ENOTSUP;
        if (err)
            return sonde_fail(error, err, "The JVM does not report its threads: %s.",
                              strerror(-err));
    }
    n_users++;
    return 0;
}

void sonde_looks_stop(JNIEnv *jni)
{
    if (--n_users == 0) {
        sonde_threads_unobserve(jni, &observer);
        sonde_kept_sweep();
    }
}

/* The registry may have listed a thread just after JVMTI told of its end. Java frames prove that
 * its end is yet to come. */
static bool will_report_its_end(const SondeVmThread *thread, uintptr_t java_thread)
{
    return (sonde_peek_word(java_thread, vm.last_sp) ||
            (int)sonde_peek_word(java_thread, vm.state) == vm.in_java) &&
           sonde_java_thread_tid(java_thread) == thread->tid;
}

uintptr_t sonde_look_hold(const SondeVmThread *thread)
{
    Guard *guard = &guards[thread->index];
    if (!vm.can_walk || !thread->java_thread)
        return 0;

    guard->holds++;
    uintptr_t java_thread = guard->is_open ? thread->java_thread : 0;
    if (java_thread && guard->trusted_key != thread->key) {
        if (will_report_its_end(thread, java_thread))
            guard->trusted_key = thread->key;
        else
            java_thread = 0;
    }
    if (!java_thread)
        guard->holds--;
    return java_thread;
}

void sonde_look_release(const SondeVmThread *thread)
{
    guards[thread->index].holds--;
}

/* A clock that moves saves asking the kernel, which is slower. */
static bool is_asleep(const SondeVmThread *thread)
{
    int64_t before_ns = sonde_thread_cpu_ns(thread);
    return sonde_thread_cpu_ns(thread) == before_ns && sonde_task_is_asleep(thread->tid);
}

typedef struct {
    int state;
    uintptr_t sp;
} Stance;

static Stance stance_of(uintptr_t java_thread)
{
    atomic_thread_fence(memory_order_acquire);
    Stance stance = {SONDE_AT(int, java_thread, vm.state), sonde_word_at(java_thread, vm.last_sp)};
    atomic_thread_fence(memory_order_acquire);
    return stance;
}

/* Returns the number of words, or 0 for a thread that is on the move. */
static size_t capture(const SondeVmThread *thread, uintptr_t java_thread, uint64_t *words,
                      SondeLook *look)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Stance before = stance_of(java_thread);
        if (before.state != vm.blocked && (before.state != vm.in_native || !is_asleep(thread)))
            return 0;

        size_t n = sonde_stack_capture_stopped(java_thread, words, SONDE_MAX_STACK_WORDS);
        look->state = before.state == vm.in_native                  ? SONDE_STATE_IO
                      : sonde_monitor_entered_by(java_thread, true) ? SONDE_STATE_BLOCKED
                                                                    : SONDE_STATE_NONE;
        look->who = (SondeWho){thread->key};
        sonde_who_is_mounted(java_thread, &look->who);

        Stance after = stance_of(java_thread);
        if (after.state == before.state && after.sp == before.sp &&
            (!sonde_stack_is_broken(words, n) || attempt == ATTEMPTS - 1))
            return n;
    }
    return 0;
}

static bool look_through_jvmti(JNIEnv *jni, const SondeVmThread *thread, SondeLook *look)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jthread object = (*jni)->NewLocalRef(jni, thread->object);
    jint bits;
    if (!object)
        return false;

    bool is_known = (*jvmti)->GetThreadState(jvmti, object, &bits) == JVMTI_ERROR_NONE;
    if (is_known) {
        look->stack = sonde_kept_of_thread(jni, object);
        look->state = sonde_kept_state_given(look->stack, bits);
        if (look->state == SONDE_STATE_RUNNABLE)
            look->state = is_asleep(thread) ? SONDE_STATE_IO : SONDE_STATE_RUNNING;
    }
    (*jni)->DeleteLocalRef(jni, object);
    return is_known;
}

bool sonde_look_at(JNIEnv *jni, const SondeVmThread *thread, SondeLook *look)
{
    static uint64_t words[SONDE_MAX_STACK_WORDS];

    *look = (SondeLook){SONDE_STATE_WAITING, .who.key = thread->key};
    if (!vm.can_walk && thread->object)
        return look_through_jvmti(jni, thread, look);

    uintptr_t java_thread = sonde_look_hold(thread);
    if (!java_thread) {
        if (!is_asleep(thread))
            return false;
        look->stack = sonde_kept_note(jni, SONDE_NOTE_NO_JAVA_FRAMES);
        return true;
    }
    size_t n_words = capture(thread, java_thread, words, look);
    sonde_look_release(thread);
    if (n_words == 0)
        return false;

    look->stack = sonde_kept_new(jni, words, n_words);
    if (look->state == SONDE_STATE_NONE)
        look->state = sonde_kept_state(look->stack);
    /* It has stopped amid ordinary code: at a safepoint, or for a class that another initializes.
     */
    if (look->state == SONDE_STATE_NONE)
        look->state = SONDE_STATE_RUNNABLE;
    return true;
}
