#include "alloc/sampler.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "agent.h"
#include "alloc/chance.h"
#include "alloc/rearm.h"
#include "vm/queue.h"
#include "vm/stack.h"

enum {
    /* Where every allocation is taken, an object of this size or more is always followed. */
    FOLLOW_EVERY_BYTES = 4096,
    ROOM_ATTEMPTS = 2000,
    ROOM_WAIT_US = 500,
    FILLER_BYTES = 1024,
    MAX_FILLERS = 65536,
};

static jvmtiEnv *jvmti;
static SondeQueue queue;
static atomic_bool is_on;
static _Atomic int32_t interval = SONDE_JVM_ALLOC_INTERVAL, recorded_interval;
static _Atomic int64_t lost_samples, lost_bytes, lost_objects;

/* A thread draws the distance to its next sample when it starts and at each sample. This is the
 * interval that it drew with, by its index in the registry. */
static int32_t drawn_with[SONDE_MAX_THREADS];

/* The allocations of this thread are the agent's own. */
static _Atomic(JNIEnv *) ignored;
static atomic_bool ignored_was_hit;

/* How many objects of this size one sample stands for. The JVM draws its distances from an
 * exponential distribution, so an object is hit with a chance of 1 - exp(-size / mean). */
static double weigh(int64_t size, int32_t mean)
{
    return mean ? -1 / expm1(-(double)size / mean) : 1;
}

/* Lines up this thread's samples by their bytes, and keeps one at every step. Returns how many
 * objects the sample then stands for, or 0 if it is dropped. */
static double thin(double objects, int64_t size)
{
    static thread_local double steps_left;
    double step = recorded_interval, bytes = objects * size;

    if (step <= interval || bytes >= step)
        return objects;
    if (steps_left == 0)
        steps_left = sonde_chance();
    steps_left -= bytes / step;
    if (steps_left > 0)
        return 0;
    steps_left += 1;
    return step / size;
}

static void on_thread_began(SondeVmThread *thread)
{
    int32_t now = interval;

    drawn_with[thread->index] = now;
    if (thread == sonde_threads_current())
        sonde_rearm_new_thread(sonde_own_java_thread(thread), now);
}

static const SondeThreadObserver observer = {.began = on_thread_began};

/* Who asked for every allocation wants exact counts, so then the thread waits for room. */
static SondeAllocation *begin_record(SondeWrite *write)
{
    for (int attempt = 0;; attempt++) {
        SondeAllocation *record =
            sonde_queue_begin(&queue, sizeof *record + SONDE_MAX_STACK_BYTES, write);
        if (record || interval || !is_on || attempt == ROOM_ATTEMPTS)
            return record;
        sonde_agent_wake();
        usleep(ROOM_WAIT_US);
    }
}

static void count_loss(const SondeAllocation *allocation)
{
    lost_samples++;
    lost_objects += llround(allocation->objects);
    lost_bytes += llround(allocation->objects * allocation->size);
}

static double follow_share(int64_t size)
{
    return interval || size >= FOLLOW_EVERY_BYTES ? 1 : (double)size / FOLLOW_EVERY_BYTES;
}

static void record_sample(JNIEnv *jni, SondeAllocation *head, jobject object, jclass class)
{
    SondeWrite write;
    SondeAllocation *record = begin_record(&write);

    if (!record) {
        count_loss(head);
        return;
    }
    size_t n_words = sonde_stack_capture_here(jni, record->words, SONDE_MAX_STACK_WORDS);
    head->class = sonde_allocated_class(jvmti, jni, class, record->words[n_words > 1]);
    head->follow_share = follow_share(head->size);
    if (head->follow_share == 1 || sonde_chance() < head->follow_share)
        head->watch = sonde_watch_new(jni, object, head->size);
    *record = *head;
    sonde_queue_commit(&write, sizeof *record + n_words * sizeof *record->words);
}

/* Returns the interval that this thread's sample was drawn with, and prepares for its next. */
static int32_t exchange_drawn(void)
{
    static thread_local uint64_t key;
    const SondeVmThread *self = sonde_threads_find(key);
    int32_t now = interval;

    if ((!self || self->has_ended) && !(self = sonde_threads_current()))
        return now;
    key = self->key;
    sonde_rearm(sonde_own_java_thread(self), now);

    int32_t before = drawn_with[self->index];
    drawn_with[self->index] = now;
    return now ? before : 0;
}

