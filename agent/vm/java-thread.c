/* java-thread.c: from a java.lang.Thread to HotSpot's JavaThread, and on to the kernel's thread. */
#include <limits.h>

#include "agent.h"
#include "vm/peek.h"
#include "vm/registry.h"
#include "vm/vmstructs.h"

static atomic_int vm_key = -1; /* the pthread key under which HotSpot keeps each JavaThread */

uintptr_t sonde_java_thread_of(JNIEnv *jni, jobject thread)
{
    static _Atomic jfieldID eetop;

    if (!eetop && sonde_vm_is_hotspot()) {
        jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
        eetop = class ? (*jni)->GetFieldID(jni, class, "eetop", "J") : nullptr;
        if (!eetop)
            (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, class);
    }
    return eetop ? (uintptr_t)(*jni)->GetLongField(jni, thread, eetop) : 0;
}

pid_t sonde_java_thread_tid(uintptr_t java_thread)
{
    static _Atomic int os_thread_offset, tid_offset;

    if (!tid_offset) {
        sonde_peek_init();
        os_thread_offset = sonde_vm_offset("Thread::_osthread JavaThread::_osthread");
        tid_offset = sonde_vm_offset("OSThread::_thread_id");
    }
    if (os_thread_offset < 0 || tid_offset < 0)
        return 0;

    pid_t tid;
    uintptr_t os_thread = sonde_peek_word(java_thread, os_thread_offset);
    return os_thread && sonde_peek(&tid, os_thread + tid_offset, sizeof tid) && tid > 0 ? tid : 0;
}

/* A thread clears HotSpot's key before it frees its JavaThread. HotSpot's own signal handler reads
 * the key too. */
uintptr_t sonde_own_java_thread(const SondeVmThread *self)
{
    uintptr_t java_thread = self->java_thread;
    return vm_key < 0 || (uintptr_t)pthread_getspecific(vm_key) == java_thread ? java_thread : 0;
}

void sonde_java_thread_init(JNIEnv *jni)
{
    jvmtiEnv *jvmti = sonde_registry.jvmti;
    jthread object;
    if (vm_key >= 0 || (*jvmti)->GetCurrentThread(jvmti, &object) != JVMTI_ERROR_NONE || !object)
        return;

    uintptr_t java_thread = sonde_java_thread_of(jni, object);
    (*jni)->DeleteLocalRef(jni, object);
    for (int key = 0; java_thread && vm_key < 0 && key < PTHREAD_KEYS_MAX; key++) {
        if ((uintptr_t)pthread_getspecific(key) == java_thread)
            vm_key = key;
    }
}
