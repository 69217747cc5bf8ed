#include "saver.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "loop.h"

#define WAIT_SECONDS 300

typedef struct {
    SondeTrigger trigger;
    char reason[128];
    bool pending;
} Request;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Request requests[SONDE_N_TRIGGER_EVENTS];
static SondeShelf shelf;
static bool wanted, running, saving;
static pid_t saver_tid;

static Request *next_request(void)
{
    for (size_t i = 0; i < SONDE_COUNT(requests); i++)
        if (requests[i].pending)
            return &requests[i];
    return nullptr;
}

static void save_next(JNIEnv *jni, void *next)
{
    Request request = *(Request *)next;
    SondeShelf place = shelf;

    ((Request *)next)->pending = false;
    saving = true;
    pthread_mutex_unlock(&lock);
    sonde_shelf_save(jni, &place, &request.trigger, request.reason);
    pthread_mutex_lock(&lock);
    saving = false;
    pthread_cond_broadcast(&changed);
}

static void run(JNIEnv *jni, void *unused)
{
    pthread_mutex_lock(&lock);
    saver_tid = gettid();
    while (wanted) {
        Request *request = next_request();
        if (request)
            save_next(jni, request);
        else
            pthread_cond_wait(&changed, &lock);
    }
    running = false;
    saver_tid = 0;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

int sonde_saver_start(JNIEnv *jni, const SondeShelf *place)
{
    pthread_mutex_lock(&lock);
    bool was_running = running;
    shelf = *place;
    wanted = running = true;
    pthread_mutex_unlock(&lock);

    int err = was_running ? 0 : sonde_agent_spawn(jni, "Sonde triggers", run, nullptr);
    if (err) {
        pthread_mutex_lock(&lock);
        wanted = running = false;
        pthread_mutex_unlock(&lock);
    }
    return err;
}

void sonde_saver_stop(void)
{
    pthread_mutex_lock(&lock);
    wanted = false;
    for (size_t i = 0; i < SONDE_COUNT(requests); i++)
        requests[i].pending = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void sonde_saver_request(const SondeTrigger *trigger, const char *reason)
{
    Request *request = &requests[trigger->event];

    pthread_mutex_lock(&lock);
    *request = (Request){*trigger, .pending = wanted};
    snprintf(request->reason, sizeof request->reason, "%s", reason);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void sonde_saver_wait(void)
{
    struct timespec deadline = {time(nullptr) + WAIT_SECONDS};

    pthread_mutex_lock(&lock);
    while (running && saver_tid != gettid() && (saving || next_request()) &&
           pthread_cond_timedwait(&changed, &lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&lock);
}
