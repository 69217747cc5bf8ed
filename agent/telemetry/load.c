#include "telemetry/load.h"

#include <sys/param.h>

#include <sonde/clock.h>

#include "recorder.h"
#include "telemetry/beans.h"
#include "telemetry/proc.h"

#define WHOLE_PPM 1e6
/* The kernel accounts in ticks, so a shorter span would give noise. */
#define MIN_SPAN_NS (250 * SONDE_MS)

typedef struct {
    int64_t time_ns, process_ns;
    SondeSystemTime system;
} Reading;

/* The newer one is the base once it is old enough. */
static Reading older, newer;

static Reading read_now(void)
{
    return (Reading){sonde_now_ns(), sonde_clock_ns(CLOCK_PROCESS_CPUTIME_ID), sonde_system_time()};
}

void sonde_load_start(void)
{
    older = newer = read_now();
}

static void record_share(const char *name, int64_t part, int64_t whole)
{
    if (whole > 0 && part >= 0)
        sonde_recorder_gauge(name, (int64_t)(WHOLE_PPM * MIN(part, whole) / whole));
}

void sonde_load_record(JNIEnv *jni)
{
    Reading now = read_now();
    int64_t cpus = sonde_available_processors(jni);

    if (now.time_ns - newer.time_ns >= MIN_SPAN_NS) {
        older = newer;
        newer = now;
    }
    if (cpus != SONDE_UNKNOWN)
        record_share("cpu_ppm", now.process_ns - older.process_ns,
                     (now.time_ns - older.time_ns) * cpus);
    if (now.system.total != SONDE_UNKNOWN && older.system.total != SONDE_UNKNOWN)
        record_share("system_cpu_ppm", now.system.busy - older.system.busy,
                     now.system.total - older.system.total);
}
