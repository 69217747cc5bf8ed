/* A Thread object serves once, so each worker leaves a new one behind. If the heap has no room for
 * that, the worker itself stays for the next command, until there is room or the JVM ends. */
#include "worker.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "telemetry/beans.h"

#define NAME "Sonde command"
#define NAP_NS (100 * SONDE_MS)

typedef struct {
    SondeTask task, finish;
    void *data;
} Job;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uv_cond_t handed_over;
static bool can_stay;
static jobject spare;
static Job **idler; /* where the worker that stays expects its next job */

void sonde_worker_prepare(JNIEnv *jni)
{
    can_stay = can_stay || uv_cond_init(&handed_over) == 0;
    spare = spare ? spare : sonde_agent_new_thread(jni, NAME);
}

/* Sees to it that the next command has a thread. True if that is the caller, or if the caller has
 * been given a job in `*next` already. */
static bool provide(JNIEnv *jni, Job **next)
{
    bool is_ending = sonde_agent_is_ending();
    jobject thread =
        !is_ending && sonde_heap_has_room(jni) ? sonde_agent_new_thread(jni, NAME) : nullptr;

    pthread_mutex_lock(&lock);
    if (!spare) {
        spare = thread;
        thread = nullptr;
    }
    if (idler == next)
        idler = nullptr;
    if (!spare && !idler && !*next && !is_ending && can_stay)
        idler = next;
    bool stays = idler == next || *next;
    pthread_mutex_unlock(&lock);
    (*jni)->DeleteGlobalRef(jni, thread);
    return stays;
}

static Job *await_job(Job **next)
{
    pthread_mutex_lock(&lock);
    if (!*next)
        uv_cond_timedwait(&handed_over, &lock, NAP_NS);
    Job *job = *next;
    *next = nullptr;
    pthread_mutex_unlock(&lock);
    return job;
}

static void work(JNIEnv *jni, void *first_job)
{
    Job *next = nullptr;

    for (Job *job = first_job;; job = await_job(&next)) {
        if (job)
            job->task(jni, job->data);
        /* Before the reply, after which the client may ask again at once. */
        bool stays = provide(jni, &next);
        if (job)
            sonde_agent_post(job->finish, job->data);
        free(job);
        if (!stays)
            return;
    }
}

int sonde_worker_run(JNIEnv *jni, SondeTask task, SondeTask finish, void *data)
{
    Job *job = malloc(sizeof *job);
    jobject thread = nullptr;

    if (!job)
        return -ENOMEM;
    *job = (Job){task, finish, data};

    pthread_mutex_lock(&lock);
    bool has_idler = idler;
    if (has_idler) {
        *idler = job;
        idler = nullptr;
        uv_cond_broadcast(&handed_over);
    } else {
        thread = spare;
        spare = nullptr;
    }
    pthread_mutex_unlock(&lock);
    if (has_idler)
        return 0;

    if (!thread && sonde_heap_has_room(jni))
        thread = sonde_agent_new_thread(jni, NAME);
    int err = sonde_agent_start_thread(jni, thread, work, job);
    if (err)
        free(job);
    return err;
}
