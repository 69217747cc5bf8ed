#include "trace/harvest.h"

#include <stdlib.h>

#include "recorder.h"
#include "trace/contexts.h"
#include "trace/nodes.h"
#include "trace/sites.h"
#include "trace/steps.h"
#include "trace/ticker.h"
#include "vm/threads.h"

/* Of a hot call's probes, this much runs while the callee is current; the rest, the caller. */
#define CALLEE_SHARE 0.4
/* A line's probe adds all of its cost to a busy processor, and none beside a chain of arithmetic or
 * a load that waits. Half is the least wrong. */
#define LINE_SHARE 0.5
/* The ticker's time comes in lumps, so a cost may wait for the next; but not pile up for ever. */
#define MAX_OWED_NS (2.0 * SONDE_MS)
/* The processor runs probes beside the code of a tight loop, where they cost less than alone. What
 * is left keeps such loops in proportion to each other. */
#define MAX_SUBTRACTED_SHARE 0.8
#define VIRTUAL_THREADS_KEY (UINT64_MAX - 0x101)

typedef struct {
    JNIEnv *jni;
    const SondeProbeCosts *costs;
    SondeDictionary *dictionary;
    int64_t now_ns;
    uint32_t folded_frame;
    bool is_paused;

    SondeTraceContext *context;
    uint32_t thread; /* 0 until it is needed */
} Harvest;

static uint32_t round_number = 1;
static int64_t folded_calls;

void sonde_harvest_start_over(void)
{
    round_number++;
    folded_calls = 0;
}

int64_t sonde_harvest_folded_calls(void)
{
    return folded_calls;
}

static void record(Harvest *harvest, uint32_t stack, int64_t ns, int64_t calls)
{
    static const SondeThread virtual = {VIRTUAL_THREADS_KEY, "[virtual threads]", 0,
                                        SONDE_THREAD_VIRTUAL};

    if (!harvest->thread)
        harvest->thread = harvest->context->is_virtual
                              ? sonde_dictionary_thread(harvest->dictionary, &virtual)
                              : sonde_threads_id(harvest->jni, harvest->context->thread_key);
    sonde_recorder_sample(SONDE_MEASURE_TRACED,
                          &(SondeSample){harvest->now_ns, ns, calls, harvest->thread, stack});
}

static uint32_t folded_stack(Harvest *harvest, uint32_t below, uint32_t site)
{
    uint32_t stack = sonde_dictionary_push(harvest->dictionary, below, harvest->folded_frame);

    return site ? sonde_dictionary_push(harvest->dictionary, stack, sonde_site_frame(site)) : stack;
}

/* The tree's depth is limited, and so is this recursion. */
static uint32_t stack_of(Harvest *harvest, SondeRef node)
{
    SondeNodeAccount *account = sonde_node_account(node);

    if (account->site < SONDE_FIRST_SITE)
        return 0;
    if (account->stack_generation != sonde_recorder_generation()) {
        account->stack_generation = sonde_recorder_generation();
        account->stack = account->parent ? sonde_dictionary_push(harvest->dictionary,
                                                                 stack_of(harvest, account->parent),
                                                                 sonde_site_frame(account->site))
                                         : folded_stack(harvest, 0, account->site);
    }
    return account->stack;
}

static void charge_probes(const Harvest *harvest, SondeRef node, int64_t calls)
{
    SondeNodeAccount *account = sonde_node_account(node);
    double ns = calls * harvest->costs->call_ns;

    /* Probes that read the clock leave their own cost out. */
    if (SONDE_LOAD(sonde_node(node)->key) & SONDE_KEY_TIMED)
        return;
    if (sonde_sites[account->site].nth) {
        account->overhead_ns += calls * harvest->costs->line_ns * LINE_SHARE;
    } else if (account->parent) {
        account->overhead_ns += ns * CALLEE_SHARE;
        sonde_node_account(account->parent)->overhead_ns += ns * (1 - CALLEE_SHARE);
    } else {
        account->overhead_ns += ns;
    }
}

/* Pays a debt out of `ns`, which is what is left of `measured_ns`. */
static int64_t without_overhead(double *debt_ns, int64_t ns, int64_t measured_ns)
{
    double most_ns = ns - (1 - MAX_SUBTRACTED_SHARE) * measured_ns;
    int64_t paid_ns = most_ns <= 0 ? 0 : *debt_ns < most_ns ? *debt_ns : most_ns;

    *debt_ns -= paid_ns;
    return ns - paid_ns;
}

/* Returns what is let off. */
static double limit_debt(SondeNodeAccount *account)
{
    double excess_ns = account->overhead_ns > MAX_OWED_NS ? account->overhead_ns - MAX_OWED_NS : 0;

    account->overhead_ns -= excess_ns;
    return excess_ns;
}

/* `always` reports it even with nothing, so that a line that never ran is known to have code.
 * `*unpaid_ns` passes the cost of a method's probes on to its lines, which have its time. */
