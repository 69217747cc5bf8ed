#include "threads/unmounted.h"

#include "agent.h"
#include "java.h"
#include "threads/java-fields.h"
#include "vm/continuation.h"
#include "vm/field-stream.h"
#include "vm/objects.h"
#include "vm/peek.h"
#include "vm/stack.h"

/* An ObjectWaiter's first fields. */
typedef struct {
    uintptr_t next, previous, java_thread, thread_handle, monitor;
} Waiter;

static bool is_known(JNIEnv *jni)
{
    static enum {
        UNTRIED,
        KNOWN,
        UNKNOWN
    } state;

    if (state == UNTRIED)
        state = sonde_agent_java_version() >= 24 && sonde_stacks_init(jni) ? KNOWN : UNKNOWN;
    return state == KNOWN;
}

uintptr_t sonde_unmounted_monitor(JNIEnv *jni, jthread thread)
{
    static int waiter_offset = -1;
    if (!is_known(jni))
        return 0;

    uintptr_t object = sonde_java_address(jni, thread);
    if (waiter_offset < 0)
        waiter_offset = sonde_injected_field(sonde_object_klass(object), "objectWaiter");

    Waiter waiter;
    uintptr_t address = waiter_offset < 0 ? 0 : sonde_peek_word(object, waiter_offset);
    /* It is freed as soon as the thread has the monitor. */
    return address && sonde_peek(&waiter, address, sizeof waiter) && !waiter.java_thread &&
                   sonde_peek_word(object, waiter_offset) == address
               ? waiter.monitor
               : 0;
}

int sonde_unmounted_locks(JNIEnv *jni, jthread thread, uintptr_t objects[SONDE_LOCK_STACK_SLOTS])
{
    static jfieldID field;
    if (!is_known(jni))
        return 0;

    if (!field)
        field = sonde_java_field(jni, (*jni)->GetObjectClass(jni, thread), "cont",
                                 "Ljdk/internal/vm/Continuation;");
    jobject continuation = field ? (*jni)->GetObjectField(jni, thread, field) : nullptr;
    if (!continuation)
        return 0;

    int n = sonde_continuation_locks(sonde_java_address(jni, continuation), objects,
                                     SONDE_LOCK_STACK_SLOTS);
    (*jni)->DeleteLocalRef(jni, continuation);
    return n;
}
