#include "threads/waits-for.h"

#include <stdlib.h>

#include "agent.h"
#include "recorder.h"
#include "threads/census.h"
#include "threads/java-fields.h"
#include "threads/monitor.h"
#include "threads/unmounted.h"
#include "threads/who.h"
#include "vm/objects.h"

struct SondeSuspects {
    size_t n;
    SondeSuspect items[]; /* in the order of the threads */
};

static bool knows_monitors;

bool sonde_waits_for_init(JNIEnv *jni)
{
    knows_monitors = sonde_monitors_init();
    sonde_objects_init(jni);
    return sonde_java_init(jni);
}

static void add(JNIEnv *jni, SondeWaitsFor *graph, jthread object, bool is_virtual)
{
    SondeWaiter waiter = {object, sonde_java_id(jni, object),
                          is_virtual ? 0 : sonde_java_thread_of(jni, object), is_virtual};
    if (SONDE_PUSH(graph->threads, waiter))
        sonde_index_put(&graph->by_id, waiter.id, graph->threads.n);
}

static int place_of(const SondeWaitsFor *graph, int64_t id)
{
    return (int)sonde_index_get(&graph->by_id, id) - 1;
}

static void add_virtual(JNIEnv *jni, jthread object, void *data)
{
    SondeWaitsFor *graph = data;
    jthread carrier = sonde_census_carrier(jni, object);
    int place = carrier ? place_of(graph, sonde_java_id(jni, carrier)) : -1;
    if (carrier)
        (*jni)->DeleteLocalRef(jni, carrier);
    graph->n_virtual++;
    if (place < 0 || graph->threads.items[place].is_virtual) {
        add(jni, graph, object, true);
        return;
    }
    SondeWaiter *waiter = &graph->threads.items[place];
    *waiter = (SondeWaiter){object, sonde_java_id(jni, object), waiter->java_thread, true};
    sonde_index_put(&graph->by_id, waiter->id, place + 1);
}

static const struct SondeSuspects *suspects_of(SondeWaitsFor *graph)
{
    size_t n = graph->threads.n;
    if (graph->suspects)
        return graph->suspects;

    graph->suspects = malloc(sizeof *graph->suspects + n * sizeof(SondeSuspect));
    for (size_t i = 0; graph->suspects && i < n; i++) {
        const SondeWaiter *waiter = &graph->threads.items[i];
        graph->suspects->items[i] = sonde_monitor_suspect(waiter->java_thread, waiter->id, false);
        graph->suspects->n = n;
    }
    return graph->suspects;
}

static bool is_unmounted(const SondeWaiter *waiter)
{
    return waiter->is_virtual && !waiter->java_thread;
}

static void index_held_objects(JNIEnv *jni, SondeWaitsFor *graph)
{
    uintptr_t held[SONDE_LOCK_STACK_SLOTS];

    for (size_t place = 0; place < graph->threads.n; place++) {
        const SondeWaiter *waiter = &graph->threads.items[place];
        int n = is_unmounted(waiter) ? sonde_unmounted_locks(jni, waiter->object, held) : 0;
        while (n-- > 0)
            sonde_index_put(&graph->by_held_object, held[n], place + 1);
    }
    graph->has_held_objects = true;
}

/* The index is made once, so the thread that it names is asked again. */
static int unmounted_holder(JNIEnv *jni, SondeWaitsFor *graph, uintptr_t object)
{
    uintptr_t held[SONDE_LOCK_STACK_SLOTS];

    if (!graph->has_held_objects)
        index_held_objects(jni, graph);
    int place = (int)sonde_index_get(&graph->by_held_object, object) - 1;
    int n = place < 0 ? 0 : sonde_unmounted_locks(jni, graph->threads.items[place].object, held);
    while (n-- > 0)
        if (held[n] == object)
            return place;
    return -1;
}

static int search_owner(JNIEnv *jni, SondeWaitsFor *graph, const SondeMonitor *monitor)
{
    if (sonde_monitor_owner_id(monitor))
        return place_of(graph, sonde_monitor_owner_id(monitor));
    for (size_t i = 0; i < graph->threads.n; i++) {
        if (graph->threads.items[i].java_thread == monitor->owner)
            return (int)i;
    }

    const struct SondeSuspects *suspects = suspects_of(graph);
    uintptr_t object = sonde_monitor_needs_lock_stacks(monitor) ? sonde_monitor_object(monitor) : 0;
    for (size_t i = 0; suspects && i < suspects->n; i++) {
        const SondeSuspect *suspect = &suspects->items[i];
        if (object ? sonde_lock_stack_has(suspect->java_thread, false, object)
                   : sonde_monitor_names(monitor, suspect))
            return (int)i;
    }
    return object ? unmounted_holder(jni, graph, object) : -1;
}

/* With `may_recall`, the many threads that wait for one monitor share one search. */
static int monitor_owner(JNIEnv *jni, SondeWaitsFor *graph, uintptr_t address, bool may_recall)
{
    uint32_t known = may_recall ? sonde_index_get(&graph->by_monitor, address) : 0;
    if (known)
        return (int)known - 2;

    SondeMonitor monitor;
    bool is_owned = sonde_monitor_read(address, false, &monitor) && monitor.owner;
    int place = is_owned ? search_owner(jni, graph, &monitor) : -1;
    sonde_index_put(&graph->by_monitor, address, place + 2);
    return place;
}

