/* ledger.c: takes a reading of the ledger every few seconds, and when a client asks. */
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/clock.h>
#include <sonde/room.h>

#include "agent.h"
#include "collector.h"
#include "command.h"
#include "flush.h"
#include "ledger/accounts.h"

#define MIN_GAP_NS (900 * SONDE_MS)
#define USUAL_GAP_NS (4900 * SONDE_MS)
/* Readings take at most this fraction of one CPU. */
#define DUTY 500
/* The agent's thread takes a reading itself only if it is this cheap. */
#define MAX_WAITED_COST_NS (50 * SONDE_MS)

static const char *const gauges[SONDE_N_PARTS] = {
#define PART(id, gauge, ...) gauge,
#include <sonde/ledger.def>
#undef PART
};

typedef struct {
    SondeAccounts accounts;
    SondeReading reading;
    SondeRoom room;
    int64_t time_ns, cost_ns;
    int err;
} Job;

static pthread_mutex_t reading_lock = PTHREAD_MUTEX_INITIALIZER;

/* These belong to the agent's thread. */
static Job background, latest;
static bool is_reading, has_news;
static int64_t read_ns, due_ns;

static void prepare(JNIEnv *jni, void *job)
{
    ((Job *)job)->accounts = sonde_accounts_read(jni);
}

/* A quick one is the agent's own thread's, which does not wait for another. */
static bool take_reading(Job *job, SondeEffort effort)
{
    int64_t began_ns = sonde_own_cpu_ns();

    if (effort == SONDE_EFFORT_QUICK ? pthread_mutex_trylock(&reading_lock)
                                     : pthread_mutex_lock(&reading_lock))
        return false;
    job->time_ns = sonde_now_ns();
    job->err = sonde_reading_take(&job->accounts, effort, &job->reading);
    job->room = sonde_cgroup_room();
    pthread_mutex_unlock(&reading_lock);
    job->cost_ns = sonde_own_cpu_ns() - began_ns - job->reading.walk_ns;
    return true;
}

static void accept_reading(JNIEnv *jni, void *data)
{
    const Job *job = data;
    int64_t gap_ns = MIN(MAX(sonde_recorder_elapsed_ns() / 8, MIN_GAP_NS), USUAL_GAP_NS);

    is_reading &= job != &background;
    if (job->time_ns < latest.time_ns)
        return; /* a client's reading has overtaken it */
    latest = *job;
    has_news = true;
    read_ns = sonde_now_ns();
    due_ns = read_ns + MAX(gap_ns, job->cost_ns * DUTY);
}

/* A plain thread, which the JVM does not know of and need not wait for. */
static void *read_in_background(void *unused)
{
    take_reading(&background, SONDE_EFFORT_USUAL);
    sonde_agent_post(accept_reading, &background);
    return nullptr;
}

static void begin_reading(JNIEnv *jni)
{
    pthread_t thread;

    prepare(jni, &background);
    is_reading = pthread_create(&thread, nullptr, read_in_background, nullptr) == 0;
    if (is_reading) {
        pthread_setname_np(thread, "Sonde ledger");
        pthread_detach(thread);
    }
}

static void record(const Job *job)
{
    if (job->err) {
        sonde_recorder_property("ledger_note",
                                "The system does not show this process its own pages "
                                "(/proc/self/pagemap: %s), so there is no ledger.",
                                strerror(-job->err));
        return;
    }
    sonde_recorder_property(
        "ledger_note", "%s",
        job->reading.has_foreign_malloc
            ? "This process does not use glibc's usual malloc, so what its allocator "
              "holds is under “unexplained”."
            : "");
    for (int part = 0; part < SONDE_N_PARTS; part++)
        sonde_recorder_gauge(gauges[part], job->reading.bytes[part]);
    sonde_recorder_gauge("cgroup_limit_bytes", job->room.limit_bytes);
    sonde_recorder_gauge("cgroup_free_bytes", job->room.free_bytes);
}

static bool is_cheap_now(void)
{
    return !is_reading && latest.cost_ns < MAX_WAITED_COST_NS;
}

static void read_here(JNIEnv *jni)
{
    Job job;

    prepare(jni, &job);
    if (take_reading(&job, SONDE_EFFORT_QUICK))
        accept_reading(jni, &job);
}

static void tick(JNIEnv *jni)
{
    static bool has_seen_end;

    if (!sonde_agent_is_ending() && !is_reading && sonde_now_ns() >= due_ns)
        begin_reading(jni);
    /* A file should end with a reading, however short the run. */
    if (sonde_agent_is_ending() && !has_seen_end && is_cheap_now() &&
        sonde_recorder_get_property("file"))
        read_here(jni);
    has_seen_end = sonde_agent_is_ending();
    if (has_news)
        record(&latest);
    has_news = false;
}

/* So should a snapshot. */
static void sum_up(JNIEnv *jni)
{
    if (!has_news && is_cheap_now() && sonde_now_ns() - read_ns > MIN_GAP_NS)
        read_here(jni);
}

static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    return 0;
}

const SondeCollector sonde_ledger_collector = {
    .name = "ledger",
    .always_on = true,
    .start = start,
    .tick = tick,
    .sum_up = sum_up,
};

static int run_ledger(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    Job job;

    if (sonde_agent_run(prepare, &job) && take_reading(&job, SONDE_EFFORT_FULL))
        sonde_agent_run(accept_reading, &job);
    return 0;
}

const SondeCommand sonde_ledger_command = {"ledger", true, run_ledger};
