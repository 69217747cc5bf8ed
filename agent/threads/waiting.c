#include "threads/waiting.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "agent.h"
#include "recorder.h"
#include "threads/hooks.h"
#include "threads/java-fields.h"
#include "vm/peek.h"
#include "vm/stack.h"
#include "vm/vmstructs.h"

typedef void(JNICALL *Park)(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

SondeQueue sonde_waits;

static jvmtiEnv *jvmti;
static atomic_bool is_on;
static _Atomic Park real_park;
static jclass unsafe_class;
static bool monitors_pin; /* before JDK 24 */
static jint mount_events[2];

uint64_t sonde_lock_number(jobject blocker)
{
    return (uint64_t)sonde_java_hash(blocker) << 1 | 1;
}

/* On the waiting thread */

static void tell_beginning(JNIEnv *jni, const SondeWaitRecord *head)
{
    SondeWrite write;
    SondeWaitRecord *record =
        sonde_queue_begin(&sonde_waits, sizeof *record + SONDE_MAX_STACK_BYTES, &write);
    if (record) {
        *record = *head;
        size_t n = sonde_stack_capture_here(jni, record->words, SONDE_MAX_STACK_WORDS);
        sonde_queue_commit(&write, sizeof *record + n * sizeof *record->words);
    } else if (head->blocker) {
        (*jni)->DeleteWeakGlobalRef(jni, head->blocker);
    }
}

static void tell_end(uint64_t waiter, SondeWaitKind kind)
{
    const size_t size = offsetof(SondeWaitRecord, waiter.name);
    SondeWrite write;
    SondeWaitRecord *record = sonde_queue_begin(&sonde_waits, size, &write);
    if (record) {
        record->time_ns = sonde_now_ns();
        record->kind = kind;
        record->waiter.key = waiter;
        sonde_queue_commit(&write, size);
    }
}

/* Some builds of JDK 8 note the monitor only after the event. The object's header points to it. */
static uintptr_t monitor_in_header(jobject object)
{
    enum {
        TAG_BITS = 3,
        INFLATED = 2
    };
    if (sonde_agent_java_version() > 11)
        return 0;
    uintptr_t header = sonde_peek_word(sonde_word_at((uintptr_t)object, 0), 0);
    return (header & TAG_BITS) == INFLATED ? header - INFLATED : 0;
}

static void JNICALL on_monitor_enter(jvmtiEnv *env, JNIEnv *jni, jthread self, jobject object)
{
    SondeWaitRecord head = {sonde_now_ns(), SONDE_WAIT_FOR_MONITOR};
    const SondeVmThread *carrier = sonde_who_am_i(jni, self, &head.waiter);
    SondeMonitor monitor;
    if (!carrier)
        return;

    head.lock = sonde_monitor_entered_by(carrier->java_thread, true);
    bool is_mapped = head.lock != 0;
    if (!is_mapped)
        head.lock = monitor_in_header(object);
    if (sonde_monitor_read(head.lock, is_mapped, &monitor))
        sonde_owner_of_monitor(jni, &monitor, &head.owner);
    if (!monitors_pin && !head.owner.who.key && sonde_monitor_needs_lock_stacks(&monitor))
        sonde_owner_of_object(jni, object, &head.owner);
    head.pin =
        monitors_pin && sonde_who_is_virtual(&head.waiter) ? SONDE_PIN_MONITOR : SONDE_PIN_NONE;
    sonde_java_signature(jni, object, head.signature, sizeof head.signature);
    tell_beginning(jni, &head);
}

static void JNICALL on_monitor_entered(jvmtiEnv *env, JNIEnv *jni, jthread self, jobject object)
{
    tell_end(sonde_who_key(jni, self), SONDE_WAIT_ENDS_WITH_LOCK);
}

static void JNICALL on_monitor_wait(jvmtiEnv *env, JNIEnv *jni, jthread self, jobject object,
                                    jlong timeout)
{
    if (sonde_java_is_virtual(jni, self)) {
        SondeWaitRecord head = {sonde_now_ns(), SONDE_WAIT_FOR_OTHER, SONDE_PIN_MONITOR};
        sonde_who_of_virtual(jni, self, &head.waiter);
        tell_beginning(jni, &head);
    }
}

static void JNICALL on_monitor_waited(jvmtiEnv *env, JNIEnv *jni, jthread self, jobject object,
                                      jboolean timed_out)
{
    if (sonde_java_is_virtual(jni, self))
        tell_end(sonde_who_key(jni, self), SONDE_WAIT_ENDS);
}

static jobject awaited_lock(JNIEnv *jni, jthread self)
{
    jobject blocker = sonde_java_blocker(jni, self);
    return blocker && sonde_java_is_lock(jni, blocker) ? blocker : nullptr;
}

/* The JVM does not say. Where there is no native method below the one that parks, it is a monitor.
 */
static SondePin why_pinned(void)
{
    jvmtiFrameInfo frames[64];
    jint n = SONDE_COUNT(frames);

    for (jint depth = 1; monitors_pin && n == SONDE_COUNT(frames); depth += n) {
        if ((*jvmti)->GetStackTrace(jvmti, nullptr, depth, SONDE_COUNT(frames), frames, &n))
            break;
        for (jint i = 0; i < n; i++) {
            if (frames[i].location == -1)
                return SONDE_PIN_NATIVE_FRAME;
        }
    }
    return monitors_pin ? SONDE_PIN_MONITOR : SONDE_PIN_NATIVE_FRAME;
}

/* `lock` is nullptr if it parks for something else. */
static void begin_parking(JNIEnv *jni, jthread self, jobject lock, bool is_pinned)
{
    SondeWaitRecord head = {sonde_now_ns(), lock ? SONDE_WAIT_FOR_LOCK : SONDE_WAIT_FOR_OTHER,
                            is_pinned ? why_pinned() : SONDE_PIN_NONE};

    sonde_who_am_i(jni, self, &head.waiter);
    if (lock) {
        sonde_owner_of_lock(jni, lock, &head.owner);
        head.lock = sonde_lock_number(lock);
        head.blocker = (*jni)->NewWeakGlobalRef(jni, lock);
        sonde_java_failed(jni);
        sonde_java_signature(jni, lock, head.signature, sizeof head.signature);
    }
    tell_beginning(jni, &head);
}

/* A thread that wakes to find the lock free is about to take it. */
static void end_parking(JNIEnv *jni, jthread self, jobject lock)
{
    tell_end(sonde_who_key(jni, self), lock && !sonde_java_lock_owner(jni, lock)
                                           ? SONDE_WAIT_ENDS_WITH_LOCK
                                           : SONDE_WAIT_ENDS);
}

/* A virtual thread comes here only if it could not unmount. */
static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    jthread self = nullptr;
    if (is_on)
        (*jvmti)->GetCurrentThread(jvmti, &self);
    jobject lock = self ? awaited_lock(jni, self) : nullptr;
    bool is_pinned = self && sonde_java_is_virtual(jni, self);
    if (!lock && !is_pinned) {
        atomic_load (&real_park)(jni, unsafe, is_absolute, time);
        return;
    }

    begin_parking(jni, self, lock, is_pinned);
    atomic_load (&real_park)(jni, unsafe, is_absolute, time);
    if (is_on && !(*jni)->ExceptionCheck(jni))
        end_parking(jni, self, lock);
}

