#include "alloc/watch.h"

#include "agent.h"
#include "alloc/zgc.h"
#include "java.h"
#include "telemetry/beans.h"
#include "telemetry/cycles.h"
#include "telemetry/pauses.h"

static jvmtiEnv *jvmti;
static _Atomic int64_t least_placed_bytes = INT64_MAX;
static atomic_uint n_pauses;
static atomic_bool is_broken;

/* An object that is kept alive. If its place says otherwise, the collector is being misread. */
static struct {
    jobject object;
    SondePlace *place;
} canary;

static void JNICALL on_pause_begin(jvmtiEnv *env)
{
    n_pauses++;
    if (sonde_gc_kind() == SONDE_GC_Z)
        sonde_zgc_pause_begins();
}

/* G1 frees a humongous object only in a pause, and puts no other there until that is over. It
 * moves one only in the last full collection before an OutOfMemoryError, from JDK 21 on. */
static uintptr_t check_humongous(uintptr_t place, const void *unused)
{
    return sonde_g1_has_humongous_at(place) ? place : SONDE_PLACE_DEAD;
}

static void JNICALL on_pause_end(jvmtiEnv *env)
{
    if (sonde_gc_kind() == SONDE_GC_Z)
        sonde_zgc_pause_ends();
    else
        sonde_places_update(check_humongous, nullptr);
}

static SondePlace *place_of(JNIEnv *jni, jobject object)
{
    SondePlace *place = sonde_place_new();

    /* Only a pause can make the address stale, and one that begins later sees the place. */
    for (unsigned seen = n_pauses; place; seen = n_pauses) {
        *place = sonde_java_address(jni, object);
        if (seen == n_pauses)
            break;
    }
    return place;
}

SondeWatch sonde_watch_new(JNIEnv *jni, jobject object, int64_t size)
{
    if (is_broken)
        return (SondeWatch){};
    if (size >= least_placed_bytes)
        return (SondeWatch){.place = place_of(jni, object)};
    return (SondeWatch){.weak = (*jni)->NewWeakGlobalRef(jni, object)};
}

static bool hear_of_pauses(void)
{
    if (!jvmti)
        jvmti = sonde_agent_new_jvmti();
    return sonde_pauses_listen(jvmti, on_pause_begin, on_pause_end);
}

/* A young one shows a fault sooner, but the agent must not be what runs out of memory. */
static void hatch_canary(JNIEnv *jni)
{
    jobject object = sonde_heap_has_room(jni) ? (*jni)->NewByteArray(jni, 0)
                                              : (*jni)->FindClass(jni, "java/lang/Object");

    (*jni)->ExceptionClear(jni);
    canary.object = object ? (*jni)->NewGlobalRef(jni, object) : nullptr;
    canary.place = canary.object ? place_of(jni, object) : nullptr;
}

/* A sample that came just as recording stopped has missed the pauses since. */
static uintptr_t give_up(uintptr_t place, const void *unused)
{
    return SONDE_PLACE_DEAD;
}

void sonde_watches_begin(JNIEnv *jni)
{
    sonde_places_update(give_up, nullptr);
    if (sonde_gc_kind() == SONDE_GC_G1) {
        least_placed_bytes = sonde_g1_least_humongous_bytes();
        is_broken = least_placed_bytes == SONDE_UNKNOWN || !hear_of_pauses();
    } else if (sonde_gc_kind() == SONDE_GC_Z && sonde_cycles_have_generations()) {
        least_placed_bytes = 0;
        is_broken = !sonde_zgc_init() || !hear_of_pauses();
        if (!is_broken)
            hatch_canary(jni);
    }
}

void sonde_watches_end(JNIEnv *jni)
{
    sonde_pauses_ignore(jvmti);
    if (canary.place)
        sonde_place_free(canary.place);
    if (canary.object)
        (*jni)->DeleteGlobalRef(jni, canary.object);
    canary.place = nullptr;
    canary.object = nullptr;
}

bool sonde_watches_work(void)
{
    if (sonde_zgc_is_strange() || (canary.place && *canary.place <= SONDE_PLACE_FLAGS))
        is_broken = true;
    return !is_broken;
}

bool sonde_watch_is_dead(JNIEnv *jni, SondeWatch watch)
{
    /* Unlike any other use of a weak reference, this does not keep its object alive. */
    if (!watch.place)
        return (*jni)->IsSameObject(jni, watch.weak, nullptr);

    uintptr_t place = *watch.place;
    if (place == SONDE_PLACE_LOST)
        is_broken = true;
    return place <= SONDE_PLACE_FLAGS;
}

void sonde_watch_free(JNIEnv *jni, SondeWatch watch)
{
    if (watch.place)
        sonde_place_free(watch.place);
    else if (watch.weak)
        (*jni)->DeleteWeakGlobalRef(jni, watch.weak);
}

uintptr_t sonde_watch_address(SondeWatch watch)
{
    uintptr_t place = *watch.place;

    if (place <= SONDE_PLACE_FLAGS)
        return 0;
    return sonde_gc_kind() == SONDE_GC_Z ? sonde_zgc_address(place) : place;
}
