/* expand.h: turns a snapshot's object graph into HPROF, which is what the engine reads. */
#pragma once

#include "columns.h"

/* The expansion comes in parts of about 2 MB, and a mark stands before each and after the last. */
typedef struct {
    uint64_t offset;          /* in the HPROF file */
    bool follows_definitions; /* the part before has more than instances and arrays */
    bool is_end;              /* of a graph that is whole */
    SondeColumnsPlace place;
} SondeGraphMark;

typedef struct {
    const SondeBlockView *blocks;
    size_t n_blocks;
    int fd;
    int64_t epoch_ms;
    /* For other tools: none of Sonde's own records, and all names before the dump. */
    bool plain;
    void (*on_mark)(void *data, const SondeGraphMark *mark); /* may be nullptr */
    void *data;
} SondeExpansion;

/* A graph that is cut short or damaged gives a dump that is cut short. Returns 0, -ECANCELED,
 * -ENOTSUP for a graph of a later version, or the negative errno of a write. */
int sonde_graph_expand(const SondeExpansion *expansion, const SondeWatch *watch);

/* The classes and names of the parts that have been expanded. */
typedef struct SondeGraphDefinitions SondeGraphDefinitions;

SondeGraphDefinitions *sonde_graph_definitions_new(void);
void sonde_graph_definitions_free(SondeGraphDefinitions *known);

/* Writes one part again, in its place. Those with definitions must come first, and in their order.
 * The others may then be written by several threads at once. Returns 0 or a negative errno. */
int sonde_graph_expand_part(const SondeExpansion *expansion, SondeGraphDefinitions *definitions,
                            const SondeGraphMark *mark, const SondeWatch *watch);