static void JNICALL on_unmount(jvmtiEnv *env, JNIEnv *jni, jthread self)
{
    if (!monitors_pin) {
        sonde_owners_remember(jni, self);
        sonde_owners_remember_held(jni, self);
    }
    jobject lock = awaited_lock(jni, self);
    if (lock)
        begin_parking(jni, self, lock, false);
}

static void JNICALL on_mount(jvmtiEnv *env, JNIEnv *jni, jthread self)
{
    jobject lock = awaited_lock(jni, self);
    if (lock)
        end_parking(jni, self, lock);
}

/* Parking has no event, so Unsafe.park() is bound to ours. That is done once and for good: each
 * change would make the JVM compile another wrapper. */

JNIEXPORT jboolean JNICALL Java_java_lang_SondeHooks_rebindParkInC(JNIEnv *jni, jclass hooks)
{
    JNINativeMethod method = {"park", "(ZJ)V", (void *)park};
    return (*jni)->RegisterNatives(jni, unsafe_class, &method, 1) == JNI_OK;
}

/* HotSpot keeps a native method's function just after its Method. */
static Park find_park(JNIEnv *jni)
{
    jmethodID method =
        unsafe_class ? (*jni)->GetMethodID(jni, unsafe_class, "park", "(ZJ)V") : nullptr;
    int size = sonde_vm_type_size("Method");
    if (sonde_java_failed(jni) || size < 0)
        return nullptr;

    Dl_info library;
    void *function = (void *)sonde_peek_word(sonde_peek_word((uintptr_t)method, 0), size);
    return function && dladdr(function, &library) ? (Park)function : nullptr;
}

