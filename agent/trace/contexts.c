#include "trace/contexts.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "trace/nodes.h"
#include "trace/sites.h"
#include "vm/threads.h"

/* How many virtual threads a new one looks at, for one that has ended. */
#define CANDIDATES 4

static struct {
    pthread_mutex_t lock;
    _Atomic uint32_t limit;
    SondeRef first_free;
    SondeRef oldest_virtual, newest_virtual;
    atomic_int attaching;
    _Atomic int64_t lost_calls;
    uint32_t last_generation;
    jmethodID is_alive;
} contexts = {PTHREAD_MUTEX_INITIALIZER};

int sonde_contexts_open(JNIEnv *jni, size_t max_bytes)
{
    jclass thread = (*jni)->FindClass(jni, "java/lang/Thread");
    contexts.is_alive = thread ? (*jni)->GetMethodID(jni, thread, "isAlive", "()Z") : nullptr;
    if (!contexts.is_alive) {
        (*jni)->ExceptionClear(jni);
        return -ENOSYS;
    }

    int err = sonde_nodes_open(max_bytes);
    if (err)
        return err;
    contexts.lost_calls = 0;
    contexts.last_generation = contexts.last_generation % SONDE_MAX_GENERATION + 1;
    sonde_arena->generation = contexts.last_generation;
    return 0;
}

SondeTraceContext *sonde_contexts_end(void)
{
    return sonde_arena->contexts + atomic_load(&contexts.limit);
}

int64_t sonde_contexts_lost_calls(void)
{
    return contexts.lost_calls;
}

/* A thread that a debugger has suspended in a JNI call may stay there for good. */
static bool wait_until_quiet(void)
{
    int64_t deadline_ns = sonde_now_ns() + 2 * SONDE_SECOND;
    SondeTraceContext *context = sonde_arena->contexts;

    while (contexts.attaching || context < sonde_contexts_end()) {
        if (!contexts.attaching && !(context->sequence & 1))
            context++;
        else if (sonde_now_ns() < deadline_ns)
            usleep(100);
        else
            return false;
    }
    return true;
}

void sonde_contexts_close(JNIEnv *jni)
{
    sonde_arena->generation = 0;
    bool is_quiet = wait_until_quiet();

    pthread_mutex_lock(&contexts.lock);
    sonde_zero_pages(sonde_arena->context_slots, sizeof sonde_arena->context_slots);
    for (SondeTraceContext *each = sonde_arena->contexts; each < sonde_contexts_end(); each++)
        if (each->virtual_thread && is_quiet)
            (*jni)->DeleteGlobalRef(jni, each->virtual_thread);
    sonde_zero_pages(sonde_arena->contexts, contexts.limit * sizeof(SondeTraceContext));
    contexts.limit = contexts.first_free = contexts.oldest_virtual = contexts.newest_virtual = 0;
    pthread_mutex_unlock(&contexts.lock);
    sonde_nodes_close();
}

static _Atomic SondeRef *link_to(int64_t tid)
{
    _Atomic SondeRef *link = &sonde_arena->context_slots[(uint64_t)tid % SONDE_ARENA_SLOTS];

    while (*link && sonde_context(*link)->tid != tid)
        link = &sonde_context(*link)->next;
    return link;
}

static void assign(SondeTraceContext *context, int64_t tid)
{
    _Atomic SondeRef *slot = &sonde_arena->context_slots[(uint64_t)tid % SONDE_ARENA_SLOTS];

    SONDE_STORE(context->current, context->root);
    SONDE_STORE(context->next, *slot);
    SONDE_STORE(context->tid, tid);
    SONDE_STORE(*slot, sonde_ref(context));
}

static void unassign(SondeTraceContext *context)
{
    SONDE_STORE(*link_to(context->tid), context->next);
    SONDE_STORE(context->tid, 0);
}

static void enqueue_virtual(SondeTraceContext *context)
{
    context->queued = 0;
    if (contexts.oldest_virtual)
        sonde_context(contexts.newest_virtual)->queued = sonde_ref(context);
    else
        contexts.oldest_virtual = sonde_ref(context);
    contexts.newest_virtual = sonde_ref(context);
}

static bool is_open(uint32_t generation)
{
    return sonde_arena->generation == generation;
}