static void read_lock(JNIEnv *jni, const SondeWaitsFor *graph, SondeWaiter *waiter)
{
    jobject blocker = sonde_java_blocker(jni, waiter->object);
    if (!blocker)
        return;
    waiter->is_on_lock = sonde_java_is_lock(jni, blocker);
    jthread owner = waiter->is_on_lock ? sonde_java_lock_owner(jni, blocker) : nullptr;
    if (owner) {
        waiter->owner = place_of(graph, sonde_java_id(jni, owner));
        (*jni)->DeleteLocalRef(jni, owner);
    }
    (*jni)->DeleteLocalRef(jni, blocker);
}

static void read_waiter(JNIEnv *jni, SondeWaitsFor *graph, int place, bool may_recall)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    SondeWaiter *waiter = &graph->threads.items[place];

    waiter->monitor = 0;
    waiter->is_on_lock = false;
    waiter->owner = -1;
    if (!waiter->is_virtual)
        waiter->state = sonde_java_status(jni, waiter->object);
    else if ((*jvmti)->GetThreadState(jvmti, waiter->object, &waiter->state))
        waiter->state = 0;

    if (waiter->state & JVMTI_THREAD_STATE_PARKED) {
        read_lock(jni, graph, waiter);
    } else if (waiter->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER && knows_monitors) {
        waiter->monitor = is_unmounted(waiter)
                              ? sonde_unmounted_monitor(jni, waiter->object)
                              : sonde_monitor_entered_by(waiter->java_thread, false);
        if (!waiter->monitor) /* it was notified, and must get the monitor back */
            waiter->monitor = sonde_monitor_awaited_by(waiter->java_thread, false);
        int owner = waiter->monitor ? monitor_owner(jni, graph, waiter->monitor, may_recall) : -1;
        waiter->owner = owner == place ? -1 : owner;
    }
}

void sonde_waits_for_read(JNIEnv *jni, SondeWaitsFor *graph, int place)
{
    read_waiter(jni, graph, place, false);
}

bool sonde_waits_for_open(JNIEnv *jni, size_t max_virtual, SondeWaitsFor *graph)
{
    enum {
        SPARE_REFERENCES = 64
    };
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jthread *objects;
    jint n;

    *graph = (SondeWaitsFor){};
    if ((*jni)->PushLocalFrame(jni, SPARE_REFERENCES) != JNI_OK)
        return false;
    if ((*jvmti)->GetAllThreads(jvmti, &n, &objects) != JVMTI_ERROR_NONE) {
        (*jni)->PopLocalFrame(jni, nullptr);
        return false;
    }
    /* Only for -Xcheck:jni. HotSpot has room for any number. */
    (*jni)->EnsureLocalCapacity(jni, 2 * (n + (jint)max_virtual) + SPARE_REFERENCES);
    sonde_java_failed(jni);

    for (jint i = 0; i < n; i++)
        add(jni, graph, objects[i], false);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)objects);
    graph->has_virtual = max_virtual && sonde_census_applies(jni) && sonde_census_has_room(jni);
    if (graph->has_virtual)
        graph->lacks_virtual = !sonde_census_visit(jni, n + max_virtual, add_virtual, graph);

    for (size_t i = 0; i < graph->threads.n; i++)
        read_waiter(jni, graph, (int)i, true);
    return true;
}

void sonde_waits_for_close(JNIEnv *jni, SondeWaitsFor *graph)
{
    free(graph->threads.items);
    free(graph->suspects);
    sonde_index_clear(&graph->by_id);
    sonde_index_clear(&graph->by_monitor);
    sonde_index_clear(&graph->by_held_object);
    (*jni)->PopLocalFrame(jni, nullptr);
}

uint32_t sonde_waiter_name(JNIEnv *jni, const SondeWaiter *waiter)
{
    char name[1024];
    SondeWho who;

    if (waiter->is_virtual) {
        sonde_who_of_virtual(jni, waiter->object, &who);
        sonde_who_title(&who, name, sizeof name);
    } else {
        sonde_java_name(jni, waiter->object, name, sizeof name);
    }
    return sonde_dictionary_string(sonde_recorder_dictionary(), name);
}

uint32_t sonde_waiter_lock_class(JNIEnv *jni, const SondeWaiter *waiter)
{
    char name[512];
    SondeMonitor monitor;

    if (waiter->monitor)
        return sonde_monitor_read(waiter->monitor, false, &monitor) &&
                       sonde_object_class_name(sonde_monitor_object(&monitor), name, sizeof name)
                   ? sonde_lock_label(name)
                   : 0;

    jobject blocker = waiter->is_on_lock ? sonde_java_blocker(jni, waiter->object) : nullptr;
    if (!blocker)
        return 0;
    sonde_java_signature(jni, blocker, name, sizeof name);
    (*jni)->DeleteLocalRef(jni, blocker);
    return sonde_lock_label(name);
}
