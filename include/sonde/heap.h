/* heap.h: what the rest of the viewer can ask about a profile's heap, beside its views.
 *
 * The heap is analysed on first use, which can take seconds, with the query's progress and its
 * options "memory-limit" and "dump". Hold the profile's read lock, as a view does. */
#pragma once

#include <sonde/view.h>

/* The options that every view of a heap takes, for the start of a SondeViewOption list. */
#define SONDE_HEAP_OPTIONS                                                                         \
    {"memory-limit", "SIZE", "Work from disk past this much memory; by default, what is free"},    \
        {"dump", "N", "Which dump of a file that holds several; by default the first"}

/* Whether it is an HPROF file or a memory snapshot. Cheap. */
bool sonde_profile_has_heap(SondeProfile *profile);

/* Adds the heap's totals to a table of keys and values. */
gboolean sonde_heap_summarise(SondeProfile *profile, const SondeQuery *query, SondeTable *pairs,
                              GCancellable *cancel, GError **error);

/* Writes the heap as plain HPROF. */
gboolean sonde_heap_write_hprof(SondeProfile *profile, const SondeQuery *query, int fd,
                                GCancellable *cancel, GError **error);

typedef struct {
    char *class_name; /* of what piles up */
    uint64_t id;      /* of the object that it piles up in, or of the largest of them */
    int64_t bytes, objects;
    char *holder;  /* "com.shop.Cart.SESSIONS", or a thread's local */
    char *path;    /* from a root, on one line */
    char *verdict; /* all of that in plain words */
    bool is_stale_loader;
} SondeSuspect;

/* What holds an unusual share of the heap, and class loaders that should have gone; largest first.
 * Returns an array of SondeSuspect that frees them. */
GPtrArray *sonde_heap_suspects(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error);

/* Where objects come from. A place is "com.shop.Cart.add:42". */
typedef struct {
    const char *class_name;
    const char *allocator, *owner; /* places: of the `new`, and the application's nearest */
    int64_t bytes, objects;        /* that are thought to be alive */
} SondeHeapSite;

typedef struct {
    char *holder, *path; /* as a suspect's; nullptr if the heap does not tell */
    char **all_holders;  /* every name that a suspect with them in it may have; or nullptr */
    unsigned n_followed; /* how many of them `alloc` was following */
    int64_t oldest_ns;   /* the greatest age among those */
} SondeHolding;

/* Where the objects of each of the first `n_wanted` sites pile up. The other sites are there so
 * that their objects are not taken for those. Returns an array of SondeHolding that frees them. */
GPtrArray *sonde_heap_holders(SondeProfile *profile, const SondeQuery *query, const GArray *sites,
                              unsigned n_wanted, GCancellable *cancel, GError **error);