static void take_sample(JNIEnv *jni, jthread thread, jobject object, jclass class, jlong size)
{
    double objects = thin(weigh(size, exchange_drawn()), size);

    if (objects > 0) {
        SondeAllocation head = {.time_ns = sonde_now_ns(), .size = size, .objects = objects};
        sonde_who_am_i(jni, thread, &head.who);
        record_sample(jni, &head, object, class);
    }
}

static void JNICALL on_allocation(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                                  jclass class, jlong size)
{
    if (jni == atomic_load_explicit(&ignored, memory_order_relaxed)) {
        ignored_was_hit = true;
        return;
    }
    if (is_on)
        take_sample(jni, thread, object, class, size);
}

static int acquire(SondeError *error)
{
    static const jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    static const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};

    if (sonde_agent_java_version() < 11)
        return sonde_fail(error, -ENOTSUP,
                          "Recording allocations needs JDK 11 or later, and this is JDK %d. "
                          "Telemetry, the ledger and memory snapshots work here.",
                          sonde_agent_java_version());
    if (!jvmti)
        jvmti = sonde_agent_new_jvmti();
    if (!jvmti || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks))
        return sonde_fail(error, -ENOTSUP, "This JVM cannot sample allocations.");
    if ((*jvmti)->AddCapabilities(jvmti, &wanted))
        return sonde_fail(error, -EBUSY,
                          "Allocations are not recorded: another agent in this JVM already samples "
                          "them, and the JVM allows only one. Stop or remove that agent first.");
    return 0;
}

static void release(void)
{
    static const jvmtiCapabilities held = {.can_generate_sampled_object_alloc_events = 1};

    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                       nullptr);
    sonde_alloc_sampler_set_interval((SondeAllocInterval){SONDE_JVM_ALLOC_INTERVAL});
    (*jvmti)->RelinquishCapabilities(jvmti, &held);
}

/* A thread is sampled only from its next allocation buffer on. At launch this is the application's
 * main thread, whose first buffer can hold all that a short program allocates. */
static void use_up_buffer(JNIEnv *jni)
{
    ignored_was_hit = false;
    for (int i = 0; i < MAX_FILLERS && !ignored_was_hit; i++) {
        jobject filler = (*jni)->NewByteArray(jni, FILLER_BYTES);
        if (!filler)
            break;
        (*jni)->DeleteLocalRef(jni, filler);
    }
    (*jni)->ExceptionClear(jni);

    if (ignored_was_hit)
        exchange_drawn();
}

int sonde_alloc_sampler_start(JNIEnv *jni, SondeAllocInterval first, SondeError *error)
{
    int err = acquire(error);
    if (err)
        return err;

    sonde_stacks_init(jni);
    sonde_who_init(jni);
    sonde_rearm_init();
    if ((err = sonde_threads_observe(jni, &observer))) {
        release();
        return sonde_fail(error, err, "The agent could not list this JVM's threads.");
    }
    ignored = jni;
    is_on = true;
    sonde_alloc_sampler_set_interval(first);
    if ((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                           nullptr)) {
        sonde_alloc_sampler_stop(jni);
        return sonde_fail(error, -ENOTSUP, "This JVM cannot sample allocations.");
    }
    if (!sonde_agent_has_thread()) {
        use_up_buffer(jni);
        ignored = nullptr;
    }
    return 0;
}

void sonde_alloc_sampler_stop(JNIEnv *jni)
{
    is_on = false;
    release();
    sonde_threads_unobserve(jni, &observer);
}

void sonde_alloc_sampler_set_interval(SondeAllocInterval next)
{
    if ((*jvmti)->SetHeapSamplingInterval(jvmti, next.asked) == JVMTI_ERROR_NONE)
        interval = next.asked;
    recorded_interval = next.recorded;
}

typedef struct {
    JNIEnv *jni;
    SondeAllocationReader reader;
} Drain;

static void read_record(const void *record, size_t size, void *data)
{
    const Drain *drain = data;

    drain->reader(drain->jni, record, (size - sizeof(SondeAllocation)) / sizeof(uint64_t));
}

void sonde_alloc_sampler_drain(JNIEnv *jni, SondeAllocationReader reader)
{
    if (sonde_agent_has_thread())
        ignored = jni;
    sonde_threads_refresh(jni);
    sonde_stacks_refresh(jni);
    sonde_queue_drain(&queue, read_record, &(Drain){jni, reader});
}

SondeAllocationLoss sonde_alloc_sampler_take_loss(void)
{
    return (SondeAllocationLoss){atomic_exchange(&lost_samples, 0), atomic_exchange(&lost_bytes, 0),
                                 atomic_exchange(&lost_objects, 0)};
}