/* Holds the lock, but not while it asks Java. Returns an unassigned context, or nullptr. */
static SondeTraceContext *take_over_ended(JNIEnv *jni, uint32_t generation)
{
    for (int i = 0; i < CANDIDATES && contexts.oldest_virtual; i++) {
        SondeTraceContext *context = sonde_context(contexts.oldest_virtual);
        jobject thread = context->virtual_thread;
        contexts.oldest_virtual = context->queued;

        pthread_mutex_unlock(&contexts.lock);
        bool has_ended = !(*jni)->CallBooleanMethod(jni, thread, contexts.is_alive);
        if ((*jni)->ExceptionCheck(jni)) {
            (*jni)->ExceptionClear(jni);
            has_ended = false;
        }
        pthread_mutex_lock(&contexts.lock);

        if (!is_open(generation))
            return nullptr;
        if (has_ended) {
            unassign(context);
            return context;
        }
        enqueue_virtual(context);
    }
    return nullptr;
}

static SondeTraceContext *create(bool is_virtual, uint32_t generation)
{
    SondeRef root =
        contexts.first_free || contexts.limit < SONDE_MAX_CONTEXTS ? sonde_nodes_take(1) : 0;
    if (!root)
        return nullptr;

    SondeTraceContext *context =
        contexts.first_free ? sonde_context(contexts.first_free) : sonde_contexts_end();
    if (contexts.first_free)
        contexts.first_free = context->queued;
    else
        contexts.limit++;

    SondeVmThread *thread = is_virtual ? nullptr : sonde_threads_current();
    memset(context, 0, sizeof *context);
    sonde_node(root)->context = sonde_ref(context);
    context->thread_key = thread ? thread->key : 0;
    context->is_virtual = is_virtual;
    context->generation = generation;
    context->current = context->anchor = context->newest = context->root = root;
    context->clock_ns = sonde_now_ns();
    context->in_use = true;
    return context;
}

/* Holds the lock. Swaps `*reference` for the one that is no longer needed, or nullptr. */
static SondeRef attach(JNIEnv *jni, jobject *reference, int64_t tid, uint32_t generation)
{
    SondeRef known = *link_to(tid);
    if (known)
        return known;

    jobject thread = *reference;
    SondeTraceContext *context = thread ? take_over_ended(jni, generation) : nullptr;
    if (!context && is_open(generation))
        context = create(thread, generation);
    if (!context) {
        contexts.lost_calls++;
        return 0;
    }

    *reference = context->virtual_thread;
    context->virtual_thread = thread;
    if (thread)
        enqueue_virtual(context);
    assign(context, tid);
    return sonde_ref(context);
}

SondeRef sonde_contexts_attach(JNIEnv *jni, jobject thread, int64_t tid, bool is_virtual)
{
    jobject reference = is_virtual ? (*jni)->NewGlobalRef(jni, thread) : nullptr;
    SondeRef context = 0;

    contexts.attaching++;
    pthread_mutex_lock(&contexts.lock);
    uint32_t generation = sonde_arena->generation;
    if (generation && (reference || !is_virtual))
        context = attach(jni, &reference, tid, generation);
    pthread_mutex_unlock(&contexts.lock);
    contexts.attaching--;

    if (reference)
        (*jni)->DeleteGlobalRef(jni, reference);
    return context;
}

void sonde_contexts_release(SondeTraceContext *context)
{
    context->in_use = false;
    for (SondeRef node = context->newest, older; node; node = older) {
        older = sonde_node_account(node)->older;
        sonde_nodes_give_back(node, 1 + sonde_sites[sonde_node_account(node)->site].n_lines);
    }
    if (context->fold_table)
        sonde_nodes_give_back(context->fold_table, SONDE_FOLD_TABLE_NODES);

    pthread_mutex_lock(&contexts.lock);
    unassign(context);
    context->queued = contexts.first_free;
    contexts.first_free = sonde_ref(context);
    pthread_mutex_unlock(&contexts.lock);
}

bool sonde_context_glimpse(SondeTraceContext *context, int64_t now_ns, SondeContextGlimpse *glimpse)
{
    uint32_t sequence = SONDE_LOAD(context->sequence);

    glimpse->current = SONDE_LOAD(context->current);
    glimpse->anchor = SONDE_LOAD(context->anchor);
    if (sequence & 1 || !sonde_nodes_hold(glimpse->current))
        return false;

    int64_t running_ns = now_ns - SONDE_LOAD(context->clock_ns);
    glimpse->anchor_clocked_ns = SONDE_LOAD(sonde_node_account(glimpse->anchor)->clocked_ns) +
                                 (running_ns > 0 ? running_ns : 0);
    return SONDE_LOAD(context->sequence) == sequence;
}
