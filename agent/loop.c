#include "loop.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_WAIT_NS (10 * SONDE_SECOND)

typedef struct Job {
    SondeTask task;
    void *data;
    uv_sem_t *done; /* if set, the job is on its waiter's stack */
    struct Job *next;
} Job;

static uv_loop_t loop;
static uv_async_t jobs_due, wake_due;
static void (*wake_handler)(JNIEnv *jni);
static JNIEnv *loop_jni;
static atomic_int loop_tid;
static atomic_bool wakeable;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uv_cond_t ended_changed;
static Job *first, **last_link = &first;
static bool accepting, running;

uv_loop_t *sonde_agent_loop(void)
{
    return &loop;
}

JNIEnv *sonde_agent_jni(void)
{
    return loop_jni;
}

bool sonde_agent_has_thread(void)
{
    pthread_mutex_lock(&lock);
    bool has_thread = running;
    pthread_mutex_unlock(&lock);
    return has_thread;
}

void sonde_loop_call(JNIEnv *jni, SondeTask task, void *data)
{
    bool framed = (*jni)->PushLocalFrame(jni, 64) == JNI_OK;

    (*jni)->ExceptionClear(jni);
    task(jni, data);
    (*jni)->ExceptionClear(jni);
    if (framed)
        (*jni)->PopLocalFrame(jni, nullptr);
}

static void on_jobs_due(uv_async_t *handle)
{
    pthread_mutex_lock(&lock);
    Job *job = first;
    bool ending = !accepting;
    first = nullptr;
    last_link = &first;
    pthread_mutex_unlock(&lock);

    for (Job *next; job; job = next) {
        next = job->next;
        sonde_loop_call(loop_jni, job->task, job->data);
        if (job->done)
            uv_sem_post(job->done);
        else
            free(job);
    }
    if (ending)
        uv_stop(&loop);
}

static bool enqueue(Job *job, bool is_last)
{
    pthread_mutex_lock(&lock);
    bool accepted = accepting;
    if (accepted) {
        *last_link = job;
        last_link = &job->next;
        accepting = !is_last;
        uv_async_send(&jobs_due);
    }
    pthread_mutex_unlock(&lock);
    return accepted;
}

static bool post(SondeTask task, void *data, bool is_last)
{
    Job *job = malloc(sizeof *job);
    if (!job)
        return false;

    *job = (Job){task, data};
    if (enqueue(job, is_last))
        return true;
    free(job);
    return false;
}

bool sonde_agent_post(SondeTask task, void *data)
{
    return post(task, data, false);
}

bool sonde_loop_is_current(void)
{
    return loop_tid == gettid();
}

bool sonde_agent_run(SondeTask task, void *data)
{
    if (sonde_loop_is_current()) {
        task(loop_jni, data);
        return true;
    }

    uv_sem_t done;
    if (uv_sem_init(&done, 0))
        return false;
    bool accepted = enqueue(&(Job){task, data, &done}, false);
    if (accepted)
        uv_sem_wait(&done);
    uv_sem_destroy(&done);
    return accepted;
}

void sonde_agent_wake(void)
{
    if (wakeable)
        uv_async_send(&wake_due);
}

static void on_wake_due(uv_async_t *handle)
{
    wake_handler(loop_jni);
}

/* libuv aborts if it cannot make its first pipe, so we try for the descriptors first. */
static int check_free_descriptors(void)
{
    int fds[8], err = 0;
    size_t n = 0;

    while (n < SONDE_COUNT(fds) && (fds[n] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        n++;
    if (n < SONDE_COUNT(fds))
        err = -errno;
    while (n > 0)
        close(fds[--n]);
    return err;
}

int sonde_loop_init(JNIEnv *jni, void (*on_wake)(JNIEnv *jni))
{
    int err;

    if ((err = check_free_descriptors()) || (err = uv_cond_init(&ended_changed)) ||
        (err = uv_loop_init(&loop)) || (err = uv_async_init(&loop, &jobs_due, on_jobs_due)) ||
        (err = uv_async_init(&loop, &wake_due, on_wake_due)))
        return err;

    wake_handler = on_wake;
    loop_jni = jni;
    loop_tid = gettid();
    accepting = true;
    wakeable = true;
    return 0;
}

static void set_running(bool value)
{
    pthread_mutex_lock(&lock);
    running = value;
    accepting &= value;
    uv_cond_broadcast(&ended_changed);
    pthread_mutex_unlock(&lock);
}

/* The thread must end with the JVM: HotSpot waits 300 ms at exit for one that is in native code. */
static void run_loop(JNIEnv *jni, void *unused)
{
    loop_jni = jni;
    loop_tid = gettid();
    uv_run(&loop, UV_RUN_DEFAULT);
    loop_tid = 0;
    wakeable = false;
    set_running(false);
}

int sonde_loop_start(JNIEnv *jni)
{
    loop_tid = 0;
    set_running(true);
    int err = sonde_agent_spawn(jni, "Sonde agent", run_loop, nullptr);
    if (err) {
        loop_tid = gettid();
        set_running(false);
    }
    return err;
}

bool sonde_loop_finish(SondeTask last)
{
    if (!post(last, nullptr, true))
        return true;

    int64_t deadline_ns = sonde_now_ns() + EXIT_WAIT_NS, left_ns;
    pthread_mutex_lock(&lock);
    while (running && (left_ns = deadline_ns - sonde_now_ns()) > 0)
        uv_cond_timedwait(&ended_changed, &lock, left_ns);
    bool has_ended = !running;
    pthread_mutex_unlock(&lock);
    return has_ended;
}
