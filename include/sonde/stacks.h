/* stacks.h: the samples that a query lets through, merged into one call tree.
 *
 * Every stack view and export starts here, so they all filter alike. Build and read it under the
 * profile's read lock. Once built it is immutable, and lasts while the profile grows. */
#pragma once

#include <sonde/view.h>

/* The options that sonde_stacks_new() reads, besides the range and "thread". */
// clang-format off
#define SONDE_STACK_OPTIONS                                                                        \
    {"measure", "MEASURE", "cpu, wall, traced, alloc, locks, blame or exceptions"},                \
    {"label", "PATTERN", "Only samples with this class or thread state; repeatable"},              \
    {"search", "TEXT", "Only stacks with this text in a method's name"},                           \
    {"focus", "METHOD", "Only what happens in and under this method; repeatable"},                 \
    {"hide", "METHOD", "What if it cost nothing: leave out it and its callees; repeatable"},       \
    {"package", "NAME", "Only frames of this package or class; repeatable"},                       \
    {"fold", nullptr, "Of library frames in a row, keep the first"},                                  \
    {"library", "NAME", "Fold this package too; repeatable"},                                      \
    {"frames", "KIND", "all (the default), java or native"},                                       \
    {"merge-overloads", nullptr, "Take the methods of one name as one"}, \
    {"stable-names", nullptr, "Drop the parts of generated names that differ between runs"}
// clang-format on

/* A method, or one line of it. */
typedef struct {
    const char *name;      /* "java.util.HashMap.get" */
    const char *signature; /* may be nullptr */
    const char *file;      /* may be nullptr */
    uint32_t method;       /* in the profile's dictionary */
    uint32_t line;         /* 0 if unknown, or unless built by line */
} SondeSite;

typedef struct {
    int64_t weight, count;
} SondeCost;

/* Nodes are in preorder: a node's descendants are those after it, up to `end`. So its first child
 * is the next node, and a child's `end` is its next sibling. Node 0 is the root, and has no site.
 */
typedef struct {
    uint32_t parent, end, site;
    uint8_t kind; /* the SondeFrameKind that had most of the weight */
    bool weighed; /* false if its calls were only counted, so that its weight is unknown */
    SondeCost own, total;
} SondeCallNode;

typedef struct {
    SondeCallNode *nodes;
    size_t n_nodes;
} SondeCallTree;

#define SONDE_NO_NODE UINT32_MAX

typedef struct {
    SondeMeasure measure;
    bool by_line;
    /* Whether counts are calls or hits, which belong to the top frame alone and are not summed up
     * the tree. */
    bool exact_counts;
    SondeSite *sites; /* from 1 */
    size_t n_sites;
    SondeCallTree tree;
    char *note; /* why it is empty or incomplete; may be nullptr */
    struct SondeSelection *selection;
    int references;
} SondeStacks;

/* With `by_line`, each line of a method is a site of its own. The same question may get the same
 * stacks again, so do not change them. */
SondeStacks *sonde_stacks_new(SondeProfile *profile, const SondeQuery *query, bool by_line,
                              GCancellable *cancel, GError **error);
void sonde_stacks_free(SondeStacks *stacks); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeStacks, sonde_stacks_free)

/* The node that a sample was charged to, or SONDE_NO_NODE if it was filtered out. Use it only
 * under the lock that the tree was built under. `cost` gets what was charged, and may be nullptr.
 */
uint32_t sonde_stacks_node_of(const SondeStacks *stacks, const SondeSample *sample,
                              SondeCost *cost);

/* For each site, what it and its callees cost, with recursion counted once. `kind`, `weighed`,
 * `own` and `total` are set. To be freed. */
SondeCallNode *sonde_stacks_by_site(const SondeStacks *stacks);

/* Never empty. */
const char *sonde_thread_name(const SondeDictionary *dictionary, uint32_t thread);

/* The samples of the threads of one name. */
typedef struct {
    const char *name;
    SondeCost total;
    bool weighed;
    /* Private. */
    GArray *charges;
    bool is_sorted;
} SondeThreadShare;

/* Of SondeThreadShare, heaviest first. Call it under the lock that the tree was built under. */
GArray *sonde_stacks_by_thread(const SondeStacks *stacks, SondeProfile *profile);

typedef struct {
    uint32_t id;        /* in the whole tree */
    SondeCallNode node; /* with the costs of one share alone */
    bool has_children;
} SondeSharedNode;

/* Of SondeSharedNode: the children of node `id` that the share has samples in. */
GArray *sonde_stacks_children_in(const SondeStacks *stacks, SondeThreadShare *share, uint32_t id);
/* The tree of those samples alone, with the same sites. Free its `nodes`. */
SondeCallTree sonde_stacks_tree_of(const SondeStacks *stacks, SondeThreadShare *share);

/* A cost's weight, or its count where the recording has no weights. */
static inline int64_t sonde_stacks_size(const SondeStacks *stacks, SondeCost cost)
{
    return stacks->tree.nodes[0].weighed ? cost.weight : cost.count;
}

/* The "measure" option, or else the first measure that was recorded; -1 for a wrong name. */
int sonde_query_measure(const SondeQuery *query, SondeProfile *profile, GError **error);

/* One flag for each method id: whether one of the names stands for it. A name is a full one, its
 * end from a dot on ("HashMap.get"), or a pattern with `*`. To be freed. */
bool *sonde_methods_named(const SondeDictionary *dictionary, const char *const *names);
bool sonde_method_name_matches(const char *wanted, const char *full_name);

/* Whether a method belongs to the JDK or to a well-known framework. */
bool sonde_is_library(const char *full_name);
/* Whether it is neither that, nor in a lambda's generated class. */
bool sonde_is_own_code(const char *full_name);

/* A class or method name without the numbers and addresses that the JVM and frameworks put in
 * generated names. To be freed; nullptr if it has none. */
char *sonde_stable_name(const char *name);

/* "java", "interpreted", "c1", "c2", "inlined", "native", "jvm", "kernel", "note". */
extern const char *const sonde_frame_kinds[SONDE_N_FRAME_KINDS];
