#include "threads/pace.h"

#include <sys/param.h>

#include <sonde/clock.h>

#include "loop.h"

#define MAX_CPU_SHARE 0.1
#define COST_SMOOTHING 0.05

static void run_task(JNIEnv *jni, void *data)
{
    SondePace *pace = data;
    pace->run(jni);
}

static void on_due(uv_timer_t *timer);

/* The loop counts whole milliseconds and wakes late, so each wait makes up for the last. */
static void schedule(SondePace *pace)
{
    int64_t now_ns = sonde_now_ns();
    pace->due_ns += MAX(pace->interval_ns, (int64_t)(pace->cost_ns / MAX_CPU_SHARE));
    pace->due_ns = MAX(pace->due_ns, now_ns);
    uv_update_time(pace->timer.loop);
    uv_timer_start(&pace->timer, on_due, MAX((pace->due_ns - now_ns) / SONDE_MS, 1), 0);
}

static void on_due(uv_timer_t *timer)
{
    SondePace *pace = timer->data;
    int64_t before_ns = sonde_own_cpu_ns();

    sonde_loop_call(sonde_agent_jni(), run_task, pace);
    pace->cost_ns += COST_SMOOTHING * ((double)(sonde_own_cpu_ns() - before_ns) - pace->cost_ns);
    schedule(pace);
}

void sonde_pace_start(SondePace *pace, const SondeOptions *options)
{
    if (!pace->timer.loop)
        uv_timer_init(sonde_agent_loop(), &pace->timer);
    pace->timer.data = pace;
    pace->interval_ns =
        MAX(sonde_options_number(options, "interval", pace->default_interval_ns), SONDE_MS);
    pace->cost_ns = 0;
    pace->due_ns = sonde_now_ns();
    schedule(pace);
}

void sonde_pace_stop(SondePace *pace)
{
    uv_timer_stop(&pace->timer);
}
