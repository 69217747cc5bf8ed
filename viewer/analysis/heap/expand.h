/* expand.h: turns a snapshot's object graph into HPROF, which is what the engine reads. */
#pragma once

#include <sonde/parallel.h>

typedef struct {
    const SondeBlockView *blocks;
    size_t n_blocks;
    int fd;
    int64_t epoch_ms;
    /* For other tools: none of Sonde's own records, and all names before the dump. */
    bool plain;
} SondeExpansion;

/* A graph that is cut short or damaged gives a dump that is cut short. Returns 0, -ECANCELED,
 * -ENOTSUP for a graph of a later version, or the negative errno of a write. */
int sonde_graph_expand(const SondeExpansion *expansion, const SondeWatch *watch);
