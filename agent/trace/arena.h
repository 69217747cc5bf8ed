/* arena.h: the memory that Probe.java and C share. The offsets here are repeated there.
 *
 * Each thread has a context, which points at its current node in a call tree of its own. A node
 * stands for one site (a method, or a line) on one path from the root. Only the thread itself
 * changes its tree; the ticker and the agent's thread read it.
 *
 * A reference is an offset from the arena's start, and 0 is none. The arena is never unmapped, and
 * every field that is used as a reference only ever holds one, so a probe that races with the end
 * of tracing may miscount but cannot stray. */
#pragma once

#include <assert.h>
#include <jni.h>
#include <stdatomic.h>

#include <sonde/base.h>

typedef uint32_t SondeRef;

#define SONDE_ARENA_SLOTS (1 << 16)
#define SONDE_MAX_CONTEXTS (1 << 17)
#define SONDE_NODE_CHILDREN 8
#define SONDE_FOLD_BUCKETS 1024
#define SONDE_FOLDED_DEPTH INT32_MAX
#define SONDE_UNTRACED 0xFFFF

/* In a key or a stamp: the probe must come to C, which reads the clock. */
#define SONDE_KEY_TIMED (UINT32_C(1) << 31)
#define SONDE_STAMP_TIMED 0x8000
#define SONDE_MAX_GENERATION 0x7FFE

/* The nodes of a method's lines follow its own. */
typedef struct {
    _Atomic uint32_t key; /* the site */
    SondeRef next;        /* in its bucket */
    _Atomic SondeRef context;
    uint16_t exit_stamp, line_stamp; /* the generation */
    _Atomic int64_t calls;
    int32_t depth;
    uint16_t generation;
    _Atomic uint16_t delegating;            /* a constructor is in super() or this() */
    SondeRef children[SONDE_NODE_CHILDREN]; /* buckets; in a folded node, only a cache */
} SondeTraceNode;

typedef struct {
    _Atomic int64_t tid; /* Java's */
    _Atomic SondeRef current;
    uint32_t generation;
    _Atomic SondeRef next; /* in its slot */

    /* Where the tree has no room, calls go to folded nodes: one for each site, whatever the path.
     * The fold point is the last node on the path that is in the tree. */
    _Atomic SondeRef fold_point;
    SondeRef fold_table, root;
    _Atomic int64_t unplaced_calls; /* there was no room for a folded node either */

    /* Time since `clock_ns` goes to the anchor, which was the current node then; the ticker moves
     * it on to the nodes that it finds current. `sequence` is odd while these change. */
    _Atomic uint32_t sequence;
    _Atomic SondeRef anchor;
    _Atomic int64_t clock_ns;
    _Atomic SondeRef newest; /* its nodes, by their accounts' `older` */

    /* Under the lock of contexts. */
    SondeRef queued;        /* the next one that is free, or the next virtual one */
    uint64_t thread_key;    /* for a platform thread */
    jobject virtual_thread; /* or nullptr */
    int64_t reported_unplaced_calls;
    atomic_bool in_use;
    bool is_virtual;
} __attribute__((aligned(128))) SondeTraceContext;

typedef struct {
    _Atomic int64_t inverted_tid; /* so that a zeroed slot matches no thread */
    int64_t *counters;
} SondeCounterSlot;

typedef struct {
    SondeTraceContext
        none; /* all zero: the probe reads it as a context or a node, which match nothing */
    _Atomic uint32_t generation; /* 0 while there are no trees */
    _Atomic int32_t depth_limit; /* a node this deep gets no new children */
    _Atomic int32_t exhausted;
    alignas(4096) _Atomic SondeRef context_slots[SONDE_ARENA_SLOTS]; /* by Java's thread id */
    SondeCounterSlot counter_slots[SONDE_ARENA_SLOTS];
    SondeTraceContext contexts[SONDE_MAX_CONTEXTS];
    SondeTraceNode nodes[];
} SondeArena;

static_assert(offsetof(SondeArena, generation) == 128 &&
                  offsetof(SondeArena, counter_slots) == 0x41000 && sizeof(SondeTraceNode) == 64 &&
                  offsetof(SondeTraceNode, children) == 32 &&
                  offsetof(SondeTraceContext, unplaced_calls) == 32,
              "Probe.java has these offsets");

/* Set once, by sonde_arena_open(). */
extern SondeArena *sonde_arena;

#define SONDE_MAX_NODES (1 << 20)
/* The arena has a second half, with room for an account beside each node. */
#define SONDE_ARENA_HALF (96 << 20)

/* Reserves the address space, on the first call, and makes that many nodes usable. */
int sonde_arena_open(size_t n_nodes);

/* Zeroed pages that take memory only once they are touched; nullptr on failure. */
void *sonde_map_lazily(size_t size);
/* Zeroes memory, and gives its whole pages back. */
void sonde_zero_pages(void *start, size_t size);

static inline SondeRef sonde_ref(const void *address)
{
    return (const char *)address - (const char *)sonde_arena;
}

static inline SondeTraceNode *sonde_node(SondeRef ref)
{
    return (SondeTraceNode *)((char *)sonde_arena + ref);
}

static inline SondeTraceContext *sonde_context(SondeRef ref)
{
    return (SondeTraceContext *)((char *)sonde_arena + ref);
}

/* Fields with one writer need no ordering, and no locked instruction. */
#define SONDE_LOAD(field) atomic_load_explicit(&(field), memory_order_acquire)
#define SONDE_STORE(field, value) atomic_store_explicit(&(field), (value), memory_order_release)
#define SONDE_ADD(field, value) SONDE_STORE(field, SONDE_LOAD(field) + (value))
