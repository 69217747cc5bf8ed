#include "trace/steps.h"

#include <string.h>

#include "agent.h"
#include "trace/contexts.h"
#include "trace/nodes.h"
#include "trace/sites.h"

/* A site is hot once this many calls in a row have had less than this each between readings of the
 * clock. That bounds the clock's share of the time at a few percent. */
#define HOT_CALLS 128
#define HOT_NS (4 * SONDE_US)

/* Above a method that is being entered: itself, enter(), search() and the native method. */
#define ENTERING_FRAMES 4
#define MAX_CHECKED_FRAMES 256

static _Atomic int64_t step_cost_ns;

void sonde_steps_set_cost(int64_t ns)
{
    step_cost_ns = ns;
}

static SondeSite *site_of(SondeRef node)
{
    return &sonde_sites[sonde_node_account(node)->site];
}

static SondeRef method_node_of(SondeRef node)
{
    return node - site_of(node)->nth * sizeof(SondeTraceNode);
}

static bool is_folded(SondeRef node)
{
    return sonde_node(node)->depth == SONDE_FOLDED_DEPTH;
}

static void stop_clock(SondeTraceContext *context)
{
    SondeRef anchor = SONDE_LOAD(context->anchor);
    int64_t now_ns = sonde_now_ns();
    int64_t span_ns = now_ns - SONDE_LOAD(context->clock_ns) - step_cost_ns;

    SONDE_STORE(context->clock_ns, now_ns);
    if (span_ns <= 0)
        return;
    SONDE_ADD(sonde_node_account(anchor)->clocked_ns, span_ns);
    if (!site_of(anchor)->is_hot)
        SONDE_ADD(site_of(anchor)->recent_ns, span_ns);
}

/* A folded node has no place in the tree to give the time to. */
static void move_to(SondeTraceContext *context, SondeRef node)
{
    SONDE_STORE(context->current, node);
    SONDE_STORE(context->anchor, is_folded(node) ? SONDE_LOAD(context->fold_point) : node);
}

/* Decides whether this visit to the node is timed. Once one is not, none will be. */
static bool times_visit(SondeRef node)
{
    SondeSite *site = site_of(node);

    if (!site->is_hot && site != &sonde_sites[SONDE_SITE_ALWAYS_TIMED]) {
        SONDE_ADD(site->recent_calls, 1);
        if (site->recent_calls >= HOT_CALLS) {
            site->is_hot = site->recent_ns < HOT_CALLS * HOT_NS;
            site->recent_calls = 0;
            site->recent_ns = 0;
        }
    }
    uint32_t key = SONDE_LOAD(sonde_node(node)->key);
    if (site->is_hot)
        SONDE_STORE(sonde_node(node)->key, key &= ~SONDE_KEY_TIMED);
    return key & SONDE_KEY_TIMED;
}

static void stamp(SondeTraceNode *method, bool line_is_timed)
{
    bool is_timed = line_is_timed || SONDE_LOAD(method->key) & SONDE_KEY_TIMED;

    method->line_stamp = method->generation | (line_is_timed ? SONDE_STAMP_TIMED : 0);
    method->exit_stamp = method->generation | (is_timed ? SONDE_STAMP_TIMED : 0);
}

/* Adds the nodes of a method and its lines to a bucket. `parent` is 0 for folded ones. */
static SondeRef add_method(SondeTraceContext *context, SondeRef *bucket, SondeRef parent,
                           uint32_t site)
{
    size_t n = 1 + sonde_sites[site].n_lines;
    SondeRef first = sonde_nodes_take(n);
    if (!first)
        return 0;

    for (size_t i = 0; i < n; i++) {
        SondeTraceNode *node = sonde_node(first) + i;
        SONDE_STORE(node->key,
                    (site + i) | (parent && !sonde_sites[site + i].is_hot ? SONDE_KEY_TIMED : 0));
        SONDE_STORE(node->context, sonde_ref(context));
        node->depth = parent ? sonde_node(parent)->depth + 1 : SONDE_FOLDED_DEPTH;
        node->generation = context->generation;
        sonde_node_account(first)[i].site = site + i;
        sonde_node_account(first)[i].parent = parent;
    }
    sonde_node(first)->next = *bucket;
    *bucket = first;
    sonde_node_account(first)->older = SONDE_LOAD(context->newest);
    SONDE_STORE(context->newest, first);
    return first;
}

static SondeRef find_in(SondeRef node, uint32_t site)
{
    while (node && (SONDE_LOAD(sonde_node(node)->key) & ~SONDE_KEY_TIMED) != site)
        node = sonde_node(node)->next;
    return node;
}

static SondeRef find_folded(SondeTraceContext *context, SondeRef caller, uint32_t site)
{
    if (!context->fold_table)
        context->fold_table = sonde_nodes_take(SONDE_FOLD_TABLE_NODES);
    if (!context->fold_table)
        return 0;
    if (!is_folded(caller))
        SONDE_STORE(context->fold_point, caller);

    SondeRef *bucket = (SondeRef *)sonde_node(context->fold_table) + site % SONDE_FOLD_BUCKETS;
    SondeRef node = find_in(*bucket, site);
    return node ? node : add_method(context, bucket, 0, site);
}

static SondeRef find_child(SondeTraceContext *context, SondeRef caller, uint32_t site)
{
    SondeRef *bucket = &sonde_node(caller)->children[site % SONDE_NODE_CHILDREN];
    SondeRef node = is_folded(caller) ? 0 : find_in(*bucket, site);

    if (!node && sonde_node(caller)->depth < sonde_arena->depth_limit)
        node = add_method(context, bucket, caller, site);
    return node ? node : find_folded(context, caller, site);
}

