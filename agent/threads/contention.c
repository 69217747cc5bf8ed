#include "threads/contention.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "recorder.h"
#include "threads/pieces.h"

/* Each cut costs a piece for every waiter, so long queues are cut more rarely. */
#define CUT_GAP_PER_WAITER_NS (20 * SONDE_US)

enum {
    MAX_WAITS = 50000,
    N_HABITS = 1024
};

typedef struct Lock Lock;

typedef struct Wait {
    SondeWaitStart start;
    Lock *lock;
    int64_t began_ns, charged_ns;
    uint32_t place;
    LIST_ENTRY(Wait) link;
} Wait;

struct Lock {
    uint64_t number;
    jweak blocker;
    bool may_be_shared;
    SondeWho owner;
    SondeKept *owner_stack;
    int64_t cut_ns;
    LIST_HEAD(, Wait) waits;
    size_t n_waits;
};

/* Where a thread was last seen with a lock. It stands in for holds that are too short to see. */
typedef struct {
    uint64_t lock, owner;
    SondeKept *stack;
} Habit;

static SONDE_ARRAY(Wait *) waits;
static SONDE_ARRAY(Lock *) locks;
static SondeIndex waits_by_thread, locks_by_number;
static Habit habits[N_HABITS];
static bool has_doubts;

static Habit *habit_of(const Lock *lock)
{
    uint64_t pair[] = {lock->number, lock->owner.key};
    return &habits[sonde_hash(pair, sizeof pair) % N_HABITS];
}

static SondeKept *owner_stack(const Lock *lock)
{
    if (lock->owner_stack)
        return lock->owner_stack;
    const Habit *habit = habit_of(lock);
    return habit->lock == lock->number && habit->owner == lock->owner.key ? habit->stack : nullptr;
}

static bool has_owner(const Wait *wait)
{
    return wait->lock->owner.key && wait->lock->owner.key != wait->start.waiter.key;
}

static void charge(JNIEnv *jni, Wait *wait, int64_t time_ns)
{
    if (time_ns <= wait->charged_ns)
        return;
    SondeTallied piece = {
        wait->charged_ns,      time_ns - wait->charged_ns, wait->charged_ns == wait->began_ns,
        wait->start.pin_cause, wait->start.stack,          .thread = wait->start.waiter};
    wait->charged_ns = time_ns;
    if (piece.label)
        sonde_piece_of_pinning(jni, &piece);
    if (!wait->lock->number)
        return;

    piece.count &= wait->start.counts;
    piece.label = wait->start.class;
    if (has_owner(wait)) {
        piece.other = wait->lock->owner;
        piece.other_stack = owner_stack(wait->lock);
    }
    sonde_piece_of_wait(jni, &piece);
}

/* Time for which there is nobody to charge yet is left for the next owner, who goes first. */
static void cut_if_due(JNIEnv *jni, Lock *lock, int64_t time_ns)
{
    Wait *wait;

    if (time_ns - lock->cut_ns < (int64_t)lock->n_waits * CUT_GAP_PER_WAITER_NS)
        return;
    LIST_FOREACH(wait, &lock->waits, link)
    {
        if (lock->may_be_shared || has_owner(wait))
            charge(jni, wait, time_ns);
    }
    lock->cut_ns = time_ns;
}

static void hand_over(JNIEnv *jni, Lock *lock, int64_t time_ns, const SondeWho *owner,
                      SondeKept *stack)
{
    cut_if_due(jni, lock, time_ns);
    lock->owner = *owner;
    sonde_kept_move(&lock->owner_stack, sonde_kept_ref(stack));
}

/* A lock that is found free is between two owners, unless readers may have it. */
static void see_owner(JNIEnv *jni, Lock *lock, int64_t time_ns, const SondeWho *owner)
{
    if (owner->key != lock->owner.key && (owner->key || lock->may_be_shared))
        hand_over(jni, lock, time_ns, owner, nullptr);
}

static void see_stack(JNIEnv *jni, Lock *lock, int64_t time_ns, SondeKept *stack)
{
    Habit *habit = habit_of(lock);
    bool has_moved = habit->stack != stack || lock->owner_stack != stack;

    /* The first sight of a hold stands for all of it so far. */
    if (has_moved && lock->owner_stack && lock->owner_stack == habit->stack)
        cut_if_due(jni, lock, time_ns);
    habit->lock = lock->number;
    habit->owner = lock->owner.key;
    sonde_kept_move(&habit->stack, sonde_kept_ref(stack));
    sonde_kept_move(&lock->owner_stack, sonde_kept_ref(stack));
}

/* Locks */

static bool may_be_shared(uint32_t class)
{
    const char *name = sonde_recorder_dictionary()->strings.items[class];
    return strcmp(name, "java.util.concurrent.locks.ReentrantLock") != 0;
}

static Lock *find_lock(const SondeWaitStart *start)
{
    uint32_t place = sonde_index_get(&locks_by_number, start->lock + 1);
    if (place)
        return locks.items[place - 1];

    Lock *lock = calloc(1, sizeof *lock);
    if (!lock || !SONDE_PUSH(locks, lock)) {
        free(lock);
        return nullptr;
    }
    lock->number = start->lock;
    lock->may_be_shared = start->blocker && may_be_shared(start->class);
    sonde_index_put(&locks_by_number, start->lock + 1, locks.n);
    return lock;
}

