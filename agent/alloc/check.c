#include "alloc/check.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "agent.h"
#include "alloc/census.h"
#include "alloc/followed.h"
#include "telemetry/pauses.h"

#define MIN_GAP_NS (12 * SONDE_SECOND)
#define MAX_GAP_NS (600 * SONDE_SECOND)

static atomic_bool is_collecting;
static int64_t begin_ns, requested_ns;

void sonde_check_begin(void)
{
    begin_ns = requested_ns = sonde_now_ns();
}

static void collect(JNIEnv *jni, void *unused)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();

    sonde_pauses_set_checking(true);
    (*jvmti)->ForceGarbageCollection(jvmti);
    sonde_pauses_set_checking(false);
    is_collecting = false;
}

void sonde_check_if_due(JNIEnv *jni)
{
    int64_t last_ns = MAX(requested_ns, sonde_followed_proof().checked_ns);
    int64_t gap_ns = MIN(MAX(MIN_GAP_NS, (last_ns - begin_ns) / 2), MAX_GAP_NS);

    if (sonde_now_ns() < last_ns + gap_ns || is_collecting || sonde_agent_is_ending() ||
        !sonde_census_has_doubt())
        return;
    requested_ns = sonde_now_ns();
    is_collecting = true;
    if (sonde_agent_spawn(jni, "Sonde leak check", collect, nullptr))
        is_collecting = false;
}
