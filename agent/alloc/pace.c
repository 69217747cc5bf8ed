#include "alloc/pace.h"

#include <sys/param.h>

#include "agent.h"

enum {
    SAMPLES_PER_SECOND = 1000,
    MIN_INTERVAL = 8 * 1024,
    FIRST_INTERVAL = 64 * 1024,
    MAX_INTERVAL = 256 * 1024,

    LARGE_BYTES = 16 * 1024,
    MIN_FINE_INTERVAL = 16 * 1024,
    SAMPLES_PER_LARGE_OBJECT = 6,
};

#define LEAST_LARGE_SHARE 0.03

static SondeAllocInterval interval;
static bool adapts;
static struct Recent {
    int64_t begin_ns;
    double bytes, large_bytes, large_objects;
} recent;

static bool jvm_miscounts(void)
{
    return sonde_agent_java_version() < 25;
}

void sonde_pace_begin(int64_t chosen)
{
    adapts = chosen == SONDE_UNKNOWN;
    interval.recorded = adapts ? FIRST_INTERVAL : (int32_t)chosen;
    interval.asked =
        jvm_miscounts() ? MIN(interval.recorded, MIN_FINE_INTERVAL) : interval.recorded;
    recent = (struct Recent){sonde_now_ns()};
}

void sonde_pace_count(int64_t size, int64_t bytes)
{
    recent.bytes += bytes;
    if (size >= LARGE_BYTES) {
        recent.large_bytes += bytes;
        recent.large_objects += (double)bytes / size;
    }
}

static double interval_to_ask(void)
{
    if (!jvm_miscounts() || recent.large_bytes <= LEAST_LARGE_SHARE * recent.bytes)
        return interval.recorded;

    double mean_size = recent.large_bytes / recent.large_objects;
    return MIN(MAX(mean_size / SAMPLES_PER_LARGE_OBJECT, MIN_FINE_INTERVAL), interval.recorded);
}

/* The interval rises at once and falls by halves, so that bursts do not meet the shortest. */
bool sonde_pace_adapt(void)
{
    int64_t now_ns = sonde_now_ns(), span_ns = now_ns - recent.begin_ns;
    double wanted = recent.bytes * SONDE_SECOND / MAX(span_ns, 100 * SONDE_MS) / SAMPLES_PER_SECOND;

    if (wanted < 2.0 * interval.recorded && span_ns < SONDE_SECOND)
        return false;
    if (adapts)
        interval.recorded =
            (int32_t)MIN(MAX(wanted, MAX(interval.recorded / 2, MIN_INTERVAL)), MAX_INTERVAL);
    interval.asked = (int32_t)interval_to_ask();
    recent = (struct Recent){now_ns};
    return true;
}

SondeAllocInterval sonde_pace_interval(void)
{
    return interval;
}