static void free_lock(JNIEnv *jni, size_t i)
{
    Lock *lock = locks.items[i];

    locks.items[i] = locks.items[--locks.n];
    sonde_index_put(&locks_by_number, locks.items[i]->number + 1, i + 1);
    sonde_index_remove(&locks_by_number, lock->number + 1);
    if (lock->blocker)
        (*jni)->DeleteWeakGlobalRef(jni, lock->blocker);
    sonde_kept_unref(lock->owner_stack);
    free(lock);
}

/* Waits */

static Wait *find_wait(uint64_t waiter)
{
    uint32_t place = sonde_index_get(&waits_by_thread, waiter);
    return place ? waits.items[place - 1] : nullptr;
}

static void end_wait(JNIEnv *jni, Wait *wait, int64_t time_ns, bool has_lock)
{
    Lock *lock = wait->lock;

    charge(jni, wait, MAX(time_ns, wait->began_ns + 1));
    LIST_REMOVE(wait, link);
    lock->n_waits--;
    if (has_lock && lock->number)
        hand_over(jni, lock, time_ns, &wait->start.waiter, wait->start.stack);

    Wait *last = waits.items[wait->place] = waits.items[--waits.n];
    last->place = wait->place;
    sonde_index_put(&waits_by_thread, last->start.waiter.key, last->place + 1);
    sonde_index_remove(&waits_by_thread, wait->start.waiter.key);
    sonde_kept_unref(wait->start.stack);
    free(wait);
}

static Wait *add_wait(const SondeWaitStart *start, int64_t time_ns)
{
    Lock *lock = waits.n < MAX_WAITS ? find_lock(start) : nullptr;
    Wait *wait = lock ? malloc(sizeof *wait) : nullptr;
    if (!wait || !SONDE_PUSH(waits, wait)) {
        free(wait);
        sonde_recorder_property("warning_waits",
                                "More than %d threads waited for locks at once. The waits of the "
                                "rest are missing.",
                                MAX_WAITS);
        return nullptr;
    }
    *wait = (Wait){*start, lock, time_ns, time_ns, waits.n - 1};
    sonde_index_put(&waits_by_thread, start->waiter.key, waits.n);
    LIST_INSERT_HEAD(&lock->waits, wait, link);
    lock->n_waits++;
    has_doubts |= start->is_doubtful;
    return wait;
}

void sonde_contention_begin(JNIEnv *jni, int64_t time_ns, const SondeWaitStart *start,
                            const SondeWho *owner)
{
    Wait *wait = find_wait(start->waiter.key);
    if (wait)
        end_wait(jni, wait, time_ns, false);

    wait = start->waiter.key ? add_wait(start, time_ns) : nullptr;
    if (wait && !wait->lock->blocker)
        wait->lock->blocker = start->blocker;
    else if (start->blocker)
        (*jni)->DeleteWeakGlobalRef(jni, start->blocker);
    if (wait)
        see_owner(jni, wait->lock, time_ns, owner);
    else
        sonde_kept_unref(start->stack);
}

bool sonde_contention_end(JNIEnv *jni, int64_t time_ns, uint64_t waiter, bool has_lock)
{
    Wait *wait = find_wait(waiter);
    if (wait && time_ns >= wait->began_ns)
        end_wait(jni, wait, time_ns, has_lock);
    return wait != nullptr;
}

void sonde_contention_see(JNIEnv *jni, int64_t time_ns, uint64_t thread, SondeKept *stack)
{
    for (size_t i = 0; i < locks.n; i++) {
        if (locks.items[i]->owner.key == thread && locks.items[i]->n_waits)
            see_stack(jni, locks.items[i], time_ns, stack);
    }
}

void sonde_contention_poll(JNIEnv *jni, int64_t time_ns, SondeOwnerReader read)
{
    for (size_t i = locks.n; i-- > 0;) {
        Lock *lock = locks.items[i];
        SondeWho owner = lock->owner;
        SondeKept *stack = nullptr;
        if (!lock->n_waits)
            free_lock(jni, i);
        else if (lock->number && read(jni, lock->number, lock->blocker, &owner, &stack))
            see_owner(jni, lock, time_ns, &owner);
        if (stack)
            see_stack(jni, lock, time_ns, stack);
        sonde_kept_unref(stack);
    }
}

void sonde_contention_doubt_all(void)
{
    for (size_t i = 0; i < waits.n; i++)
        waits.items[i]->start.is_doubtful = true;
    has_doubts = true;
}

void sonde_contention_verify(JNIEnv *jni, int64_t time_ns,
                             bool (*goes_on)(JNIEnv *jni, uint64_t waiter, uint64_t lock))
{
    if (!has_doubts)
        return;
    has_doubts = false;
    for (size_t i = waits.n; i-- > 0;) {
        Wait *wait = waits.items[i];
        has_doubts |= wait->start.is_doubtful;
        if (wait->start.is_doubtful && !goes_on(jni, wait->start.waiter.key, wait->start.lock))
            end_wait(jni, wait, time_ns, false);
    }
}

void sonde_contention_settle(JNIEnv *jni, int64_t time_ns)
{
    for (size_t i = 0; i < waits.n; i++)
        charge(jni, waits.items[i], time_ns);
    sonde_pieces_flush(jni);
}

void sonde_contention_clear(JNIEnv *jni, int64_t time_ns)
{
    while (waits.n > 0)
        end_wait(jni, waits.items[waits.n - 1], time_ns, false);
    while (locks.n > 0)
        free_lock(jni, locks.n - 1);
    sonde_pieces_flush(jni);
    for (size_t i = 0; i < N_HABITS; i++)
        sonde_kept_move(&habits[i].stack, nullptr);
    sonde_index_clear(&waits_by_thread);
    sonde_index_clear(&locks_by_number);
}
