#include "alloc/proof.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "agent.h"
#include "alloc/pinning.h"
#include "telemetry/beans.h"
#include "telemetry/collections.h"
#include "telemetry/pauses.h"
#include "vm/vmstructs.h"

/* A full collection of this much takes in the order of a tenth of a second. */
#define MAX_STOPPED_BYTES (INT64_C(128) << 20)

static atomic_bool is_collecting;
static int64_t requested_ns;

SondeProof sonde_proof(void)
{
    const SondeCollections *collections = sonde_collections();
    int64_t checked_ns = collections->whole_began_ns;

    if (sonde_is_pinned(0)) {
        checked_ns = MAX(checked_ns, requested_ns);
        return (SondeProof){checked_ns, checked_ns, checked_ns};
    }
    return (SondeProof){MAX(checked_ns, sonde_collection_began_ns(0)),
                        MAX(checked_ns, sonde_collection_began_ns(1)), checked_ns};
}

SondeProof sonde_proof_for(int64_t size)
{
    SondeProof proof = sonde_proof();

    return sonde_is_pinned(size)
               ? (SondeProof){proof.checked_ns, proof.checked_ns, proof.checked_ns}
               : proof;
}

static void note_request(JNIEnv *jni, void *began_ns)
{
    requested_ns = *(int64_t *)began_ns;
}

/* JVMTI's way is a full collection under G1. System.gc() is a concurrent one while a flag is set,
 * which G1 reads anew for each request. */
static void collect_concurrently_under_g1(void)
{
    void (*system_gc)(void) = (void (*)(void))sonde_vm_symbol("JVM_GC");
    volatile bool *is_concurrent = sonde_vm_flag("ExplicitGCInvokesConcurrent");

    if (system_gc && is_concurrent) {
        bool was = *is_concurrent;
        *is_concurrent = true;
        system_gc();
        *is_concurrent = was;
    }
}

static void collect(JNIEnv *jni, void *unused)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    int64_t began_ns = sonde_now_ns();

    /* A collection of the whole heap also shrinks it, after which the application would have to
     * collect more often. The flag is one that may change while the JVM runs. */
    volatile size_t stand_in = 0, *most_free_percent = sonde_vm_flag("MaxHeapFreeRatio");
    most_free_percent = most_free_percent ? most_free_percent : &stand_in;
    size_t usual_percent = *most_free_percent;

    *most_free_percent = 100;
    sonde_pauses_set_checking(true);
    if (sonde_gc_kind() == SONDE_GC_G1)
        collect_concurrently_under_g1();
    else if ((*jvmti)->ForceGarbageCollection(jvmti) == JVMTI_ERROR_NONE)
        sonde_agent_run(note_request, &began_ns);
    sonde_pauses_set_checking(false);
    *most_free_percent = usual_percent;
    is_collecting = false;
}

/* Who has forbidden System.gc() does not want the agent to collect either. */
static bool is_cheap_and_allowed(JNIEnv *jni)
{
    SondeGcKind kind = sonde_gc_kind();
    int64_t used = sonde_collections()->after_bytes;

    if (kind == SONDE_GC_OTHER || sonde_vm_flag_bool("DisableExplicitGC", false))
        return false;
    if (kind == SONDE_GC_G1 || kind == SONDE_GC_Z || kind == SONDE_GC_SHENANDOAH)
        return true;
    if (used == SONDE_UNKNOWN)
        used = sonde_heap_usage(jni).used_bytes;
    return used != SONDE_UNKNOWN && used <= MAX_STOPPED_BYTES;
}

bool sonde_proof_request(JNIEnv *jni)
{
    if (is_collecting || sonde_agent_is_ending() || !is_cheap_and_allowed(jni) ||
        !sonde_heap_has_room(jni))
        return false;
    is_collecting = true;
    if (sonde_agent_spawn(jni, "Sonde leak check", collect, NULL))
        is_collecting = false;
    return true;
}