bool sonde_step_is_delegating(SondeRef node)
{
    return !is_folded(node) && SONDE_LOAD(sonde_node(method_node_of(node))->delegating);
}

static bool is_delegate_of(SondeRef constructor, const SondeSite *site)
{
    return strcmp(site->names->name, "<init>") == 0 &&
           strcmp(site->names->class_name, site_of(constructor)->names->delegate) == 0;
}

/* Ends a constructor whose super() has thrown, and those that it was super() to.
 * Returns the node that is then current. */
static SondeRef abandon(SondeRef constructor)
{
    for (;;) {
        SondeRef parent = sonde_node_account(constructor)->parent;
        SONDE_STORE(sonde_node(method_node_of(constructor))->delegating, false);
        if (!sonde_step_is_delegating(parent) || !is_delegate_of(parent, site_of(constructor)))
            return parent;
        constructor = parent;
    }
}

static bool is_method(JNIEnv *jni, jmethodID method, const SondeSiteNames *names)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    char *name = nullptr, *descriptor = nullptr, *signature = nullptr;
    jclass owner = nullptr;
    size_t length = strlen(names->class_name);

    bool matches = !(*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, nullptr) &&
                   !strcmp(name, names->name) && !strcmp(descriptor, names->descriptor) &&
                   !(*jvmti)->GetMethodDeclaringClass(jvmti, method, &owner) &&
                   !(*jvmti)->GetClassSignature(jvmti, owner, &signature, nullptr) &&
                   !strncmp(signature + 1, names->class_name, length) &&
                   signature[length + 1] == ';';

    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jni)->DeleteLocalRef(jni, owner);
    return matches;
}

bool sonde_step_is_stranded(JNIEnv *jni, jobject thread, SondeRef node, int skipped)
{
    jvmtiEnv *jvmti = sonde_agent_jvmti();
    jvmtiFrameInfo frames[MAX_CHECKED_FRAMES];
    jint n;

    if (!sonde_step_is_delegating(node) ||
        (*jvmti)->GetStackTrace(jvmti, thread, 0, MAX_CHECKED_FRAMES, frames, &n))
        return false;

    const SondeSiteNames *names = site_of(node)->names;
    for (int i = skipped; names && i < n; i++)
        if (is_method(jni, frames[i].method, names))
            return false;
    return names && n < MAX_CHECKED_FRAMES;
}

static SondeRef enter(JNIEnv *jni, SondeTraceContext *context, SondeRef *caller, SondeRef node,
                      uint32_t site)
{
    bool checks = sonde_step_is_delegating(*caller) && !is_delegate_of(*caller, &sonde_sites[site]);

    if (checks && sonde_step_is_stranded(jni, nullptr, *caller, ENTERING_FRAMES)) {
        move_to(context, *caller = abandon(*caller));
        node = 0;
    }
    stop_clock(context);
    if (!node) {
        node = find_child(context, *caller, site);
        /* Growing, with its page faults, is not the application's time. */
        SONDE_STORE(context->clock_ns, sonde_now_ns());
    }
    return node;
}

int64_t sonde_step_enter(JNIEnv *jni, SondeTraceContext *context, SondeRef known, uint32_t site)
{
    uint32_t generation = context->generation;
    int64_t token = SONDE_UNTRACED;

    if (!sonde_context_begin_change(context, generation))
        return token;

    SondeRef caller = SONDE_LOAD(context->current);
    SondeRef node = sonde_nodes_hold(caller) ? enter(jni, context, &caller, known, site) : 0;
    if (node) {
        times_visit(node);
        stamp(sonde_node(node), false);
        SONDE_STORE(sonde_node(node)->delegating, false);
        SONDE_ADD(sonde_node(node)->calls, 1);
        move_to(context, node);
        token = (int64_t)node << 34 | (int64_t)caller << 10 | generation;
    } else {
        SONDE_ADD(context->unplaced_calls, 1);
    }
    sonde_context_end_change(context);
    return token;
}

static SondeRef node_of_token(int64_t token)
{
    return ((uint64_t)token >> 40) * sizeof(SondeTraceNode);
}

/* Returns the token's context, which the caller must end the change of, or nullptr. */
static SondeTraceContext *begin_change(int64_t token)
{
    SondeRef context = SONDE_LOAD(sonde_node(node_of_token(token))->context);

    return context && sonde_context_begin_change(sonde_context(context), (uint16_t)token)
               ? sonde_context(context)
               : nullptr;
}

void sonde_step_exit(int64_t token, bool abandons)
{
    SondeRef node = node_of_token(token);
    SondeRef caller = (token >> 16 & 0xFFFFFF) * sizeof(SondeTraceNode);
    SondeTraceContext *context = begin_change(token);
    if (!context)
        return;

    stop_clock(context);
    stamp(sonde_node(node), false);
    if (abandons && sonde_step_is_delegating(caller) && is_delegate_of(caller, site_of(node)))
        caller = abandon(caller);
    move_to(context, caller);
    sonde_context_end_change(context);
}

void sonde_step_line(int64_t token, int nth, int visits)
{
    SondeRef method = node_of_token(token), line = method + nth * sizeof(SondeTraceNode);
    SondeTraceContext *context = begin_change(token);
    if (!context)
        return;

    stop_clock(context);
    stamp(sonde_node(method), times_visit(line));
    SONDE_ADD(sonde_node(line)->calls, visits);
    move_to(context, line);
    sonde_context_end_change(context);
}