static void report_node(Harvest *harvest, SondeRef node, const SondeContextGlimpse *seen,
                        bool always, double *unpaid_ns)
{
    SondeNodeAccount *account = sonde_node_account(node);
    int64_t calls = SONDE_LOAD(sonde_node(node)->calls) - account->reported_calls;
    int64_t clocked_ns =
        node == seen->anchor ? seen->anchor_clocked_ns : SONDE_LOAD(account->clocked_ns);
    int64_t ns = clocked_ns + SONDE_LOAD(account->moved_ns) - SONDE_LOAD(account->settled_ns);

    if (ns < 0)
        ns = 0;
    if (!calls && !ns && !always)
        return;

    account->reported_calls += calls;
    SONDE_ADD(account->settled_ns, ns);
    /* A folded node's time is yet to come, from the ticker. */
    if (!account->parent)
        limit_debt(account);
    charge_probes(harvest, node, calls);
    int64_t net_ns = without_overhead(&account->overhead_ns, ns, ns);
    ns = without_overhead(unpaid_ns, net_ns, ns);
    double excess_ns = account->parent ? limit_debt(account) : 0;
    if (!sonde_sites[account->site].nth)
        *unpaid_ns = excess_ns;

    if (!account->parent && !sonde_sites[account->site].nth && !harvest->is_paused)
        folded_calls += calls;
    if (calls || ns || always)
        record(harvest, stack_of(harvest, node), ns, calls);
}

static void report_method(Harvest *harvest, SondeRef node, const SondeContextGlimpse *seen)
{
    SondeSite *site = &sonde_sites[sonde_node_account(node)->site];
    bool announces = site->n_lines && site->announced != round_number && !harvest->is_paused &&
                     SONDE_LOAD(sonde_node(node)->calls) > sonde_node_account(node)->reported_calls;
    double unpaid_ns = 0;

    if (announces)
        site->announced = round_number;
    for (size_t i = 0; i <= site->n_lines; i++)
        report_node(harvest, node + i * sizeof(SondeTraceNode), seen, announces, &unpaid_ns);
}

/* Whether the clock is running for a constructor that has in truth ended. */
static bool is_stranded(const Harvest *harvest, SondeRef anchor)
{
    JNIEnv *jni = harvest->jni;
    if (!sonde_step_is_delegating(anchor))
        return false;

    SondeVmThread *known = sonde_threads_find(harvest->context->thread_key);
    jobject thread = known && known->object ? (*jni)->NewLocalRef(jni, known->object) : nullptr;
    bool stranded = thread && sonde_step_is_stranded(jni, thread, anchor, 0);
    (*jni)->DeleteLocalRef(jni, thread);
    return stranded;
}

static void report_tree(Harvest *harvest, SondeTraceContext *context, bool is_running)
{
    SondeContextGlimpse seen;

    harvest->context = context;
    harvest->thread = 0;
    if (!is_running || !sonde_context_glimpse(context, harvest->now_ns, &seen) ||
        is_stranded(harvest, seen.anchor))
        seen.anchor = 0;

    /* The newest come first, so callees have charged their callers in time. */
    for (SondeRef node = SONDE_LOAD(context->newest); node; node = sonde_node_account(node)->older)
        if (sonde_node_account(node)->site >= SONDE_FIRST_SITE)
            report_method(harvest, node, &seen);

    int64_t unplaced = SONDE_LOAD(context->unplaced_calls) - context->reported_unplaced_calls;
    context->reported_unplaced_calls += unplaced;
    folded_calls += unplaced;
    if (unplaced)
        record(harvest, folded_stack(harvest, 0, 0), 0, unplaced);
}

static void report_folded_times(Harvest *harvest)
{
    SondeFoldedTimes times = sonde_ticker_take_folded();

    for (size_t i = 0; i < times.n; i++) {
        const SondeFoldedTime *time = &times.items[i];
        SondeNodeAccount *account = sonde_node_account(time->node);
        SondeTraceContext *context = sonde_context(time->context);
        if (!context->in_use || sonde_node(time->fold_point)->context != time->context ||
            account->site < SONDE_FIRST_SITE)
            continue;

        if (harvest->context != context)
            harvest->thread = 0;
        harvest->context = context;
        int64_t ns = without_overhead(&account->overhead_ns, time->ns, time->ns);
        if (ns)
            record(harvest,
                   folded_stack(harvest, stack_of(harvest, time->fold_point), account->site), ns,
                   0);
    }
    free(times.items);
}

static Harvest begin(JNIEnv *jni, const SondeProbeCosts *costs, int64_t now_ns)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();

    return (Harvest){jni,
                     costs,
                     dictionary,
                     now_ns,
                     sonde_dictionary_note(dictionary, "[folded]"),
                     sonde_recorder_get_property("paused") != nullptr};
}

void sonde_harvest_all(JNIEnv *jni, const SondeProbeCosts *costs)
{
    Harvest harvest = begin(jni, costs, sonde_ticker_look());

    for (SondeTraceContext *each = sonde_arena->contexts; each < sonde_contexts_end(); each++)
        if (each->in_use)
            report_tree(&harvest, each, true);
    report_folded_times(&harvest);
}

void sonde_harvest_ended(JNIEnv *jni, const SondeProbeCosts *costs)
{
    Harvest harvest = begin(jni, costs, sonde_now_ns());

    for (SondeTraceContext *each = sonde_arena->contexts; each < sonde_contexts_end(); each++) {
        if (!each->in_use || !each->thread_key || !sonde_thread_is_gone(each->thread_key))
            continue;
        report_tree(&harvest, each, false);
        report_folded_times(&harvest);
        sonde_ticker_hold();
        sonde_contexts_release(each);
        sonde_ticker_release();
    }
}
