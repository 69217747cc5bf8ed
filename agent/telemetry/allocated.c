#include "telemetry/allocated.h"

#include <sys/param.h>

#include "agent.h"
#include "recorder.h"
#include "telemetry/beans.h"
#include "telemetry/collections.h"
#include "telemetry/pauses.h"

#define MAX_TRIES 4
/* The total may seem to fall by this much, as threads give up what is left of their buffers. */
#define SLACK_BYTES (INT64_C(1) << 20)

static const SondeField fields[] = {
    {"time_ns", SONDE_FIELD_TIME},
    {"duration_ns", SONDE_FIELD_NUMBER},
    {"bytes", SONDE_FIELD_NUMBER},
};
static const SondeEventType type = {"allocated", SONDE_KEEP_HOUR, fields, SONDE_COUNT(fields)};

/* The bytes start anywhere. They compare only with those of the same source and the same losses. */
typedef struct {
    int64_t time_ns, bytes;
    bool is_from_bean;
    uint64_t lost_pauses;
} Reading;

static Reading last;

/* What is in use and what has been reclaimed, both from between the same two pauses. */
static Reading read_heap(JNIEnv *jni)
{
    const SondeCollections *collections = sonde_collections();

    for (int i = 0; i < MAX_TRIES; i++) {
        int64_t pauses = collections->pauses;
        int64_t used = sonde_heap_usage(jni).used_bytes, now_ns = sonde_now_ns();

        sonde_collections_drain(jni);
        if (used == SONDE_UNKNOWN || collections->reclaimed_bytes == SONDE_UNKNOWN)
            break;
        if (collections->pauses == pauses)
            return (Reading){now_ns, collections->reclaimed_bytes + used,
                             .lost_pauses = sonde_pauses_lost()};
    }
    return (Reading){.bytes = SONDE_UNKNOWN};
}

static Reading read_bean(JNIEnv *jni)
{
    int64_t bytes = sonde_beans_ready(jni) ? sonde_beans_allocated_bytes(jni) : SONDE_UNKNOWN;

    return (Reading){sonde_now_ns(), bytes, .is_from_bean = true};
}

static bool needs_bean(JNIEnv *jni)
{
    sonde_collections_drain(jni);
    return sonde_collections()->reclaimed_bytes == SONDE_UNKNOWN;
}

void sonde_allocated_start(JNIEnv *jni)
{
    static bool has_started;

    if (!needs_bean(jni))
        last = read_heap(jni);
    else if (has_started || sonde_agent_was_attached())
        last = read_bean(jni);
    else /* The bean counts from the JVM's start, which loading it now would delay. */
        last = (Reading){sonde_now_ns(), 0, .is_from_bean = true};
    has_started = true;
}

int64_t sonde_allocated_record(JNIEnv *jni)
{
    Reading now = needs_bean(jni) ? read_bean(jni) : read_heap(jni);

    if (now.bytes == SONDE_UNKNOWN)
        return SONDE_UNKNOWN;
    if (last.bytes != SONDE_UNKNOWN && now.is_from_bean == last.is_from_bean &&
        now.lost_pauses == last.lost_pauses && now.bytes >= last.bytes - SLACK_BYTES) {
        now.bytes = MAX(now.bytes, last.bytes);
        sonde_recorder_event(
            &type, (int64_t[]){last.time_ns, now.time_ns - last.time_ns, now.bytes - last.bytes});
    }
    last = now;
    return now.bytes;
}