static bool hook_park(JNIEnv *jni)
{
    static bool was_tried, is_hooked;

    if (was_tried)
        return is_hooked;
    was_tried = true;
    unsafe_class = sonde_java_keep_class(
        jni, sonde_agent_java_version() < 9 ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe");
    real_park = find_park(jni);
    jclass hooks = real_park ? sonde_hooks_class(jni) : nullptr;
    jmethodID rebind = hooks ? (*jni)->GetStaticMethodID(jni, hooks, "rebindPark", "()Z") : nullptr;
    is_hooked = rebind && (*jni)->CallStaticBooleanMethod(jni, hooks, rebind);
    sonde_java_failed(jni);
    return is_hooked;
}

/* Events */

static void find_mount_events(void)
{
    static const char *const ids[] = {"com.sun.hotspot.events.VirtualThreadMount",
                                      "com.sun.hotspot.events.VirtualThreadUnmount"};
    jvmtiExtensionEventInfo *events;
    jint n;
    if ((*jvmti)->GetExtensionEvents(jvmti, &n, &events) != JVMTI_ERROR_NONE)
        return;

    for (jvmtiExtensionEventInfo *event = events; event < events + n; event++) {
        for (size_t i = 0; i < SONDE_COUNT(ids); i++) {
            if (strcmp(event->id, ids[i]) == 0)
                mount_events[i] = event->extension_event_index;
        }
        for (jint i = 0; i < event->param_count; i++)
            (*jvmti)->Deallocate(jvmti, (unsigned char *)event->params[i].name);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)event->params);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)event->id);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)event->short_description);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)events);
}

static bool set_event(jint event, bool is_enabled)
{
    return !(*jvmti)->SetEventNotificationMode(jvmti, is_enabled ? JVMTI_ENABLE : JVMTI_DISABLE,
                                               (jvmtiEvent)event, nullptr);
}

static void set_virtual_events(bool is_enabled)
{
    enum {
        CAN_SUPPORT_VIRTUAL_THREADS = 44 /* the headers of older JDKs lack its name */
    };
    jvmtiCapabilities capabilities = {};
    ((uint8_t *)&capabilities)[CAN_SUPPORT_VIRTUAL_THREADS / 8] =
        1 << CAN_SUPPORT_VIRTUAL_THREADS % 8;
    if (!mount_events[0] || !mount_events[1] ||
        (is_enabled && (*jvmti)->AddCapabilities(jvmti, &capabilities)))
        return;

    (*jvmti)->SetExtensionEventCallback(
        jvmti, mount_events[0], is_enabled ? (jvmtiExtensionEvent)(void *)on_mount : nullptr);
    (*jvmti)->SetExtensionEventCallback(
        jvmti, mount_events[1], is_enabled ? (jvmtiExtensionEvent)(void *)on_unmount : nullptr);
    set_event(mount_events[0], is_enabled);
    set_event(mount_events[1], is_enabled);
    if (monitors_pin) {
        set_event(JVMTI_EVENT_MONITOR_WAITED, is_enabled);
        set_event(JVMTI_EVENT_MONITOR_WAIT, is_enabled);
    }
    if (!is_enabled)
        (*jvmti)->RelinquishCapabilities(jvmti, &capabilities);
}

static bool open_jvmti(void)
{
    jvmtiCapabilities capabilities = {.can_generate_monitor_events = 1};
    jvmtiEventCallbacks callbacks = {
        .MonitorContendedEnter = on_monitor_enter,
        .MonitorContendedEntered = on_monitor_entered,
        .MonitorWait = on_monitor_wait,
        .MonitorWaited = on_monitor_waited,
    };

    if (!jvmti && (jvmti = sonde_agent_new_jvmti()))
        find_mount_events();
    return jvmti && !(*jvmti)->AddCapabilities(jvmti, &capabilities) &&
           !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

int sonde_waiting_start(JNIEnv *jni, SondeError *error)
{
    monitors_pin = sonde_agent_java_version() < 24;
    if (!open_jvmti() || !set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, true) ||
        !set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, true))
        return sonde_fail(error, -ENOTSUP, "This JVM does not report waits for its monitors.");

    set_virtual_events(true);
    is_on = true;
    if (!hook_park(jni))
        sonde_recorder_property(
            "warning_locks", "Waits for java.util.concurrent locks are missing: this JVM does not "
                             "let Sonde see threads park.");
    return 0;
}

void sonde_waiting_stop(void)
{
    is_on = false;
    set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, false);
    set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, false);
    set_virtual_events(false);
}
